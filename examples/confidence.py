"""A whole analysis: how much less confident the source model is on the target.

Run it with `analyses: [examples/confidence.py:ANALYSIS]`.
"""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import Artifact, Model, UnlabelledSample
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged


@dataclass(frozen=True)
class Confidence(Artifact):
    confidence: float


def confidence(model: Model, sample: UnlabelledSample) -> Confidence:
    from shiftbound.pipeline.tasks import tensors  # it imports torch, which planning must not

    scores = tensors.network(model).evaluate(tensors.tensor(sample.inputs))[0]
    return Confidence(float(scores.softmax(1).amax(1).mean()))


@dataclass(frozen=True)
class ConfidenceRow(Row):
    run: Run
    side: str
    measured: Task[Confidence]


def plan(case: Case) -> None:
    model, measure = case.source_model(), case.graph.stub(confidence, "train", gpu=True)
    for side, sample in zip(("source", "target"), case.both, strict=True):
        task = measure(model.result, case.samples.without_labels(sample))
        case.rows.add(ConfidenceRow(case.run, side, task))


def table(frames: Frames) -> Table:
    rows = frames[ConfidenceRow]
    shown = averaged(rows, ["dataset", "source", "target", "model", "side"], ["confidence"])
    return Table("confidence", "Confidence", "The mean top probability.", rows, shown)


def report(outputs: Outputs) -> None:
    if ConfidenceRow in outputs.rows:
        outputs.table("confidence", [ConfidenceRow], table)


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
