"""Plan one adapted posterior."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.dann import tasks
from shiftbound.pipeline.artifacts import Posterior
from shiftbound.pipeline.cache.graph import Code
from shiftbound.pipeline.planning.case import Both, Case
from shiftbound.pipeline.planning.fits import PlannedModel
from shiftbound.settings.objectives import NOTHING_SWEPT, Variant


@dataclass(frozen=True)
class Adaptation:
    """One way to train a posterior on a case's source and unlabelled target."""

    case: Case
    both: Both
    variant: Variant
    prior_sd: float
    damping: float

    @property
    def setting(self) -> tuple[str, str, float, float]:
        return self.variant.method, self.variant.swept, self.prior_sd, self.damping

    @property
    def name(self) -> str:
        """In the study's folder."""
        case, variant = self.case, self.variant
        swept = [] if variant.swept == NOTHING_SWEPT else variant.swept.split(", ")
        words = [case.model_name, "to", case.target_name, variant.method, *swept]
        return "-".join([*words, f"sd{self.prior_sd}", f"damping{self.damping}"])

    def posterior(self, role: str = "") -> PlannedModel[Posterior]:
        """With a `role`, another one like it.

        No seed depends on the objective, so every method shares its control's prior and batches.
        """
        fits, dataset, (source, target) = self.case.fits, self.case.dataset, self.both
        name = f"dann{role} {source.name} {target.name} {self.prior_sd} {self.damping}"
        rows_of, schedule = [source, source], fits.with_precision(dataset.dann.training)
        function = self.variant.function
        task = fits.stub(tasks.dann_posterior, "gibbs", rows_of, schedule, keeps_weights=True)(
            prior=fits.classifier(source, role).result,
            source=source.result,
            target=self.case.samples.without_labels(target),
            prior_sd=self.prior_sd,
            damping=self.damping,
            penalty=None if function == "dann" else Code(function),
            options=self.variant.options,
            delta=dataset.gibbs.objective_delta,
            schedule=schedule,
            seed=fits.seed_of(name, rows_of),
        )
        return PlannedModel(task, name)
