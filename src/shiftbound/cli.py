"""The command line. Heavy imports wait until a command runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from shiftbound._support.errors import InputError
from shiftbound.commands import options as shared

BAD_INPUT, GATE_FAILED, UNDECIDED = 2, 3, 4
OTHER_RESULTS, OTHER_DATA = 3, 4
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """How wrong is my classifier on shifted, unlabelled data, and can I bound it?"""


@app.command()
def init(folder: Annotated[Path, typer.Argument()] = Path()) -> None:
    """Write configs, a SLURM profile and an example method into FOLDER. Nothing is overwritten."""
    from shiftbound.commands.init import initialise

    with _reporting_bad_input():
        written = initialise(folder)
    typer.echo(f"Wrote {len(written)} files in {folder.resolve()}. There, try: shiftbound run")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the study in config.yaml. Options, such as -n and --configfile, go to Snakemake."""
    from shiftbound.commands.run import launch

    launch(context.args)


@app.command()
def clean(
    configs: Annotated[list[Path], typer.Argument(help="Every config whose results you keep.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only count.")] = False,
) -> None:
    """Remove the cached results that none of CONFIGS uses. Reports and data are left alone."""
    from shiftbound.commands.clean import clean

    with _reporting_bad_input():
        files, size = clean(configs, dry_run)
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
    from shiftbound.commands.verify import verify

    with _reporting_bad_input():
        found = verify(study, reference)
    typer.echo(found.text())
    if found.other_results or found.other_data:
        raise typer.Exit(OTHER_RESULTS if found.other_results else OTHER_DATA)


@app.command()
def estimate(
    context: typer.Context,
    source: shared.Source,
    target: shared.Target,
    label: shared.Label = None,
    prediction: shared.Prediction = None,
    scores: shared.Scores = None,
    ids: shared.Ids = None,
    features: shared.Features = None,
    by: shared.By = None,
    classes: shared.ClassNames = None,
    score_kind: shared.ScoreKind = None,
    logits: shared.Logits = False,
    threshold: shared.Threshold = None,
    train: shared.Train = False,
    sampled_labels: Annotated[
        bool,
        typer.Option(
            "--sampled-labels", help="Use the target's labels, which are on a random sample of it."
        ),
    ] = False,
    method: shared.Method = "auto",
    delta: shared.Delta = 0.05,
    weights: shared.Weights = "microsoft/resnet-50",
    seed: shared.Seed = 0,
    out: shared.Out = Path("shiftbound_estimate"),
    as_json: shared.AsJson = False,
    max_error: shared.MaxError = None,
    max_upper: shared.MaxUpper = None,
    min_precision: shared.Minimum = None,
    min_recall: shared.Minimum = None,
    min_f1: shared.Minimum = None,
    min_auc: shared.Minimum = None,
    min_balanced_accuracy: shared.MinBalanced = None,
    gate_groups: shared.GateGroups = False,
) -> None:
    """Estimate a classifier's error on TARGET, and list the rows to check.

    SOURCE and TARGET are tables (CSV, Parquet, xlsx, JSON Lines), .npz files or folders of images.
    Bad input exits with 2.
    """
    from shiftbound.commands.estimate import minima, run_estimate
    from shiftbound.evaluation.from_files import Options
    from shiftbound.evaluation.gates import Gates

    limits = {
        "precision": min_precision,
        "recall": min_recall,
        "f1": min_f1,
        "roc_auc": min_auc,
        "balanced_accuracy": min_balanced_accuracy,
    }
    with _reporting_bad_input():
        options = Options.among(context.params)
        gates = Gates(max_error, max_upper, minima(limits), gate_groups)
        outcome = run_estimate(source, target, options, method, delta, sampled_labels, gates, out)
    typer.echo(outcome.json() if as_json else outcome.text())
    if outcome.failures:
        typer.echo("\n".join(outcome.failures), err=True)
        raise typer.Exit(GATE_FAILED)


@app.command()
def audit(
    context: typer.Context,
    source: shared.Source,
    target: shared.Target,
    label: shared.Label = None,
    prediction: shared.Prediction = None,
    scores: shared.Scores = None,
    ids: shared.Ids = None,
    features: shared.Features = None,
    classes: shared.ClassNames = None,
    score_kind: shared.ScoreKind = None,
    logits: shared.Logits = False,
    threshold: shared.Threshold = None,
    train: shared.Train = False,
    method: shared.Method = "auto",
    delta: shared.Delta = 0.05,
    weights: shared.Weights = "microsoft/resnet-50",
    seed: shared.Seed = 0,
    out: shared.Out = Path("shiftbound_audit"),
    as_json: shared.AsJson = False,
    max_error: shared.ProvedError = None,
    min_precision: shared.ProvedMinimum = None,
    min_recall: shared.ProvedMinimum = None,
    min_f1: shared.ProvedMinimum = None,
    width: shared.Width = None,
    metric: shared.AuditedMetric = None,
    positive: shared.Positive = None,
    budget: shared.Budget = None,
    batch: shared.Batch = None,
    sheet_format: shared.SheetFormat = None,
    new_classes: shared.NewClasses = None,
) -> None:
    """Prove an interval for a classifier's error on TARGET, from a few labels.

    It writes a sheet of rows. Fill in its column 'label', and run the same command again.

    Exits with 0 on a pass or with no goal, 3 on a fail, 4 if it needs labels, and 2 on bad input.
    """
    from shiftbound.commands.audit import Request, run_audit, settle_limit
    from shiftbound.evaluation.audit.planning import Goal
    from shiftbound.evaluation.from_files import Options

    with _reporting_bad_input():
        options = Options.among(context.params | {"cache": out})
        metric, limit, positive = settle_limit(
            metric,
            max_error,
            {"precision": min_precision, "recall": min_recall, "f1": min_f1},
            positive,
        )
        goal = Goal(metric, limit, width, budget)
        request = Request(goal, positive, new_classes or (), batch, sheet_format)
        outcome = run_audit(source, target, options, method, delta, request, out)
    typer.echo(outcome.json() if as_json else outcome.text())
    if outcome.verdict is not None and not outcome.verdict:
        raise typer.Exit(GATE_FAILED if outcome.verdict.outcome == "fail" else UNDECIDED)


@contextmanager
def _reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from error
