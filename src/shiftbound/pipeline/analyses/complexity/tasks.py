"""The toy problem, and a picture of a model's encodings."""

import numpy as np

from shiftbound.pipeline.analyses.complexity.artifacts import Points, ToyResult
from shiftbound.pipeline.artifacts import Model, Sample

_PICTURE_ROWS = 400


def toy(encoder: str, seed: int) -> ToyResult:
    from shiftbound.pipeline.analyses.complexity.toy_problem import solve

    return solve(encoder, seed)


def tsne(model: Model, samples: list[Sample]) -> Points:
    from sklearn.manifold import TSNE

    from shiftbound.pipeline.tasks import tensors

    encoder = tensors.network(model).part("encoder")
    latent = [
        encoder.evaluate(tensors.tensor(side.inputs[:_PICTURE_ROWS]))[0].flatten(1)
        for side in samples
    ]
    points = np.concatenate([side.cpu().numpy() for side in latent])
    method = TSNE(perplexity=min(30, len(points) / 4), init="random", max_iter=500, random_state=0)
    x, y = method.fit_transform(points).T.tolist()
    labels = [model.classes[y] for side in samples for y in side.known_labels[:_PICTURE_ROWS]]
    return Points(x, y, labels, ["source"] * len(latent[0]) + ["target"] * len(latent[1]))
