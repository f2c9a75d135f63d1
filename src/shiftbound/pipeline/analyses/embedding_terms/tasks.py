"""What an encoder does to the two domains."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import Artifact, Model, Sample, UnlabelledSample
from shiftbound.settings.proxy import InvariantSchedule


@dataclass(frozen=True)
class LatentTerms(Artifact):
    latent_divergence: float
    embedding_complexity: float


@dataclass(frozen=True)
class JointRisk(Artifact):
    joint_risk: float
    latent_gap: float
    embedding_gap: float
    """The gaps that the joint risk's networks attain, in the classes of the other two terms."""


def label_free_terms(
    model: Model, samples: list[UnlabelledSample], schedule: InvariantSchedule, seed: int
) -> LatentTerms:
    from shiftbound.measures.divergence import independent_divergence
    from shiftbound.measures.embedding import embedding_complexity
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.samples import Unlabelled

    network = tensors.network(model)
    source, target = map(tensors.unlabelled, samples)
    first, second = (
        Unlabelled(network.part("encoder").evaluate(side.inputs)[0], side.groups)
        for side in (source, target)
    )
    divergence = independent_divergence(
        network.part("predictor"), first, second, schedule, seed, critics="tuned", held_out=True
    )
    return LatentTerms(divergence, embedding_complexity(network, source, target, schedule, seed))


def joint(model: Model, samples: list[Sample], schedule: InvariantSchedule, seed: int) -> JointRisk:
    """`samples` are source, target, held-out source and held-out target, all with labels."""
    from shiftbound.measures.embedding import joint_risk
    from shiftbound.pipeline.tasks import tensors

    source, target, unseen_source, unseen_target = map(tensors.labelled, samples)
    seen, unseen = (source, target), (unseen_source, unseen_target)
    found = joint_risk(tensors.network(model), seen, unseen, schedule, seed)
    return JointRisk(found.value, found.latent_gap, found.embedding_gap)
