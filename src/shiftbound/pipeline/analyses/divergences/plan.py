"""Plan both divergences for each way of training and scoring the critics."""

from shiftbound.pipeline.analyses.divergences.report import report
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.rows import DivergenceRow


def plan(case: Case) -> None:
    fits, model, settings = case.fits, case.source_model(), case.dataset.divergence
    for critics in sorted(set(settings.critics)):
        for held_out in (False, True) if settings.held_out else (False,):
            tasks = {"dependent": fits.dependent(model, *case.both, critics, held_out)}
            if critics != "guided":  # which needs a model to be guided against
                tasks["independent"] = fits.independent(*case.both, critics, held_out)
            for kind, task in tasks.items():
                case.rows.add(
                    DivergenceRow(
                        case.run, kind, critics, "held_out" if held_out else "in_sample", task
                    )
                )


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
