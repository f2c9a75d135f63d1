"""What an encoder does: the terms of Chuang et al.'s Theorem 6, and a picture of its encodings."""

import torch

from shiftbound.measures.divergence import independent_divergence
from shiftbound.measures.embedding import embedding_complexity, joint_risk
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import labelled, unlabelled, unpack_model
from shiftbound.training.samples import Unlabelled

_PICTURE_ROWS = 400


def label_free_terms(
    model: Result, samples: list[Result], schedule: Schedule, seed: int, device: str
) -> Result:
    network = unpack_model(model, device)
    source, target = (unlabelled(sample, device) for sample in samples)
    latent = [Unlabelled(network.part("encoder").evaluate(s.inputs)[0]) for s in (source, target)]
    divergence = independent_divergence(
        network.part("predictor"),
        latent[0],
        latent[1],
        schedule,
        seed,
        critics="tuned",
        held_out=True,
    )
    complexity = embedding_complexity(network, source, target, schedule, seed)
    return Result(row={"latent_divergence": divergence, "embedding_complexity": complexity})


def joint(
    model: Result, samples: list[Result], schedule: Schedule, seed: int, device: str
) -> Result:
    """`samples` are source, target, held-out source and held-out target, all with labels."""
    source, target, unseen_source, unseen_target = (labelled(sample, device) for sample in samples)
    network = unpack_model(model, device)
    return Result(
        row={
            "joint_risk": joint_risk(
                network, (source, target), (unseen_source, unseen_target), schedule, seed
            )
        }
    )


def tsne(model: Result, samples: list[Result], device: str) -> Result:
    from sklearn.manifold import TSNE

    sides = [labelled(sample, device) for sample in samples]
    encoder = unpack_model(model, device).part("encoder")
    latent = [encoder.evaluate(side.inputs[:_PICTURE_ROWS])[0].flatten(1) for side in sides]
    points = torch.cat(latent).cpu().numpy()
    method = TSNE(perplexity=min(30, len(points) / 4), init="random", max_iter=500, random_state=0)
    x, y = method.fit_transform(points).T.tolist()
    labels = torch.cat([side.labels[:_PICTURE_ROWS] for side in sides]).tolist()
    domains = ["source"] * len(latent[0]) + ["target"] * len(latent[1])
    names = [model.values["classes"][label] for label in labels]
    return Result(columns={"x": x, "y": y, "class": names, "domain": domains})
