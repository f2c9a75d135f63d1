"""A user's objective: what it is given, what it trains, and what it is told when it is wrong."""

import math
import runpy

import pytest
import torch
from studies import ROOT
from torch import nn

from shiftbound import AdaptationBatch, InputError, Labelled, Schedule, Stack, Unlabelled
from shiftbound.networks.gaussian import flatten
from shiftbound.networks.network import Network
from shiftbound.networks.randomness import seeded
from shiftbound.training.adaptation import no_penalty
from shiftbound.training.gibbs_dann import train_dann_posterior

CDAN = runpy.run_path(ROOT / "examples/cdan.py")["CDAN"]
entropy = runpy.run_path(ROOT / "examples/entropy.py")["entropy"]

with seeded(0):
    INPUTS, TARGET = torch.randn(64, 2), torch.randn(64, 2) + torch.tensor([0.0, 3.0])
    PRIOR = Stack.of(Network([nn.Linear(2, 5), nn.Tanh()], [nn.Linear(5, 3)]))
SOURCE = Labelled(INPUTS, (INPUTS[:, 0] > 0).long())


def adapt(objective, epochs=2, device="cpu", **options):
    # With momentum, an adversary oscillates at so high a rate.
    schedule = Schedule(
        epochs=epochs, batch_size=32, learning_rate=0.2, momentum=0, precision="float32"
    )
    source = Labelled(SOURCE.inputs.to(device), SOURCE.labels.to(device))
    sides = PRIOR.to(device), source, Unlabelled(TARGET.to(device))
    return train_dann_posterior(*sides, 0.001, 0, 0.05, schedule, 0, objective, options).mean


def gap(network):
    encoder = network.part("encoder").to("cpu")
    return (encoder.evaluate(INPUTS).mean(1) - encoder.evaluate(TARGET).mean(1)).norm().item()


def test_the_batch_holds_both_sides_as_the_network_sees_them():
    seen = []
    adapt(lambda batch: seen.append(batch) or 0)
    assert [batch.progress for batch in seen] == [0, 0.25, 0.5, 0.75]
    first, rows = seen[0], {}
    for side, inputs in (("source", INPUTS), ("target", TARGET)):
        encodings = getattr(first, f"{side}_encodings")
        distances, rows[side] = torch.cdist(
            encodings, PRIOR.part("encoder").evaluate(inputs)[0]
        ).min(1)
        assert distances.max() < 0.05
        expected = PRIOR.evaluate(inputs[rows[side]])[0]
        torch.testing.assert_close(getattr(first, f"{side}_logits"), expected, atol=0.02, rtol=0)
    assert first.source_labels.tolist() == SOURCE.labels[rows["source"]].tolist()


def test_two_arguments_are_the_batchs_encodings_eased_in():
    def of_encodings(source, target, weight=1.0):
        return weight * (source.mean(0) - target.mean(0)).square().sum()

    def of_batch(rows, weight):
        return rows.ramp * of_encodings(rows.source_encodings, rows.target_encodings, weight)

    first, second = (flatten(adapt(each, weight=3)) for each in (of_encodings, of_batch))
    torch.testing.assert_close(first, second)
    assert not torch.allclose(first, flatten(adapt(of_encodings)))


def test_a_class_gets_the_widths_and_its_parameters_are_trained():
    values = []

    class Own(nn.Module):
        def __init__(self, features, classes, goal):
            super().__init__()
            assert (features, classes) == (5, 3)
            self.goal, self.free = goal, nn.Parameter(torch.zeros(()))
            self.frozen = nn.Parameter(torch.ones(()), requires_grad=False)

        def forward(self, batch):
            values.append((self.free.item(), self.frozen.item()))
            return (self.frozen * self.free - self.goal).square()

    adapt(Own, epochs=60, goal=2)
    assert values[0] == (0, 1)
    assert values[-1] == (pytest.approx(2, abs=0.05), 1)


def test_cdan_aligns_the_encodings_only_by_its_reversed_gradient(device):
    control = gap(adapt(no_penalty, 60, device))
    assert gap(adapt(CDAN, 60, device)) < 0.75 * control
    assert gap(adapt(CDAN, 60, device, weight=0)) == pytest.approx(control, abs=1e-4)


def test_an_objectives_annotations_need_not_be_imported():
    def penalty(batch: OnlyForATypeChecker):  # noqa: F821
        return entropy(batch)

    assert gap(adapt(penalty)) == gap(adapt(entropy))


def test_dann_with_no_weight_is_the_control():
    torch.testing.assert_close(flatten(adapt(None, weight=0)), flatten(adapt(no_penalty)))
    assert not torch.allclose(flatten(adapt(None)), flatten(adapt(no_penalty)))


def test_entropy_is_the_targets():
    sure, unsure = torch.tensor([[99.0, 0, 0]]), torch.zeros(1, 3)
    batch = AdaptationBatch(sure, sure, sure, torch.cat([sure, unsure]), torch.zeros(1), 0.1)
    assert entropy(batch, 2) == pytest.approx(math.tanh(0.5) * math.log(3))


@pytest.mark.parametrize(
    ("objective", "options", "message"),
    [
        (entropy, {"wieght": 1}, r"entropy\(batch, wieght=1\).*unexpected keyword"),
        (CDAN, {"depth": 2}, r"CDAN\(features, classes, depth=2\)"),
        (lambda batch, weight: 0, {}, "missing a required argument: 'weight'"),
        (lambda batch: batch.target_logits.sum(1), {}, r"one number.*the shape \(32,\)"),
        (lambda source, target: None, {}, "It returned None"),
        (3, {}, "give a function or a class"),
    ],
)
def test_a_wrong_objective_is_told_why(objective, options, message):
    with pytest.raises(InputError, match=message):
        adapt(objective, **options)
