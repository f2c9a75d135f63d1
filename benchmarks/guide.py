"""Choose the guided critics' check model with each dataset family left out in turn.

It takes the source models of a finished `configs/workstation.yaml`. A setting is scored by the
Spearman correlation, within a family, of the error gap with the disagreement of model and check
model.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shiftbound.measures.check_model import SourceModel, TargetModel
from shiftbound.measures.risk import predict
from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED
from shiftbound.pipeline.execution.specs import Work
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.pipeline.planning.rows import ModelRow
from shiftbound.pipeline.tasks.tensors import network, unlabelled
from shiftbound.pipeline.workflow import prepare

SETTINGS = [(0, 0.0), (6, 0.0), (6, 0.5), (6, 1.0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", default="data")
    config = yaml.safe_load(Path("configs/workstation.yaml").read_text())
    study, rows = prepare(config | vars(parser.parse_args())), []
    for planned in study.plan.outputs.rows[ModelRow]:
        if planned.state == "trained" and planned.run.family in PUBLISHED["dependent"]:
            errors = planned.errors
            worker = Worker(study.store, Work.of([errors]))
            model, *samples = (worker.result(parent.address) for parent in errors.parents())
            sides = [unlabelled(sample).inputs for sample in samples]
            own, theirs = (predict(network(model), side)[0].numpy() for side in sides)
            source, target = (side.flatten(1).numpy() for side in sides)
            on_source = SourceModel(source, own, len(model.classes))
            check = TargetModel(on_source, target, target.mean(0))
            row = {s: np.mean(check.scores(*s).argmax(1) != theirs) for s in SETTINGS}
            gap = worker.result(errors.address).error_gap
            rows.append(row | {"family": planned.run.family, "gap": gap})
    families = pd.DataFrame(rows).groupby("family")
    scores = pd.DataFrame(
        {name: g[SETTINGS].corrwith(g["gap"], method="spearman") for name, g in families}
    )
    print(f"By (rounds, balance):\n{scores.round(2)}")
    for family in scores:
        print(f"Without {family}, the best is {scores.drop(columns=family).mean(axis=1).idxmax()}")


if __name__ == "__main__":
    main()
