"""Plan a DANN's checkpoints, and the proxy risk of each."""

import math

from shiftbound.pipeline.analyses.early_stopping.report import report
from shiftbound.pipeline.analyses.early_stopping.rows import CheckpointRow
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.invariant_fits import InvariantFits


def plan(case: Case) -> None:
    fits = InvariantFits(case)
    count, epochs = fits.settings.checkpoints, fits.settings.training.epochs
    checkpoints = sorted({math.ceil(epochs * step / count) for step in range(1, count + 1)})
    candidate = fits.train(fits.standard, "candidate", checkpoints=checkpoints)
    search = fits.proxy(candidate, fits.train(fits.standard, "check"), len(checkpoints))
    case.rows.add(CheckpointRow(case.run, fits.scored(search, candidate)), search, candidate.task)


ANALYSIS = Analysis(plan, report, own_networks=True)
