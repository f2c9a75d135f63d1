"""Choose the guided critics' check model with each dataset family left out in turn.

Each candidate setting is scored by the Spearman correlation, within a family, between the error gap
of a source model and its disagreement with the check model's target labels.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import shifts

from shiftbound.measures.check_model import SourceModel, TargetModel

SETTINGS = [(0, 0.0), (6, 0.0), (6, 0.5), (6, 1.0)]
FAMILIES = ["amazon", "digits", "discourse", "pacs"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, default=Path("data"))
    parser.add_argument("--results-dir", type=Path, default=Path("results"))
    options, rows = parser.parse_args(), []
    for family in FAMILIES:
        for source in shifts.sources(family, 0, options.data_dir, options.results_dir):
            outputs = shifts.cached_probabilities(source, 0, options.results_dir / "estimators")
            inputs, labels = source.validation
            for key in [key for key in outputs if key.split("/")[0] in ("linear", "mlp", "cnn")]:
                target, truth = source.targets[key.split("/")[1]]
                own, theirs = np.split(outputs[key].argmax(1), [len(labels)])
                target = target.reshape(len(target), -1)
                on_source = SourceModel(inputs.reshape(len(labels), -1), own, source.classes)
                model = TargetModel(on_source, target, target.mean(0))
                row = {
                    "family": family,
                    "gap": abs(np.mean(theirs != truth) - np.mean(own != labels)),
                }
                rows.append(
                    row | {s: np.mean(model.scores(*s).argmax(1) != theirs) for s in SETTINGS}
                )
    scores = pd.DataFrame(
        {
            name: group[SETTINGS].corrwith(group["gap"], method="spearman")
            for name, group in pd.DataFrame(rows).groupby("family")
        }
    )
    print(f"By (rounds, balance):\n{scores.round(2)}")
    for family in FAMILIES:
        print(f"Without {family}, the best is {scores.drop(columns=family).mean(axis=1).idxmax()}")


if __name__ == "__main__":
    main()
