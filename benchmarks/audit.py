"""What a label buys: the audit against uniform sampling and ppi_py (see docs/audit.md).

    python benchmarks/audit.py run --tables FOLDER --features results/leaderboard/features
    python benchmarks/audit.py summary
    python benchmarks/audit.py speed

`run` needs `pip install ppi-python`. Each Parquet file in FOLDER has the columns `domain` and
`label`, then features.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from audit_cases import BASELINES, Case, datasets, natural_cases, rare_cases
from scipy.stats import binom

from shiftbound._support.seeds import derive_seed
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.guide import Guide
from shiftbound.evaluation.audit.rehearsal import audit_scores, play, uniform_score

RESULTS = Path(__file__).parent / "results"
DELTA, BATCH, HEADROOM, F1_WIDTH = 0.05, 20, 0.10, 0.20
RUNS = {"error": 40, "width": 20, "misled": 8, "gate": 6, "f1": 2, "ppi": 50}
app = typer.Typer(add_completion=False)


def audits(case: Case, purpose: str, guide: Guide | None = None, **goal):
    for run in range(RUNS[purpose]):
        seed = derive_seed(*case.keys.values(), purpose, run)
        yield Audit(guide or case.guide, delta=DELTA, seed=seed, **goal)


def accuracy(case: Case) -> dict:
    error, rows, mistakes = case.wrong.mean(), len(case.labels), int(case.wrong.sum())
    found = [play(audit, case.labels, 40, BATCH).error for audit in audits(case, "error")]
    return (
        {"rows": rows, "error": error, "auto": abs(case.guide.error - error)}
        | {name: abs(value - error) for name, value in case.baselines.items()}
        | {"audit_40": np.abs(np.array(found) - error).mean()}
        | {f"uniform_{n}": uniform_score(mistakes, rows, n, DELTA).absolute_error for n in (40, 80)}
    )


def width_and_coverage(case: Case) -> dict:
    """Useless and reversed guides lose all but their risks, so nothing can make up for them."""
    guide, error, found = case.guide, case.wrong.mean(), {}
    bare = Guide(guide.classes, guide.decisions, guide.error, guide.lower, guide.upper)
    shuffled = np.random.default_rng(0).permutation(guide.row_risk)
    reversed_ = Guide(
        guide.classes, guide.decisions, 1 - guide.error, 1 - guide.upper, 1 - guide.lower
    )
    for name, purpose, told in (
        ("audit", "width", guide),
        ("useless", "misled", replace(bare, row_risk=shuffled)),
        ("reversed", "misled", replace(reversed_, row_risk=1 - guide.row_risk)),
    ):
        runs = [
            audit_scores(audit, case.labels, error, (40, 200), BATCH)
            for audit in audits(case, purpose, told)
        ]
        early, late = (pd.DataFrame(scores).mean() for scores in zip(*runs, strict=True))
        found |= {f"{name}_width_40": early.width, f"{name}_width": late.width}
        found[f"{name}_covered"] = late.covered
    for name, budget in (("uniform_width_40", 40), ("uniform_width", 200)):
        found[name] = uniform_score(int(case.wrong.sum()), len(case.labels), budget, DELTA).width
    return found


def fixed_sample_intervals(case: Case) -> dict:
    """ppi_py with the same row risks, and Clopper-Pearson: at 200 labels, and at every 20."""
    from ppi_py import ppi_mean_ci

    wrong, risk, error = case.wrong.astype(float), case.guide.row_risk, case.wrong.mean()
    generator, runs = np.random.default_rng(derive_seed(*case.keys.values())), []
    for _ in range(RUNS["ppi"]):
        order, looks = generator.permutation(len(wrong)), []
        for n in range(BATCH, 201, BATCH):
            seen, rest, found = order[:n], order[n:], wrong[order[:n]].sum()
            ppi = np.ravel(ppi_mean_ci(wrong[seen], risk[seen], risk[rest], alpha=DELTA))
            looks.append([ppi, [f(found, n, DELTA / 2) for f in (binomial_lower, binomial_upper)]])
        runs.append(looks)
    lower, upper = np.moveaxis(runs, -1, 0)  # runs x looks x methods
    holds = (lower <= error) & (error <= upper)
    return {
        "ppi_40": np.abs((lower + upper)[:, 1, 0] / 2 - error).mean(),
        "ppi_width_40": (upper - lower)[:, 1, 0].mean(),
        "ppi_width": (upper - lower)[:, -1, 0].mean(),
        "ppi_covered": holds[..., 0].all(1).mean(),
        "uniform_covered": holds[..., 1].all(1).mean(),
    }


def gate(case: Case) -> dict:
    """Labels are counted up to the one that clears the limit."""
    limit, found = case.wrong.mean() + HEADROOM, {}
    if limit >= 1:
        return found
    for name, goal in (("gate", {"limit": limit}), ("late_gate", {})):
        spent = []
        for audit in audits(case, "gate", **goal):
            while (upper := audit.ledger.path("error")[:, 1])[-1] > limit:
                play(audit, case.labels, audit.labelled + max(BATCH, audit.labelled // 4), 10**6)
            spent.append(np.sum(upper > limit))
        found |= {f"{name}_mean": np.mean(spent), f"{name}_median": np.median(spent)}
    return found | {"fixed_plan": fixed_plan(case.wrong.mean(), limit)}


def fixed_plan(error: float, limit: float) -> int:
    """The fewest uniform labels that give an exact one-sided test a power of 95%."""
    labels = np.arange(1, 2000)
    most_mistakes = binom.ppf(DELTA, labels, limit) - 1
    return int(labels[binom.cdf(most_mistakes, labels, error) >= 0.95][0])


def rare_class(case: Case) -> dict:
    """Uniform labels get Clopper-Pearson's interval of TP / (TP + FP + FN), which fixes F1."""
    labels, decisions = case.labels, case.guide.decisions
    f1, spent, held = 2 * np.sum(labels & decisions) / np.sum(labels + decisions), [], []
    for audit in audits(case, "f1", metric="f1", width=F1_WIDTH):
        while np.ptp((path := audit.ledger.path("f1"))[-1]) > F1_WIDTH:
            play(audit, labels, audit.labelled + max(50, audit.labelled // 3), 10**6)
        spent.append(np.sum(np.ptp(path, axis=1) > F1_WIDTH))
        held.append(path[-1, 0] <= 1 - f1 <= path[-1, 1])

    def uniform_width(count):
        either = count * np.mean(labels | decisions)
        ends = [
            f(either * f1 / (2 - f1), either, DELTA / 2) for f in (binomial_lower, binomial_upper)
        ]
        return np.ptp([2 * end / (1 + end) for end in ends])

    uniform = next(
        (n for n in range(10, len(labels), 10) if uniform_width(n) <= F1_WIDTH), len(labels)
    )
    found = {"rows": len(labels), "f1": f1, "audit": np.mean(spent), "uniform": uniform}
    return found | {"covered": np.mean(held)}


@app.command()
def run(
    tables: Path | None = None,
    features: Path | None = None,
    cache: Path = Path("results/audit_benchmark"),
    out: Path = RESULTS,
) -> None:
    """Write one row per case. CACHE keeps the label-free findings: empty it when `auto` changes."""
    natural, rare = [], []
    for dataset in datasets(tables, features):
        for case in natural_cases(dataset, cache):
            found = accuracy(case) | width_and_coverage(case) | gate(case)
            natural.append(case.keys | found | fixed_sample_intervals(case))
        rare += [case.keys | rare_class(case) for case in rare_cases(dataset, cache)]
        typer.echo(f"{dataset.name}: {time.process_time():.0f} CPU seconds so far")
        out.mkdir(parents=True, exist_ok=True)
        for name, rows in (("audit", natural), ("audit_f1", rare)):
            pd.DataFrame(rows).to_csv(out / f"{name}.csv", index=False, float_format="%.5g")


_LINES = {
    "Absolute error, no labels: the best baseline": "best_baseline",
    "Absolute error, no labels: `auto`": "auto",
    "Absolute error, 40 labels: uniform": "uniform_40",
    "Absolute error, 40 labels: ppi_py": "ppi_40",
    "Absolute error, 40 labels: **audit**": "audit_40",
    "Absolute error, 80 labels: uniform": "uniform_80",
    "Width, 40 labels: Clopper-Pearson": "uniform_width_40",
    "Width, 40 labels: ppi_py": "ppi_width_40",
    "Width, 40 labels: **audit**": "audit_width_40",
    "Width, 200 labels: Clopper-Pearson": "uniform_width",
    "Width, 200 labels: the same, times sqrt(1 - 200 / rows)": "corrected_width",
    "Width, 200 labels: ppi_py": "ppi_width",
    "Width, 200 labels: **audit**": "audit_width",
    "Width, 200 labels: audit, useless risks": "useless_width",
    "Width, 200 labels: audit, reversed risks": "reversed_width",
    "Coverage of all looks: Clopper-Pearson": "uniform_covered",
    "Coverage of all looks: ppi_py": "ppi_covered",
    "Coverage of all looks: **audit**": "audit_covered",
    "Coverage of all looks: audit, useless risks": "useless_covered",
    "Coverage of all looks: audit, reversed risks": "reversed_covered",
    "Labels to clear the limit: fixed plan": "fixed_plan",
    "Labels to clear the limit: **audit**, mean": "gate_mean",
    "Labels to clear the limit: **audit**, median": "gate_median",
    "Labels to clear the limit: audit not told it, mean": "late_gate_mean",
}


def summary_lines(folder: Path = RESULTS) -> list[str]:
    """Markdown. Cases are averaged within a dataset, and then over datasets."""
    cases, rare = (pd.read_csv(folder / f"{name}.csv") for name in ("audit", "audit_f1"))
    cases["corrected_width"] = cases.uniform_width * np.sqrt(1 - 200 / cases.rows)
    by_dataset = cases.groupby(["family", "dataset"], sort=False).mean(numeric_only=True)
    means = by_dataset.groupby("family", sort=False).mean()
    means["best_baseline"] = means[[*BASELINES]].min(axis=1)
    names = [
        f"{family.capitalize()} ({rows.dataset.nunique()} datasets, {len(rows)} cases)"
        for family, rows in cases.groupby("family", sort=False)
    ]
    lines = [["", *names], ["---"] * (1 + len(names))]
    for title, column in _LINES.items():
        form = "{:.0f}" if title.startswith("Labels") else "{:.3f}"
        lines.append([title, *map(form.format, means[column])])
    return [
        *(f"| {' | '.join(cells)} |" for cells in lines),
        "",
        f"On {len(rare)} datasets, an interval of F1 that is {F1_WIDTH:.2f} wide took "
        f"{rare.audit.mean():,.0f} labels on average, "
        f"against {rare.uniform.mean():,.0f} uniform ones.",
    ]


@app.command()
def summary(folder: Path = RESULTS) -> None:
    """The figures of docs/audit.md, from the rows that `run` wrote."""
    typer.echo("\n".join(summary_lines(folder)))


@app.command()
def speed() -> None:
    """CPU seconds to learn from the labels so far and choose 50 of 100,000 rows."""
    generator, rows = np.random.default_rng(0), 100_000
    labels, decisions = generator.integers(10, size=(2, rows))
    features = generator.standard_normal((rows, 200), np.float32)
    guide = Guide(range(10), decisions, 0.5, row_risk=generator.random(rows), features=features)
    for labelled in (0, 200, 2000):
        audit = play(Audit(guide, positive=1), labels, labelled, 1000)
        start = time.process_time()
        audit.next(50)
        typer.echo(f"After {labelled:,} labels: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    app()
