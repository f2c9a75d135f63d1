"""Fits that share a stack get what they would get alone."""

from functools import partial

import pytest
import torch
from speed.operations import operations_per_member_and_step
from synthetic import blobs, float32, stack_of

from shiftbound._support.errors import Diverged
from shiftbound._support.together import run_together
from shiftbound.measures import critics
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.gaussian import flatten
from shiftbound.training import gibbs, supervised
from shiftbound.training.samples import Labelled, Pooled
from shiftbound.training.supervised import train_classifier

SCHEDULE = float32(epochs=6, batch_size=23, stop_error=0.12)


def classifier(model, source, _, seed):
    return flatten(train_classifier(model, source, SCHEDULE, seed))


def critics_against_the_model(model, source, target, seed):
    pooled = Pooled.of(source.inputs, target.inputs)
    return flatten(critics.avoiding_critics(model, pooled, SCHEDULE, seed)[0])


def pairs_of_critics(model, source, target, seed):
    pooled = Pooled.of(source.inputs, target.inputs)
    return torch.cat([*map(flatten, critics.likelihood_pairs(model, pooled, SCHEDULE, seed))])


def posterior(model, source, _, seed):
    trained = gibbs.train_posterior(model, source, schedule=SCHEDULE, seed=seed)
    return torch.cat([flatten(trained.mean)[0], trained.scale])


def calls(train, architecture, width, device="cpu"):
    """On rows of their own, easy or hard, so that they stop at different times."""
    return {
        seed: partial(
            train,
            stack_of(architecture, (width,), seed=seed).to(device),
            blobs(37, (width,), seed=seed, spread=seed / width**0.5, device=device),
            blobs(30, (width,), seed=9 + seed, shift=seed / 2, device=device),
            seed,
        )
        for seed in range(5)
    }


@pytest.fixture
def stack_sizes(monkeypatch):
    """The number of fits in each stack that was trained."""
    sizes, fit_many = [], supervised.fit_many

    def counted(parts, objective, rows, schedule, fits, *more):
        sizes.append(len(fits))
        fit_many(parts, objective, rows, schedule, fits, *more)

    for module in (supervised, gibbs):
        monkeypatch.setattr(module, "fit_many", counted)
    return sizes


@pytest.mark.parametrize("width", [7, 101], ids=["plain", "row space"])
@pytest.mark.parametrize("train", [classifier, critics_against_the_model, pairs_of_critics])
def test_a_linear_fit_is_the_same_to_the_bit_in_any_company(train, width, stack_sizes):
    each = calls(train, linear, width)
    alone = {seed: call() for seed, call in each.items()}
    assert set(stack_sizes) == {1}
    for company in ([0, 1, 2, 3, 4], [4, 1]):
        for seed, weights in run_together({seed: each[seed] for seed in company}):
            assert torch.equal(weights, alone[seed])
        assert len(company) in stack_sizes


@pytest.mark.parametrize("train", [classifier, critics_against_the_model, posterior])
def test_as_on_a_gpu_an_mlp_is_the_same_but_for_rounding(train, stack_sizes, device, monkeypatch):
    monkeypatch.setattr("shiftbound.networks.dense_fits.is_launch_bound", lambda _: True)
    each = calls(train, mlp, 7, device)
    for seed, weights in run_together({seed: each[seed] for seed in (0, 2, 4)}):
        difference = (weights - each[seed]()).abs()
        assert difference.mean() < 1e-6 < 1e-4 < (weights - each[1]()).abs().mean()
    assert max(stack_sizes) == 3


def test_a_fit_that_diverges_spares_its_companions():
    start, sound = stack_of(linear), blobs(40)

    def attempt(sample):
        try:
            return flatten(train_classifier(start, sample, SCHEDULE))
        except Diverged as error:
            return str(error)

    broken = Labelled(sound.inputs * 1e30, sound.labels)
    found = dict(
        run_together({"broken": partial(attempt, broken), "sound": partial(attempt, sound)})
    )
    assert found["broken"] == "the loss was not finite in epoch 1"
    assert torch.equal(found["sound"], attempt(sound))


@pytest.mark.parametrize("architecture", [linear, mlp])
def test_a_full_stack_on_a_gpu_takes_few_operations(architecture):
    count = partial(operations_per_member_and_step, "classifier", architecture)
    assert count(fits=32) <= 10 < count(fits=1)
