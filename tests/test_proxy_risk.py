import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from synthetic import blobs, stack_of
from torch import nn
from torch.nn import functional as F

from shiftbound.bounds.proxy_lemmas import proxy_terms
from shiftbound.measures.check_model import SourceModel, TargetModel, self_taught_labels
from shiftbound.measures.embedding import embedding_complexity, joint_risk
from shiftbound.measures.feasibility import Constraint
from shiftbound.measures.proxy_risk import Domains, proxy_risk, worst_disagreement
from shiftbound.measures.risk import predict, risk
from shiftbound.networks.divided import convolutional, dense, discriminator, normalised
from shiftbound.pipeline.analyses.proxy_risk.tasks import detection
from shiftbound.settings.proxy import DisagreementSchedule, InvariantSchedule, Search
from shiftbound.training.invariant import Classifier, train_invariant, with_discriminator
from shiftbound.training.losses import entropy
from shiftbound.training.samples import Labelled

SCHEDULE = InvariantSchedule(epochs=40, batch_size=100, learning_rate=3e-3, precision="float32")
LAST = SCHEDULE.model_copy(update={"keep": "last"})
SEARCH = Search(training=DisagreementSchedule(epochs=5, precision="float32"))
SOURCE, VALIDATION = blobs(300), blobs(200, seed=1)
TARGET, TEST = blobs(300, seed=2, shift=2.0), blobs(200, seed=3, shift=2.0)
DOMAINS = Domains(SOURCE, TARGET.unlabelled(), VALIDATION, TEST.unlabelled())


def small(seed=0):
    return stack_of(dense, seed=seed, encoder_depth=2, predictor_depth=2, width=16)


@pytest.fixture(scope="module")
def check_model():
    start = with_discriminator(small(), SOURCE.inputs, width=16, depth=2)
    return train_invariant(start, SOURCE, VALIDATION, DOMAINS.target, 1.0, SCHEDULE)


@pytest.fixture(scope="module")
def supervised():
    return train_invariant(Classifier(small()), SOURCE, VALIDATION, schedule=SCHEDULE)


def search_against(candidate, check_model, search=SEARCH):
    probabilities = candidate.evaluate(TARGET.inputs).softmax(2)
    return proxy_risk(probabilities, predict(candidate, TEST.inputs), check_model, DOMAINS, search)


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 4))
def test_lemmas_3_and_4(seed, classes, models):
    generator = np.random.default_rng(seed)
    labels = generator.integers(classes, size=25)
    noise = generator.integers(classes, size=(1 + models, 25))
    candidate, *checks = np.where(
        generator.random(noise.shape) < generator.random((1 + models, 1)), noise, labels
    )
    terms, error = proxy_terms(candidate, np.array(checks), labels), np.mean(candidate != labels)
    assert error <= terms.proxy_risk + terms.bias + 1e-12
    assert abs(terms.proxy_risk - error) <= terms.worst_check_error + 1e-12
    exact = proxy_terms(candidate, labels[None], labels)
    assert (exact.proxy_risk, exact.bias) == (error, 0)


def test_dann_adapts_where_supervised_learning_does_not(check_model, supervised):
    assert risk(check_model.network, TEST) < risk(supervised.network, TEST) - 0.03


def test_a_good_check_model_gives_each_candidates_error(supervised):
    knows_the_target = Labelled(
        torch.cat([SOURCE.inputs, TARGET.inputs]), torch.cat([SOURCE.labels, TARGET.labels])
    )
    check_model = train_invariant(Classifier(small(2)), knows_the_target, TEST, schedule=SCHEDULE)
    before = check_model.members([0])
    both = supervised.network.with_state(
        {n: torch.cat([v, small(5).state[n]]) for n, v in supervised.network.state.items()}
    )
    found = search_against(both, check_model)
    errors = [risk(both.members([index]), TEST) for index in range(2)]
    assert found.value.tolist() == pytest.approx(errors, abs=0.1)
    assert found.value.tolist() == found.rows.double().mean(1).tolist()
    torch.testing.assert_close(check_model.network.state, before.network.state, atol=0, rtol=0)


def test_with_no_feasible_epoch_the_pretrained_model_answers(check_model, supervised):
    reckless = Search(
        penalty=1e-6,
        training=DisagreementSchedule(epochs=2, learning_rate=3.0, precision="float32"),
    )
    found = search_against(supervised.network, check_model, reckless)
    pretrained = predict(check_model.network, TEST.inputs) != predict(
        supervised.network, TEST.inputs
    )
    assert found.feasible_epochs.item() == 0
    assert found.value.item() == pretrained.double().mean().item() > 0


def test_a_check_model_that_never_aligned_gives_no_number(supervised):
    far = blobs(300, seed=4, shift=30).unlabelled()
    start = with_discriminator(small(), SOURCE.inputs, width=16, depth=2)
    apart = train_invariant(start, SOURCE, VALIDATION, far, 0.0, LAST)
    candidate, domains = supervised.network, Domains(SOURCE, far, VALIDATION, far)
    outputs = candidate.evaluate(far.inputs).softmax(2), predict(candidate, far.inputs)
    found = proxy_risk(*outputs, apart, domains, SEARCH)
    assert found.divergence.item() > 0.6
    assert math.isnan(found.value)
    assert not (found.aligned.any() or found.rows.any() or found.feasible_epochs.any())
    only_relative = SEARCH.model_copy(update={"max_divergence": 1.0})
    assert proxy_risk(*outputs, apart, domains, only_relative).feasible_epochs > 0


