import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from synthetic import blobs, float32, stack_of
from torch.nn import functional as F

from shiftbound.measures.adaptability import adaptability
from shiftbound.measures.divergence import (
    attained_gap,
    dependent_divergence,
    independent_divergence,
)
from shiftbound.measures.risk import predict, risk
from shiftbound.measures.scores import score_divergence, score_minimiser
from shiftbound.measures.two_sample import mmd
from shiftbound.networks.dense import linear
from shiftbound.training.losses import avoidance, disagreement_margin, margin_loss
from shiftbound.training.samples import Labelled, Unlabelled
from shiftbound.training.supervised import train_classifier

LONG = float32(epochs=400, learning_rate=0.1)


def on_a_line(*clusters):
    return torch.cat([torch.linspace(low, high, count) for low, high, count in clusters])[:, None]


def every_linear_labelling(points):
    """With two classes on a line, a linear model is a threshold with a sign."""
    above = points > torch.cat([points, points.min()[None] - 1])[:, None]
    return torch.cat([above, ~above])


def threshold_at_zero():
    model = stack_of(linear, (1,), 2)
    model.state["predictor.0.weight"][0] = torch.tensor([[-1.0], [1.0]])
    model.state["predictor.0.bias"].zero_()
    return model


def gap(disagree, source_rows):
    disagree = disagree.double()
    return (disagree[..., source_rows:].mean(-1) - disagree[..., :source_rows].mean(-1)).abs()


PROBLEMS = {
    "target near the boundary": (
        on_a_line((-3, -3, 8), (2.5, 3, 8)),
        on_a_line((-3, -3, 2), (0.1, 0.6, 10)),
    ),
    "source near the boundary": (
        on_a_line((-0.6, -0.1, 12), (2, 3, 4)),
        on_a_line((-3, -2.5, 6), (2, 3, 6)),
    ),
    "apart": (on_a_line((-3, -2, 10)), on_a_line((1, 3, 14))),
}


