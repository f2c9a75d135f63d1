"""A stack trains a user's module as torch itself would."""

import copy

import pytest
import torch
from synthetic import blobs, float32
from torch import nn

from shiftbound import InputError, Stack, train_classifier, train_posterior

SAMPLE = blobs(8)
SCHEDULE = float32(epochs=3, batch_size=8, momentum=0, decay_after=1, stop_error=0)


def plain():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(6, 6), nn.ReLU(), nn.Linear(6, 6), nn.Tanh(), nn.Linear(6, 3))


def frozen(net):
    net[0].requires_grad_(False)


def tied(net):
    net[2].weight = net[0].weight


def shared(net):
    net[2] = net[0]


def hooked(net):
    net[0].register_forward_hook(lambda _, __, output: 2 * output)
    net[1].register_forward_pre_hook(lambda _, inputs: inputs[0] + 1)


def hooked_whole(net):
    net.register_forward_hook(lambda _, __, output: -output)


def parametrised(net):
    nn.utils.parametrizations.weight_norm(net[0])


@pytest.mark.parametrize("change", [frozen, tied, shared, hooked, hooked_whole, parametrised])
@pytest.mark.parametrize("members", [1, 2])
def test_the_weights_are_those_of_plain_sgd(change, members):
    change(net := plain())
    trained = train_classifier(Stack.of(*[net] * members), SAMPLE, SCHEDULE).network(members - 1)
    optimiser = torch.optim.SGD(net.parameters(), SCHEDULE.learning_rate)
    before = copy.deepcopy(net.state_dict())
    for _ in range(SCHEDULE.epochs):
        optimiser.zero_grad()
        nn.functional.cross_entropy(net(SAMPLE.inputs), SAMPLE.labels).backward()
        optimiser.step()
    torch.testing.assert_close(trained.state_dict(), net.state_dict())
    assert not torch.allclose(before["4.weight"], net[4].weight)


def test_frozen_layers_stay_frozen_everywhere():
    net = nn.Sequential(nn.Linear(6, 6), nn.BatchNorm1d(6), nn.Linear(6, 3))
    net[:2].requires_grad_(False)
    start = Stack.of(net)
    draws = train_posterior(start, SAMPLE, schedule=SCHEDULE).draws(range(2), 0)
    for stack in (train_classifier(start, SAMPLE, SCHEDULE), draws, start.reinitialised(2, 0)):
        torch.testing.assert_close(stack.network()[:2].state_dict(), net[:2].state_dict())
        assert not torch.equal(stack.network()[2].weight, net[2].weight)
    with pytest.raises(InputError, match="none to train"):
        train_classifier(Stack.of(net.requires_grad_(False)), SAMPLE, SCHEDULE)


def test_reinitialised_keeps_nothing_of_bare_parameters():
    class Bare(nn.Linear):
        def __init__(self, value):
            super().__init__(6, 6)
            self.matrix, self.scale = (nn.Parameter(torch.full(s, value)) for s in ((3, 6), (3,)))

    first, second = (Stack.of(Bare(value)).reinitialised(2, 0).state for value in (5.0, 9.0))
    torch.testing.assert_close(first, second)
    assert not any(torch.equal(*values) for values in first.values())
