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
from shiftbound.report.rankings import PUBLISHED
from shiftbound.study.jobs import read_job
from shiftbound.study.worker import Worker
from shiftbound.tasks.packing import unlabelled, unpack_model
from shiftbound.workflow import prepare

SETTINGS = [(0, 0.0), (6, 0.0), (6, 0.5), (6, 1.0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", default="data")
    config = yaml.safe_load(Path("configs/workstation.yaml").read_text())
    study, rows = prepare(config | vars(parser.parse_args())), []
    (collecting,) = study.jobs[-1].tasks[-1].parents()
    results = list(collecting.parents())
    tasks = {
        address: task
        for job in study.jobs
        for address, task in read_job(str(study.store.root), job.stage, job.name)["tasks"].items()
    }
    worker = Worker(study.store, {"tasks": tasks, "device": "cpu"})
    for record in collecting.settings["records"]:
        labels = dict(record["labels"])
        if labels.get("state") == "trained" and labels["family"] in PUBLISHED["dependent"]:
            errors = results[record["results"][0]]
            model, *samples = (worker.result(parent.address) for parent in errors.parents())
            sides = [unlabelled(sample, "cpu").inputs for sample in samples]
            own, theirs = (predict(unpack_model(model, "cpu"), side)[0].numpy() for side in sides)
            source, target = (side.flatten(1).numpy() for side in sides)
            on_source = SourceModel(source, own, len(model.values["classes"]))
            check = TargetModel(on_source, target, target.mean(0))
            row = {s: np.mean(check.scores(*s).argmax(1) != theirs) for s in SETTINGS}
            gap = worker.result(errors.address).values["row"]["error_gap"]
            rows.append(row | {"family": labels["family"], "gap": gap})
    families = pd.DataFrame(rows).groupby("family")
    scores = pd.DataFrame(
        {name: g[SETTINGS].corrwith(g["gap"], method="spearman") for name, g in families}
    )
    print(f"By (rounds, balance):\n{scores.round(2)}")
    for family in scores:
        print(f"Without {family}, the best is {scores.drop(columns=family).mean(axis=1).idxmax()}")


if __name__ == "__main__":
    main()
