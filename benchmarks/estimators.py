"""Score every estimator on real shifts, and fit the weights of `auto`.

`collect` runs the estimators and saves what it finds, so it can be stopped and resumed. `report`
scores `auto` on each family with weights fitted on the other families. `calibrate` fits the
weights on all of them, and writes them into the library.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shifts
from scipy.optimize import minimize
from sklearn.linear_model import QuantileRegressor

from shiftbound._support import references
from shiftbound._support.seeds import derive_seed
from shiftbound.estimators import auto, auto_weights
from shiftbound.estimators.evidence import Array, Evidence, Outputs, Shift, Source
from shiftbound.estimators.signals import signals
from shiftbound.features.standardising import Standardiser
from shiftbound.pipeline.analyses.estimates.scoring import auroc
from shiftbound.settings.estimators import ESTIMATORS

QUICK_RIVALS = ["ac", "doc", "atc", "cot", "cott", "gde", "agreement_on_the_line"]
SLOW_RIVALS = ["dis2", "proxy_risk", "self_training"]
# How much each kind of shift counts in the gate. Within a kind, all families count the same.
KINDS = {"real": 1.0, "real and class shares": 0.15, "class shares": 0.3, "none": 0.3}
FITTED_COVERAGE = 0.975
"""Above 95%, since coverage drops on a family that the fit has not seen."""


def collect(options: argparse.Namespace) -> None:
    for seed in options.seeds:
        for family in options.families:
            for source in shifts.sources(family, seed, options.data_dir, options.results_dir):
                name = f"{family}-{source.name}-{seed}"
                rows = options.folder / f"{name}.{'slow' if options.slow else 'quick'}.json"
                if not rows.exists():
                    outputs = shifts.cached_probabilities(source, seed, options.folder)
                    found = [*_score(source, outputs, seed, options.slow)]
                    rows.write_text(json.dumps(found))


def _score(
    source: shifts.Source, outputs: dict[str, Array], seed: int, slow: bool
) -> Iterator[dict[str, Any]]:
    for kind, target, variant, shift, labels, on_source, on_target in _cases(source, seed):
        if len(labels) < 15 or (slow and kind != "real"):
            continue
        models = {
            key.split("/")[0]: (Outputs.of(values[on_source]), Outputs.of(values[on_target]))
            for key, values in outputs.items()
            if key.split("/")[1] == target
        }
        for model in [name for name in models if not name.startswith("copy")]:
            wrong = models[model][1].decisions != labels
            row = {"family": source.family, "source": source.name, "target": target, "seed": seed}
            row |= {"kind": kind, "variant": variant, "model": model, "truth": wrong.mean()}
            methods = SLOW_RIVALS[: 3 if model == "mlp" else 1] if slow else QUICK_RIVALS
            for method in methods:
                peers = ["copy1"] if method == "gde" else [name for name in models if name != model]
                others = tuple((models[p][0].decisions, models[p][1].decisions) for p in peers)
                evidence = Evidence(shift, *models[model], others)
                found = references.load(ESTIMATORS[method].function)(evidence, 0.05, seed)
                ranking = None if found.row_risk is None else auroc(found.row_risk, wrong)
                row |= {method: float(np.clip(found.error, 0, 1)), f"{method} auroc": ranking}
                row |= {f"{method} upper": min(found.upper, 1)} if found.upper else {}
            if not slow:
                blind = Evidence(Shift(Source(shift.source.labels, source.classes)), *models[model])
                row |= _of_auto(evidence, wrong) | {"blind": _of_auto(blind, wrong)}
            yield row


def _of_auto(evidence: Evidence, wrong: Array) -> dict[str, Any]:
    found = signals(evidence)
    return {
        "basis": found.basis,
        "estimates": found.estimates.tolist(),
        "context": found.context.tolist(),
        "source_error": evidence.source_error,
        "source_rows": len(evidence.on_source.decisions),
        "target_rows": len(wrong),
        # With equal shares, which no family's labels have touched.
        "auto auroc": auroc(auto.row_risk(evidence, found.row_doubts[-4:].mean(0), 0.5), wrong),
    }


def _cases(source: shifts.Source, seed: int) -> Iterator[tuple[Any, ...]]:
    """Each with the rows of a candidate's outputs that are its source and its target."""
    generator = np.random.default_rng(derive_seed(seed, source.name))
    inputs, labels = (
        source.validation[0].reshape(len(source.validation[1]), -1),
        source.validation[1],
    )
    scale, count, half = Standardiser(inputs), len(labels), len(labels) // 2
    train = scale(source.train[0].reshape(len(source.train[1]), -1)), source.train[1]
    whole, first = (
        Source(labels[:n], source.classes, scale(inputs[:n]), train) for n in (count, half)
    )
    cases = [
        ("real", "real and class shares", name, whole, count, *rows)
        for name, rows in source.targets.items()
    ]
    cases.append(("none", "class shares", cases[0][2], first, half, inputs[half:], labels[half:]))
    for as_given, resampled, name, side, start, rows, truth in cases:
        features = scale(rows.reshape(len(rows), -1))
        for variant, kept in [
            ("all", np.arange(len(truth))),
            *shifts.class_shifts(truth, generator),
        ]:
            kind = as_given if variant == "all" else resampled
            yield (
                kind,
                name,
                variant,
                Shift(side, features[kept]),
                truth[kept],
                np.arange(start),
                start + kept,
            )


