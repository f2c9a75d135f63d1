"""Plan both divergences for each way of training and scoring the critics, and that on scores."""

from shiftbound.pipeline.analyses.divergences.report import report
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.rows import DivergenceRow


def plan(case: Case) -> None:
    fits, model, settings = case.fits, case.source_model(), case.dataset.divergence
    both, run, rows = case.both, case.run, case.rows
    for critics in sorted(set(settings.critics)):
        dependent = fits.dependent(model, *both, critics)
        rows.add(DivergenceRow(run, "dependent", critics, "in_sample", dependent))
        in_pairs = None if critics == "guided" else critics  # guided critics need a model
        if in_pairs:
            independent = fits.independent(*both, in_pairs)
            largest = fits.largest(independent, dependent)
            rows.add(DivergenceRow(run, "independent", critics, "in_sample", largest), independent)
        if settings.held_out:
            tasks = {"dependent": fits.dependent(model, *both, critics, held_out=True)}
            if in_pairs:
                tasks["independent"] = fits.independent(*both, in_pairs, held_out=True)
            for kind, task in tasks.items():
                rows.add(DivergenceRow(run, kind, critics, "held_out", task))
    on_scores = fits.score_divergence(model, *both)
    rows.add(DivergenceRow(run, "scores", "tuned", "in_sample", on_scores))


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
