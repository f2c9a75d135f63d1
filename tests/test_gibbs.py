import math

import numpy as np
import pytest
import torch
from synthetic import blobs, float32, stack_of
from torch.distributions import Normal, kl_divergence

from shiftbound.measures.risk import predict_draws, risk
from shiftbound.measures.two_sample import mmd
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.gaussian import GaussianStack, Posterior, flatten
from shiftbound.networks.randomness import Share, seeded
from shiftbound.training.gibbs import pac_bayes_objective, train_posterior
from shiftbound.training.gibbs_dann import train_dann_posterior
from shiftbound.training.supervised import train_classifier


def test_the_kl_and_its_gradient_equal_torchs():
    centre = stack_of(mlp)
    gaussian = GaussianStack([centre], 0.02)
    assert gaussian.posterior().kl == pytest.approx(0, abs=1e-3)
    with seeded(0):
        for name, size in (("mean", 0.02), ("raw_scale", 0.5)):
            gaussian.state[name].add_(
                size * torch.randn_like(gaussian.state[name])
            ).requires_grad_()
        direction = torch.randn_like(flatten(centre))
        network, kl = gaussian.draw([Share(0, 1, torch.default_generator)])
    mean, raw, _ = gaussian.state.values()
    scale = torch.nn.functional.softplus(raw)
    expected = kl_divergence(Normal(mean, scale), Normal(flatten(centre), 0.02)).sum()
    weights = mean + scale * ((flatten(network) - mean) / scale).detach()
    assert gaussian.posterior().kl == pytest.approx(expected.item(), rel=1e-5)
    ours = torch.autograd.grad((flatten(network) * direction).sum() + 0.3 * kl.sum(), [mean, raw])
    theirs = torch.autograd.grad((weights * direction).sum() + 0.3 * expected, [mean, raw])
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("loss", [0.0, 2.0])
def test_the_objective_takes_the_smaller_of_its_two_forms(loss):
    budget = (5 + math.log(2 * math.sqrt(900) / 0.05)) / 900
    expected = loss + (math.sqrt(budget / 2) if loss else 2 * budget)
    assert pac_bayes_objective(torch.tensor(loss), torch.tensor(5.0), 900, 0.05) == pytest.approx(
        expected
    )


def test_the_monte_carlo_risk_of_a_linear_model_matches_its_closed_form(device):
    sample, mean = blobs(40, classes=2, device=device), stack_of(linear, classes=2).to(device)
    posterior = Posterior(mean, torch.full((14,), 0.3, device=device), 0.0)
    scores = mean.evaluate(sample.inputs)[0]
    margin = (scores[:, 1] - scores[:, 0]) * (2 * sample.labels - 1)
    spread = 0.3 * (2 * (sample.inputs.square().sum(1) + 1)).sqrt()
    expected = torch.special.ndtr(-margin / spread).mean().item()
    wrong = predict_draws(posterior, sample.inputs, 4000) != sample.labels.cpu().numpy()
    assert wrong.mean() == pytest.approx(expected, abs=0.015)


def test_a_draw_is_the_same_whatever_is_drawn_with_it():
    posterior, inputs = Posterior(stack_of(linear), torch.ones(21), 0.0), blobs(30).inputs
    many = predict_draws(posterior, inputs, 150, seed=4)
    alone = posterior.draws(range(120, 121), 4).evaluate(inputs)[0].argmax(1)
    assert np.array_equal(many[120], alone)
    assert not np.array_equal(many[120], many[20])


def test_posterior_training_trades_kl_for_risk(device):
    sample, prior = blobs(400, device=device), stack_of(linear).to(device)
    posterior = train_posterior(prior, sample, 0.2, schedule=float32(epochs=40, batch_size=50))
    assert risk(posterior.draws(range(50), 0), sample) < 0.1 < 0.3 < risk(prior, sample)
    assert 1 < posterior.kl < 100


def test_dann_aligns_the_encodings_and_damping_holds_it_back(device, monkeypatch):
    source, target = blobs(200, device=device), blobs(200, seed=1, shift=2.5, device=device)
    prior = train_classifier(stack_of(mlp).to(device), source, float32(epochs=20, batch_size=50))
    schedule = float32(epochs=25, batch_size=100, stop_error=0, learning_rate=3e-3)
    free, held = (
        train_dann_posterior(prior, source, target.unlabelled(), 0.01, damping, schedule=schedule)
        for damping in (0.0, 1.0)
    )

    def distance(model):
        return mmd(*(model.part("encoder").evaluate(side.inputs)[0] for side in (source, target)))

    monkeypatch.setattr("shiftbound.training.gibbs_dann.ramp", lambda progress: -1.0)
    unreversed = train_dann_posterior(
        prior, source, target.unlabelled(), 0.01, 0.0, schedule=schedule
    )
    assert distance(free.mean) < distance(prior) < distance(unreversed.mean)
    assert held.kl < free.kl / 10
    assert risk(free.mean, source) < 0.1