def _load(folder: Path) -> pd.DataFrame:
    quick, slow = (
        pd.DataFrame(
            [
                row
                for file in sorted(folder.glob(f"*.{kind}.json"))
                for row in json.loads(file.read_text())
            ]
        )
        for kind in ("quick", "slow")
    )
    return quick.merge(slow, how="left") if len(slow) else quick


def _as_cases(rows: pd.DataFrame) -> auto.Cases:
    names = ("estimates", "context", "source_error", "source_rows", "target_rows")
    return auto.Cases(*(np.array(rows[name].tolist()) for name in names))


def _fit(rows: pd.DataFrame) -> tuple[Array, Array]:
    cases, truth = _as_cases(rows), rows["truth"].to_numpy()
    sizes = rows.groupby(["family", "kind"])["truth"].transform("size")
    weights = (rows["kind"].map(KINDS) / sizes).to_numpy()
    shape = cases.gate_inputs.shape[1], cases.estimates.shape[1]
    # Ridge on the gate, in units of each input's spread.
    penalty = 1e-4 * np.append(0.1, cases.context.var(0))[:, None]

    def loss(flat: Array) -> float:
        gate = flat.reshape(shape)
        distance = np.average(np.hypot(cases.error(gate) - truth, 0.01), weights=weights)
        return float(distance + np.sum(penalty * gate**2))

    gate = minimize(loss, np.zeros(shape).ravel(), method="L-BFGS-B").x.reshape(shape)
    error = cases.error(gate)
    terms = cases.margin_terms(error)
    kept = np.ones(terms.shape[1], bool)
    while True:  # drop any term that would narrow the margin as it grows
        margin = np.zeros(len(kept))
        fit = QuantileRegressor(quantile=FITTED_COVERAGE, alpha=0, fit_intercept=False)
        margin[kept] = fit.fit(terms[:, kept], truth - error, sizes.mean() / sizes).coef_
        if margin.min() >= 0:
            return gate, margin
        kept[margin.argmin()] = False


