"""The command line. Heavy imports wait until a command runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from shiftbound import project
from shiftbound._support.errors import InputError
from shiftbound.settings.estimators import ESTIMATORS

BAD_INPUT, GATE_FAILED = 2, 3
OTHER_RESULTS, OTHER_DATA = 3, 4
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """How wrong is my classifier on shifted, unlabelled data, and can I bound it?"""


@app.command()
def init(folder: Annotated[Path, typer.Argument()] = Path()) -> None:
    """Write configs, a SLURM profile and an example method into FOLDER. Nothing is overwritten."""
    with _reporting_bad_input():
        written = project.initialise(folder)
    typer.echo(f"Wrote {len(written)} files in {folder.resolve()}. There, try: shiftbound run")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the study in config.yaml. Options, such as -n and --configfile, go to Snakemake."""
    project.launch(context.args)


@app.command()
def clean(
    configs: Annotated[list[Path], typer.Argument(help="Every config whose results you keep.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only count.")] = False,
) -> None:
    """Remove the cached results that none of CONFIGS uses. Reports and data are left alone."""
    with _reporting_bad_input():
        files, size = project.clean(configs, dry_run)
    typer.echo(f"{'Would remove' if dry_run else 'Removed'} {files:,} files, {size / 1e6:,.1f} MB.")


@app.command()
def verify(
    study: Annotated[
        Path | None,
        typer.Argument(help="A study's folder. By default results/quick, which runs if absent."),
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(help="By default, the shipped study of the same name.")
    ] = None,
) -> None:
    """Compare a study with its reference.

    Exits with 3 if results differ, with 4 if only the data do, and with 2 on bad input.
    """
    from shiftbound.verify.comparison import compare

    with _reporting_bad_input():
        study = study or project.quick_study()
        found = compare(study, reference or project.reference_of(study))
    typer.echo(found.text())
    if found.other_results or found.other_data:
        raise typer.Exit(OTHER_RESULTS if found.other_results else OTHER_DATA)


@app.command()
def estimate(
    source: Annotated[Path, typer.Argument(help="Labelled rows that the model has not seen.")],
    target: Annotated[Path, typer.Argument(help="The new rows.")],
    label: Annotated[str | None, typer.Option(help="The source's label column.")] = None,
    prediction: Annotated[str | None, typer.Option(help="The column of predicted classes.")] = None,
    score: Annotated[
        str | None, typer.Option(help="With two classes, the column that scores the second.")
    ] = None,
    train: Annotated[
        bool, typer.Option("--train", help="Train a model on the source, and assess that.")
    ] = False,
    ids: Annotated[
        list[str] | None,
        typer.Option(
            "--id",
            help="Another column to show beside the suspect rows, and keep out of the features.",
        ),
    ] = None,
    features: Annotated[
        list[str] | None,
        typer.Option("--feature", help="A feature that would pass for an ID or a time."),
    ] = None,
    by: Annotated[str | None, typer.Option(help="Also assess each value of this column.")] = None,
    sampled_labels: Annotated[
        bool,
        typer.Option(
            "--sampled-labels", help="Use the target's labels, which are on a random sample of it."
        ),
    ] = False,
    method: Annotated[
        str, typer.Option(help=", ".join(n for n, e in ESTIMATORS.items() if not e.other_models))
    ] = "auto",
    delta: Annotated[float, typer.Option(help="The chance that the ceiling may fail.")] = 0.05,
    weights: Annotated[str, typer.Option(help="The encoder of images.")] = "microsoft/resnet-50",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path(
        "shiftbound_estimate"
    ),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    max_error: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit with 3 if the estimate is higher.")
    ] = None,
    max_upper: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit with 3 if the ceiling is higher.")
    ] = None,
) -> None:
    """Estimate a classifier's error on TARGET, and list the rows to check.

    SOURCE and TARGET are tables (CSV, TSV, Parquet, xlsx), .npz files or folders of images.
    Bad input exits with 2.
    """
    from shiftbound.commands.estimate import run_estimate
    from shiftbound.evaluation.from_files import Options

    options = Options(label, prediction, score, ids or (), features or (), by, train, weights, seed)
    with _reporting_bad_input():
        outcome = run_estimate(source, target, options, method, delta, sampled_labels, out)
        failures = outcome.gate_failures(max_error, max_upper)
    typer.echo(
        json.dumps(outcome.to_dict() | {"gate_failures": failures}) if as_json else outcome.text()
    )
    if failures:
        typer.echo("\n".join(failures), err=True)
        raise typer.Exit(GATE_FAILED)


@contextmanager
def _reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from error
