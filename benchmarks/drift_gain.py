"""Choose the upper bound's gain under drift, and score that choice with each table left out.

    python benchmarks/drift_gain.py DATA/tables

It writes `results/drift_gain.csv`, on the natural shifts of the leaderboard.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from shiftbound.estimators import margins
from shiftbound.estimators.auto import auto
from shiftbound.pipeline.analyses.table_shifts import tasks
from shiftbound.pipeline.analyses.table_shifts.plan import table_seed

RESULTS = Path(__file__).parent / "results" / "drift_gain.csv"
GAINS, DELTA = (1, 1.25, 1.5, 1.75, 2, 2.5, 3), 0.05


def cases_of(file: Path) -> pd.DataFrame:
    seed = table_seed(file.stem, 0)
    cases, rows = tasks.table_cases(file, "domain", "label", seed), []
    for place, evidence in enumerate(tasks.evidence_of(cases)):
        side, model = divmod(place, 2)
        if cases.kinds[side] != "natural":
            break
        error = (evidence.on_target.decisions != cases.target_labels[str(side)]).mean()
        for gain in GAINS:
            with patch.object(margins, "GAIN_UNDER_DRIFT", gain):
                upper = auto(evidence, DELTA, seed).upper
            rows.append((cases.targets[side], model, gain, error, upper))
    table = pd.DataFrame(rows, columns=["target", "model", "gain", "target_error", "upper"])
    return table.assign(family=file.parent.name, dataset=file.stem)


def left_out(cases: pd.DataFrame) -> pd.DataFrame:
    """Each dataset's scores, at the least gain with which the others reach the nominal coverage."""
    margin = cases["upper"] - cases["target_error"]
    scores = cases.assign(coverage=margin >= 0, distance=margin.abs())
    scores = scores.groupby(["family", "dataset", "gain"])[["coverage", "distance"]].mean()
    coverage, chosen = scores["coverage"].unstack("gain"), []
    for dataset in coverage.index:
        enough = coverage.drop(dataset).mean() >= 1 - DELTA
        chosen.append((*dataset, min(coverage.columns[enough], default=max(GAINS))))
    return scores.loc[chosen].reset_index()


if __name__ == "__main__":
    cases = pd.concat(map(cases_of, sorted(Path(sys.argv[1]).glob("*/*.parquet"))))
    cases.to_csv(RESULTS, index=False, float_format="%.5g")
    scores = left_out(cases)
    print(scores["gain"].value_counts(), scores[["coverage", "distance"]].mean(), sep="\n")
    print(scores.groupby("family")[["coverage", "distance"]].mean())