def _by_basis(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows whose features informed `auto`, and every row as it is without features."""
    blind = pd.DataFrame(rows["blind"].tolist(), rows.index)
    return {"features": rows[rows["basis"] == "features"], "outputs": rows.assign(**blind)}


def calibrate(options: argparse.Namespace) -> None:
    fitted = {basis: _fit(rows) for basis, rows in _by_basis(_load(options.folder)).items()}
    lines = [f'"""{auto_weights.__doc__}"""', ""]
    for position, name in enumerate(("GATES", "MARGINS")):
        values = {basis: fit[position].round(3).tolist() for basis, fit in fitted.items()}
        lines.append(f"{name} = {values}")
    Path(auto_weights.__file__).write_text("\n".join(lines))
    subprocess.run([sys.executable, "-m", "ruff", "format", auto_weights.__file__], check=True)


def report(options: argparse.Namespace) -> None:
    rows = _load(options.folder)
    for basis, of_basis in _by_basis(rows).items():
        name = "auto" if basis == "features" else "auto without features"
        for family, left_out in of_basis.groupby("family"):
            gate, margin = _fit(of_basis[of_basis["family"] != family])
            cases = _as_cases(left_out)
            rows.loc[left_out.index, name] = error = cases.error(gate)
            rows.loc[left_out.index, f"{name} upper"] = np.minimum(
                error + cases.margin_terms(error) @ margin, 1
            )
    for suffix in ("", " upper"):
        rows[f"auto{suffix}"] = rows[f"auto{suffix}"].fillna(rows[f"auto without features{suffix}"])
    real = rows[rows["kind"] == "real"]
    quick = ["auto", "auto without features", *QUICK_RIVALS]
    _show("Mean absolute error on real shifts", _errors(real, quick), real["family"])
    _show("... by candidate", _errors(real, quick), real["model"])
    _show("... by seed", _errors(real, quick), real["seed"])
    public = real[real["family"] != "tabular"]
    _show("... without the tabular family", _errors(public, quick), public["kind"])
    _show("... by kind of shift", _errors(rows, quick), rows["kind"])
    for kind in ("none", "class shares"):
        part = rows[rows["kind"] == kind]
        _show(f"... kind '{kind}', by family", _errors(part, quick), part["family"])
    _show("Coverage of auto's ceiling", _ceilings(rows, quick[:2]), rows["kind"])
    _show("... on real shifts", _ceilings(real, ["auto"]), real["model"])
    if "dis2" not in rows:
        return
    both = real.dropna(subset="dis2")
    _show("Ceilings", _ceilings(both, ["auto", "dis2"]), both["family"])
    _show("... by candidate", _ceilings(both, ["auto", "dis2"]), both["model"])
    mlp = both[both["model"] == "mlp"]
    _show(
        "The MLP, with every rival",
        _errors(mlp, [*quick, *SLOW_RIVALS, "dis2 upper"]),
        mlp["family"],
    )
    _show(
        "AUROC of the wrong rows",
        mlp[["auto auroc", "ac auroc", "proxy_risk auroc"]],
        mlp["family"],
    )


def _errors(rows: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    return rows[methods].sub(rows["truth"], axis=0).abs()


def _ceilings(rows: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    margins = {method: rows[f"{method} upper"] - rows["truth"] for method in methods}
    covers = {f"{method} covers": margin >= 0 for method, margin in margins.items()}
    return pd.DataFrame(
        covers | {f"{method} distance": margin.abs() for method, margin in margins.items()}
    )


def _show(title: str, values: pd.DataFrame, groups: pd.Series) -> None:
    table = values.groupby(groups).mean().assign(cases=groups.value_counts())
    table.loc["all"] = [*values.mean(), len(values)]
    print(f"\n{title}\n{table.round(3).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["collect", "report", "calibrate"])
    parser.add_argument("--data-dir", type=Path, default=Path("data"))
    parser.add_argument("--results-dir", type=Path, default=Path("results"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--families", nargs="+", default=[*shifts.FAMILIES])
    parser.add_argument(
        "--slow", action="store_true", help="collect the rivals that train networks"
    )
    options = parser.parse_args()
    options.folder = options.results_dir / "estimators"
    {"collect": collect, "report": report, "calibrate": calibrate}[options.command](options)


if __name__ == "__main__":
    main()
