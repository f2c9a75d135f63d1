import numpy as np
import pytest
import torch
from scipy import stats
from torch import nn

from shiftbound.measures.fresh_draws import predict_with_fresh_draws
from shiftbound.measures.risk import predict_draws
from shiftbound.networks.gaussian import Posterior
from shiftbound.networks.randomness import hashed_normals, seeded
from shiftbound.networks.stack import Stack


def twice_the_same_layer():
    layer = nn.Linear(3, 3)
    return nn.Sequential(layer, layer)


NETWORKS = {
    "dense": (lambda: nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 3)), (3,)),
    "convolution": (
        lambda: nn.Sequential(nn.Conv1d(1, 2, 2), nn.Flatten(), nn.Linear(4, 3)),
        (1, 3),
    ),
    "shared by positions": (lambda: nn.Sequential(nn.Linear(2, 1), nn.Flatten()), (3, 2)),
    "tied": (twice_the_same_layer, (3,)),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_copies_of_a_row_get_the_classes_of_whole_drawn_networks(name, device):
    build, shape = NETWORKS[name]
    with seeded(1):
        mean, row = Stack.of(build()).to(device), (2 * torch.randn(1, *shape)).to(device)
        scale = torch.rand(mean.parameters_per_member).to(device)
    posterior, count = Posterior(mean, scale, 0.0), 2000
    expected = np.bincount(predict_draws(posterior, row, count)[:, 0], minlength=3)

    def chance_of_such_counts(posterior):
        found = predict_with_fresh_draws(posterior, row.expand(count, *shape), seed=3)
        return stats.chi2_contingency([expected, np.bincount(found, minlength=3)]).pvalue

    assert chance_of_such_counts(posterior) > 0.001
    assert chance_of_such_counts(Posterior(mean, scale / 3, 0.0)) < 0.001


def splitmix64(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


def test_a_gpus_noise_is_splitmix64_through_the_normal_quantile(device):
    noise = hashed_normals(torch.tensor([5, 2**55], device=device), 20_000).cpu().numpy()
    top = np.array(
        [next_bits >> 40 for next_bits, _ in zip(splitmix64(5), range(99), strict=False)]
    )
    uniform = ((top + 2**23) % 2**24 + 0.5) / 2**24  # the top bit is a sign
    assert noise[0, :99] == pytest.approx(stats.norm.ppf(uniform), abs=1e-4)
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(noise)[0, 1]) < 0.03
