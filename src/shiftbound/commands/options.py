"""The arguments of every command that reads a source and a target."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from shiftbound.settings.estimators import ESTIMATORS

_COLUMNS, _OUTPUTS, _GATES = "Columns", "The model's outputs", "Gates: exit with 3 if one fails"


def _option(text: str, panel: str, *names: str, **limits: Any) -> object:
    return typer.Option(*names, help=text, rich_help_panel=panel, **limits)


Source = Annotated[Path, typer.Argument(help="Labelled rows that the model has not seen.")]
Target = Annotated[Path, typer.Argument(help="The new rows.")]
Label = Annotated[str | None, _option("The source's label column.", _COLUMNS)]
Prediction = Annotated[str | None, _option("The column of predicted classes.", _COLUMNS)]
Scores = Annotated[
    list[str] | None,
    _option(
        "The column that scores the second of two classes; or once per class.", _COLUMNS, "--score"
    ),
]
Ids = Annotated[
    list[str] | None,
    _option(
        "Another column to show beside the rows, and keep out of the features.", _COLUMNS, "--id"
    ),
]
Features = Annotated[
    list[str] | None,
    _option("A feature that would pass for an ID, a time or a score.", _COLUMNS, "--feature"),
]
By = Annotated[str | None, _option("Also assess each value of this column.", _COLUMNS)]
ClassNames = Annotated[
    list[str] | None,
    _option(
        "Once for each of the model's classes, in the order of its scores.", _OUTPUTS, "--class"
    ),
]
ScoreKind = Annotated[
    Literal["probabilities", "percentages", "log_probabilities", "logits"] | None,
    _option("By default it is settled from the scores.", _OUTPUTS),
]
Logits = Annotated[bool, _option("Short for --score-kind logits.", _OUTPUTS, "--logits")]
Threshold = Annotated[
    float | None,
    _option(
        "Decide the scored class from here on. Between 0 and 1 it is a probability; otherwise it "
        "is on the scores' own scale.",
        _OUTPUTS,
    ),
]
Train = Annotated[
    bool, _option("Train a model on the source, and assess that.", _OUTPUTS, "--train")
]
Method = Annotated[
    str, typer.Option(help=", ".join(n for n, e in ESTIMATORS.items() if not e.other_models))
]
Delta = Annotated[float, typer.Option(help="The chance that a bound may fail.")]
Weights = Annotated[str, typer.Option(help="The encoder of images.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]
Out = Annotated[Path, typer.Option(help="The folder to write to.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MaxError = Annotated[float | None, _option("A limit on the estimate.", _GATES, min=0, max=1)]
MaxUpper = Annotated[float | None, _option("A limit on the upper bound.", _GATES, min=0, max=1)]
Minimum = Annotated[list[str] | None, _option("Such as 0.8, or for one class, fraud=0.8.", _GATES)]
MinBalanced = Annotated[list[str] | None, _option("Such as 0.8.", _GATES)]
GateGroups = Annotated[
    bool, _option("Each group of --by must keep the limits too.", _GATES, "--gate-groups")
]

_GOAL, _SHEETS = "The goal: a limit, a width, or both", "The sheets"
ProvedError = Annotated[
    float | None,
    _option("Prove the error at most this.", _GOAL, "--max-error", "--max-upper", min=0, max=1),
]
ProvedMinimum = Annotated[list[str] | None, _option("Such as 0.8, or fraud=0.8.", _GOAL)]
Width = Annotated[float | None, _option("Narrow the interval to this.", _GOAL, min=0, max=1)]
AuditedMetric = Annotated[
    Literal["error", "accuracy", "precision", "recall", "f1"] | None,
    _option("What to choose rows for. By default the limit's metric, or the error.", _GOAL),
]
Positive = Annotated[
    str | None,
    _option("The class of precision, recall and F1. By default the second of two.", _GOAL),
]
Budget = Annotated[
    int | None,
    _option("The number of labels at which to make the interval tightest.", _GOAL, min=1),
]
Batch = Annotated[
    int | None,
    _option("Rows on a sheet. By default 40, or more when far from the goal.", _SHEETS, min=1),
]
SheetFormat = Annotated[
    Literal["csv", "xlsx"] | None,
    _option("By default that of the last sheet, or CSV.", _SHEETS, "--format"),
]
NewClasses = Annotated[
    list[str] | None, _option("A label that the model cannot predict.", _SHEETS, "--new-class")
]