def test_epsilon_limits_the_objective_itself(supervised):
    noisy = Labelled(VALIDATION.inputs, VALIDATION.labels.clone())
    noisy.labels[:60] = (noisy.labels[:60] + 1) % 3
    domains = replace(DOMAINS, held_out_source=noisy)
    tight, loose = (
        worst_disagreement(
            supervised, supervised, domains, SEARCH.model_copy(update={"epsilon": e})
        )
        for e in (0.2, 0.4)
    )
    assert [tight.aligned.item(), loose.aligned.item()] == [False, True]


@pytest.mark.parametrize("rows", [40, 200])
def test_the_limit_is_the_start_on_other_rows_plus_a_standard_error(supervised, rows):
    inputs = VALIDATION.inputs[:rows]
    labels = predict(supervised.network, inputs)[0]
    labels[: rows // 2 : 2] = (labels[: rows // 2 : 2] + 1) % 3  # half of the start rows are wrong
    constraint = Constraint(supervised, Labelled(inputs, labels), TEST.unlabelled(), Search())
    each, rate = rows / 2, 1 / (rows / 2 + 2)
    assert constraint.limit.item() == pytest.approx(
        0.5 + math.sqrt((0.25 + rate * (1 - rate)) / each)
    )
    assert constraint.holds()
    on_test_rows = Labelled(inputs.roll(1, 0), labels.roll(1))
    assert not Constraint(supervised, on_test_rows, TEST.unlabelled(), Search()).holds()


def test_the_loss_is_that_of_the_released_code():
    """Batch norm sees each domain by itself, and the two domain losses are summed."""
    source, target = blobs(8, (3, 28, 28)), blobs(6, (3, 28, 28), seed=1, shift=5).inputs
    model = with_discriminator(stack_of(convolutional, (3, 28, 28), width=4), target)
    network, critic = (part.network().train() for part in model.parts)
    latents = [network.encoder(inputs) for inputs in (source.inputs, target)]
    expected = F.cross_entropy(network.predictor(latents[0]), source.labels) + sum(
        F.cross_entropy(critic(latent), torch.full([len(latent)], side))
        for side, latent in enumerate(latents)
    )
    found = model.loss(source.inputs, source.labels, target, 1.0, training=True)[0]
    assert found.item() == pytest.approx(expected.item(), rel=1e-4)


def test_the_entropy_term_sharpens_the_predictions_on_the_target():
    start = with_discriminator(small(), SOURCE.inputs, width=16, depth=2)
    plain, sharpened = (
        train_invariant(
            start,
            SOURCE,
            VALIDATION,
            DOMAINS.target,
            0.0,
            LAST.model_copy(update={"entropy": weight}),
        ).network.evaluate(TARGET.inputs)
        for weight in (0.0, 10.0)
    )
    torch.testing.assert_close(
        entropy(plain), torch.distributions.Categorical(logits=plain).entropy()
    )
    assert entropy(sharpened).mean() < entropy(plain).mean() / 2


def test_a_small_source_gets_its_least_number_of_steps():
    few = Labelled(SOURCE.inputs[:30], SOURCE.labels[:30])
    one_pass, repeated = (
        train_invariant(
            Classifier(small()),
            few,
            few,
            schedule=LAST.model_copy(update={"epochs": 2, "min_epoch_steps": steps}),
        )
        for steps in (0, 40)
    )
    assert risk(repeated.network, VALIDATION) < 0.1 < risk(one_pass.network, VALIDATION)


def test_depth_does_not_change_what_a_normalised_network_starts_as():
    shallow, deep = (
        stack_of(normalised, encoder_depth=depth, width=16).part("encoder").evaluate(SOURCE.inputs)
        for depth in (1, 6)
    )
    torch.testing.assert_close(deep, shallow)


def test_a_looser_constraint_finds_more_disagreement(supervised):
    other = train_invariant(Classifier(small(1)), SOURCE, VALIDATION, schedule=SCHEDULE)
    schedule = DisagreementSchedule(epochs=15, learning_rate=1e-2, precision="float32")
    tight, loose = (
        worst_disagreement(
            supervised,
            other,
            DOMAINS,
            Search(penalty=0.01, standard_errors=0, least_slack=slack, training=schedule),
        )
        for slack in (0.0, 1.0)
    )
    assert loose.feasible_epochs == 15 > tight.feasible_epochs
    assert loose.value > tight.value


def test_jensen_shannon_is_largest_when_the_domains_are_apart():
    start = with_discriminator(small(), SOURCE.inputs, width=16, depth=2)
    same, far = (blobs(300, seed=4, shift=shift).unlabelled() for shift in (0, 30))
    values = [
        train_invariant(start, SOURCE, VALIDATION, target, 0.0, SCHEDULE, checkpoints=[40])
        .jensen_shannon(VALIDATION.unlabelled(), target)
        .item()
        for target in (same, far)
    ]
    assert values == pytest.approx([0, math.log(2)], abs=0.06)


def test_early_stopping_keeps_the_best_epoch_on_source_validation():
    contrary, epochs = Labelled(VALIDATION.inputs, (VALIDATION.labels + 1) % 3), range(1, 41)
    course = train_invariant(
        Classifier(small()), SOURCE, contrary, schedule=SCHEDULE, checkpoints=epochs
    )
    kept = train_invariant(Classifier(small()), SOURCE, contrary, schedule=SCHEDULE)
    errors = course.source_error(contrary)
    assert kept.source_error(contrary) == errors.min() < errors[-1]


def test_the_terms_of_theorem_6(supervised):
    same, far = (blobs(300, seed=4, shift=shift).unlabelled() for shift in (0, 8))
    assert embedding_complexity(small(), SOURCE.unlabelled(), same, SCHEDULE) < 0.15
    assert embedding_complexity(small(), SOURCE.unlabelled(), far, SCHEDULE) > 0.8
    joint = joint_risk(supervised.network, (SOURCE, TARGET), (VALIDATION, TEST), SCHEDULE)
    assert joint.value < 0.25
    # Even if the critics of the other two terms found nothing, the theorem holds on these rows.
    without_gaps = risk(supervised.network, VALIDATION) + joint.value
    assert risk(supervised.network, TEST) <= without_gaps + joint.latent_gap + joint.embedding_gap
    opposite = [Labelled(side.inputs, (side.labels + 1) % 3) for side in (SOURCE, VALIDATION)]
    samples = (SOURCE, opposite[0]), (VALIDATION, opposite[1])
    assert joint_risk(supervised.network, *samples, SCHEDULE).value >= 1


def test_the_networks_have_the_shapes_of_appendix_d(device):
    def shapes(module):
        return [
            tuple(m.weight.shape[:2])
            for m in module.modules()
            if isinstance(m, nn.Linear | nn.Conv2d)
        ]

    assert shapes(dense((5000,), 2, 2, 2, 128)) == [(128, 5000), (128, 128), (128, 128), (2, 128)]
    assert shapes(discriminator((128,))) == [(256, 128), *[(256, 256)] * 5, (2, 256)]
    assert shapes(convolutional((3, 28, 28), 10, 3, 1)) == [
        (64, 3),
        (128, 64),
        (128, 128),
        (128, 128),
        (256, 2048),
        (10, 256),
    ]
    assert shapes(discriminator((128, 4, 4))) == [
        (256, 128),
        *[(256, 256)] * 4,
        (512, 4096),
        (512, 512),
        (2, 512),
    ]
    images = blobs(60, (3, 28, 28), device=device)
    start = with_discriminator(
        stack_of(convolutional, (3, 28, 28), width=8).to(device), images.inputs
    )
    trained = train_invariant(start, images, images, images.unlabelled(), 0.1, SCHEDULE)
    assert risk(trained.network, images) < 0.1


def test_f1_for_both_positive_classes():
    flagged, wrong = np.array([[1, 1, 0, 0, 0]], bool), np.array([[1, 0, 1, 1, 0]], bool)
    found = detection(flagged, wrong)
    assert (found.f1_wrong, found.f1_right) == pytest.approx((2 / 5, 2 / 5))
    found = detection(flagged, flagged & wrong)
    assert (found.f1_wrong, found.f1_right) == pytest.approx((2 / 3, 6 / 7))


def test_the_check_models_scores_equal_refitting_without_the_row():
    inputs, labels, target = (
        SOURCE.inputs[:30].numpy(),
        SOURCE.labels[:30].numpy(),
        TARGET.inputs[:20].numpy(),
    )
    source = SourceModel(inputs, labels, 3)
    model = TargetModel(source, target, target.mean(0))
    rows = np.vstack([source.rows, source.unit(target, target.mean(0))])
    values = np.vstack([np.eye(3)[labels], softmax(model.scores(rounds=0) / 0.1, axis=1)])

    def refitted(row, count):
        others = np.delete(np.arange(count), row)
        ridge = KernelRidge(0.3, kernel="rbf", gamma=1.0).fit(
            rows[others], values[others] - source.shares
        )
        return ridge.predict(rows[[row]])[0] + source.shares

    assert source.left_out[4] == pytest.approx(refitted(4, 30), abs=1e-4)
    assert model.scores(rounds=1, balance=0)[5] == pytest.approx(refitted(35, 50), abs=1e-4)


@pytest.mark.parametrize("fitted_rows", [100, 1000])
def test_the_self_taught_model_sees_through_an_offset(monkeypatch, fitted_rows):
    monkeypatch.setattr("shiftbound.measures.check_model.MAX_ROWS", fitted_rows)
    labels = self_taught_labels(
        SOURCE.inputs.numpy(), SOURCE.labels.numpy(), TARGET.inputs.numpy() + 20, 3
    )
    assert np.mean(labels != TARGET.labels.numpy()) < 0.08
