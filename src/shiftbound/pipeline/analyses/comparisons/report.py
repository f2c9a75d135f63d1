"""Which tables and figures the planned comparisons allow."""

from shiftbound.pipeline.analyses.comparisons import figures, tables
from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow, Theorem1Row
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.planning.rows import ModelRow


def report(outputs: Outputs) -> None:
    if AdaptabilityRow not in outputs.rows:
        return
    outputs.table("adaptability", [AdaptabilityRow], tables.adaptability)
    if Theorem1Row in outputs.rows:
        outputs.table("theorem1", [Theorem1Row], tables.theorem1)
    outputs.table("germain", [GermainRow], tables.germain)
    outputs.figure("sicilia_figure4", [AdaptabilityRow], figures.adaptability)
    outputs.figure("sicilia_figure5", [AdaptabilityRow], figures.adaptability_by_dataset)
    outputs.figure("sicilia_figure6", [ModelRow], figures.target_errors)
    outputs.figure("sicilia_figure7", [GermainRow], figures.germain)