@pytest.mark.parametrize("critics", ["paper", "tuned"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_both_divergences_match_brute_force(problem, critics, device):
    source, target = PROBLEMS[problem]
    points = torch.cat([source, target])[:, 0]
    labellings = every_linear_labelling(points)
    arguments = (
        threshold_at_zero().to(device),
        Unlabelled(source.to(device)),
        Unlabelled(target.to(device)),
        LONG,
    )
    dependent = gap(labellings != (points > 0), len(source)).max().item()
    independent = gap(labellings[:, None] != labellings, len(source)).max().item()
    assert dependent_divergence(*arguments, critics=critics) == pytest.approx([dependent])
    assert independent_divergence(*arguments, critics=critics) == pytest.approx(independent)


@pytest.mark.parametrize("critics", ["paper", "tuned", "guided"])
@pytest.mark.parametrize("seed", range(4))
def test_no_estimate_exceeds_the_supremum(seed, critics):
    source, target = (blobs(15, (1,), seed=seed + k, shift=k / 10).unlabelled() for k in (0, 10))
    points = torch.cat([source.inputs, target.inputs])[:, 0]
    supremum = gap(every_linear_labelling(points) != (points > 0), 15).max().item()
    (found,) = dependent_divergence(
        threshold_at_zero(), source, target, float32(epochs=30), critics=critics
    )
    assert found <= supremum + 1e-9
    assert found * 15 == pytest.approx(round(found * 15))


def test_stacked_models_each_get_their_own_critics():
    source, target = map(Unlabelled, PROBLEMS["target near the boundary"])
    models = threshold_at_zero().members([0, 0])
    models.state["predictor.0.bias"][1, 1] = 100.0  # predicts one class everywhere
    points = torch.cat([source.inputs, target.inputs])[:, 0]
    expected = [
        gap(every_linear_labelling(points) != (points > t), 16).max().item() for t in (0, -50)
    ]
    found = dependent_divergence(models, source, target, LONG)
    assert found[0] == pytest.approx(expected[0])
    assert found[1] <= expected[1] < expected[0]


def test_held_out_divergences_do_not_saturate_without_a_shift():
    source, same, moved = (
        blobs(120, (400,), seed=s, shift=d, spread=0.1).unlabelled()
        for s, d in ((0, 0), (1, 0), (2, 0.7))
    )
    like, schedule = stack_of(linear, (400,)), float32()
    assert independent_divergence(like, source, same, schedule) > 0.95
    assert independent_divergence(like, source, same, schedule, held_out=True) < 0.2
    assert independent_divergence(like, source, moved, schedule, held_out=True) > 0.3
    assert dependent_divergence(like, source, same, schedule)[0] > 0.9
    assert dependent_divergence(like, source, same, schedule, held_out=True)[0] < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_pairs_survive_rows_that_share_a_long_mean(seed):
    source, target = (blobs(100, (1000,), seed=s, shift=3, spread=0.1).unlabelled() for s in (0, 1))
    assert (
        independent_divergence(stack_of(linear, (1000,), 10), source, target, float32(), seed) > 0.6
    )


@pytest.mark.parametrize("seed", range(2))
def test_pairs_separate_rows_that_are_mostly_their_mean(seed):
    """As BERT's are. On the rows as they come, the pairs stall at a gap of .2 to .3."""
    generator = torch.Generator().manual_seed(seed)
    mean = torch.randn(768, generator=generator)
    source, target = map(Unlabelled, mean + 0.2 * torch.randn(2, 97, 768, generator=generator))
    found = independent_divergence(stack_of(linear, (768,), 4), source, target, float32(), seed)
    assert found > 0.9


def test_the_held_out_divergence_keeps_a_group_in_one_half():
    """Copies of a row in both halves would let memorising critics score on the held-out one."""
    like, groups = stack_of(linear, (200,)), np.arange(120) // 6
    inputs = [blobs(20, (200,), seed=seed, spread=0).inputs[groups] for seed in (0, 1)]
    leaking, grouped = (
        independent_divergence(like, *(Unlabelled(x, g) for x in inputs), float32(), held_out=True)
        for g in (None, groups)
    )
    assert grouped < 0.5 < 0.7 < leaking


def test_the_held_out_half_does_not_choose_the_direction():
    source, target = (
        Unlabelled(torch.arange(20.0)[:, None]),
        Unlabelled(-torch.arange(1, 21.0)[:, None]),
    )

    def train(pooled):
        def disagreement(inputs):
            x = inputs[:, 0]
            seen = torch.isin(x, pooled.inputs)
            # The first is perfect on its training rows alone. The second is lucky on the others.
            lucky = (x >= 0) & (~seen | (x == pooled.inputs.max()))
            return torch.stack([(x < 0) & seen, lucky])[None, :, None]

        return disagreement

    assert attained_gap(train, source, target, held_out=True, seed=0) == [0]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_divergence_on_scores_matches_brute_force(problem, device):
    source, target = PROBLEMS[problem]
    points = torch.cat([source, target])[:, 0]
    supremum = gap(every_linear_labelling(points) != (points > 0), len(source)).max().item()
    sides = (Unlabelled(side.to(device)) for side in (source, target))
    assert score_divergence(threshold_at_zero().to(device), *sides) == pytest.approx(supremum)


def test_heads_on_the_scores_cannot_memorise_but_see_a_shift():
    source, same, moved = (
        blobs(150, (400,), seed=s, shift=d, spread=0.3) for s, d in ((0, 0), (1, 0), (2, 8))
    )
    model = train_classifier(stack_of(linear, (400,)), source, float32())
    sides = source.unlabelled(), same.unlabelled()
    assert dependent_divergence(model, *sides, float32())[0] > 0.9
    assert score_divergence(model, *sides) < 0.4
    assert score_divergence(model, source.unlabelled(), moved.unlabelled()) > 0.6


def test_the_minimiser_on_scores_moves_the_threshold_or_keeps_the_model():
    x = on_a_line((-3, -1, 10), (0.5, 1, 10), (2, 3, 10))
    sample, model = Labelled(x, (x[:, 0] > 1.5).long()), threshold_at_zero()
    assert risk(model, sample) == pytest.approx(1 / 3)
    assert all(found.equal(sample.labels) for found in score_minimiser(model, sample, sample))
    already_right = Labelled(x, predict(model, x)[0])
    reckless = float32(epochs=1, learning_rate=1e4, weight_decay=1.0)
    assert score_minimiser(model, already_right, already_right, reckless)[1].equal(
        already_right.labels
    )


def test_adaptability_matches_brute_force_and_weighs_the_domains_equally():
    source = Labelled(
        on_a_line((-3, -2, 30), (-0.2, 0.2, 10), (2, 3, 30)), torch.tensor([0] * 40 + [1] * 30)
    )
    target = Labelled(on_a_line((-0.2, 0.2, 4), (2, 3, 2)), torch.ones(6, dtype=torch.long))
    wrong = every_linear_labelling(torch.cat([source.inputs, target.inputs])[:, 0]) != torch.cat(
        [source.labels, target.labels]
    )
    least = (wrong[:, :70].double().mean(1) + wrong[:, 70:].double().mean(1)).min().item()
    assert (
        adaptability(threshold_at_zero(), source, target, LONG)
        == pytest.approx(least)
        == pytest.approx(1 / 7)
    )


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_theorem_4s_surrogate(seed, classes):
    first, second = 3 * torch.randn(
        2, 1, 20, classes, generator=torch.Generator().manual_seed(seed)
    )
    products = F.softplus(first)[..., :, None] * F.softplus(second)[..., None, :]
    off = torch.stack(
        [products[..., j, k] for j, k in itertools.permutations(range(classes), 2)]
    ).amax(0)
    margin, disagree = disagreement_margin(first, second), first.argmax(2) != second.argmax(2)
    torch.testing.assert_close(margin, off - products.diagonal(dim1=2, dim2=3).amax(2))
    for wanted in (torch.tensor(True), torch.tensor(False)):
        assert (margin_loss(margin, wanted) >= (disagree != wanted)).all()


def test_avoidance_is_minus_log_of_one_minus_the_probability():
    scores, labels = (
        torch.randn(2, 5, 4, generator=torch.Generator().manual_seed(0)),
        torch.tensor([0, 1, 2, 3, 0]),
    )
    torch.testing.assert_close(
        avoidance(scores, labels), -(1 - scores.softmax(2)[:, range(5), labels]).log()
    )
    assert avoidance(torch.tensor([[[500.0, 0.0]]]), torch.tensor([0])).item() == 500


def test_mmd_against_its_definition():
    x, y = blobs(12).inputs, blobs(10, seed=1, shift=1).inputs
    bandwidth = np.median(pdist(np.vstack([x, y]), "sqeuclidean"))
    within = sum(np.exp(-pdist(rows, "sqeuclidean") / bandwidth).mean() for rows in (x, y))
    assert mmd(x, y) == pytest.approx(
        within - 2 * np.exp(-cdist(x, y, "sqeuclidean") / bandwidth).mean()
    )
