import copy

import baseline
import pytest
import torch
from synthetic import blobs, float32, stack_of
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from shiftbound._support.errors import Diverged
from shiftbound.measures.divergence import independent_divergence
from shiftbound.measures.risk import risk
from shiftbound.networks.cnn import cnn
from shiftbound.networks.convolution import Conv3x3, by_winograd
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.products import gram
from shiftbound.networks.randomness import half_dropout_mask, seeded
from shiftbound.networks.row_space import RowSpaceStack, bind
from shiftbound.networks.softplus import softplus_and_slope
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import cut_into_batches, epoch_orders
from shiftbound.training.engine import learning_rate
from shiftbound.training.gibbs import train_posterior
from shiftbound.training.gibbs_dann import train_dann_posterior
from shiftbound.training.invariant import train_invariant, with_discriminator
from shiftbound.training.losses import disagreement_margin, margin_loss
from shiftbound.training.optimisers import Optimiser
from shiftbound.training.supervised import RowLoss, label_loss, minimise, train_classifier


def plain_copy(network, plain):
    for theirs, ours in zip(plain.parameters(), network.parameters(), strict=True):
        theirs.data = ours.data.clone()
    return plain


def batch_order(sizes, batch_size, seed):
    for order in epoch_orders(sizes, seed):
        yield cut_into_batches([order], [1], batch_size, torch.device("cpu"))


def same_batches(rows, schedule, seed):
    order = batch_order([rows], schedule.batch_size, seed)
    return lambda: [batch[0].tolist() for batch in next(order)]


def assert_same_weights(ours, theirs, tolerance=2e-5):
    for left, right in zip(ours.parameters(), theirs.parameters(), strict=True):
        torch.testing.assert_close(left, right, atol=tolerance, rtol=0)


@pytest.mark.parametrize("epochs", [1, 2, 6])
@pytest.mark.parametrize(
    ("ours", "theirs", "shape", "options", "in_row_space"),
    [
        (linear, baseline.linear, (8,), {}, False),
        (linear, baseline.linear, (90,), {}, True),
        (mlp, baseline.mlp, (8,), {"dropout": 0.0}, False),
        (mlp, baseline.mlp, (90,), {"dropout": 0.0}, True),
        (cnn, baseline.cnn, (1, 28, 28), {}, False),
    ],
)
def test_each_member_follows_plain_pytorch(
    ours, theirs, shape, options, in_row_space, epochs, device
):
    sample = blobs(70, shape, spread=0.2, device=device)
    weights = baseline.equal_weights(20, 50).to(device)
    schedule = float32(epochs=epochs, batch_size=32, stop_error=0)
    start = stack_of(ours, shape, members=2, **options).to(device)
    assert (
        isinstance(bind(start, sample.inputs, schedule, torch.float32), RowSpaceStack)
        == in_row_space
    )
    trained = minimise([start], label_loss(sample.labels), sample.inputs, weights, schedule, 5)
    for member in range(2):
        plain = plain_copy(start.network(member), theirs(shape, 3, **options))
        batches = same_batches(70, schedule, 5)
        baseline.train(
            plain,
            sample.inputs,
            sample.labels,
            weights,
            epochs=epochs,
            stop_error=0,
            batches=batches,
        )
        # Rounding can tip a pooling or a ReLU the other way, which later steps then enlarge.
        assert_same_weights(trained.stacks[0].network(member), plain, 3e-4 if ours is cnn else 2e-5)
        with pytest.raises(AssertionError):
            assert_same_weights(start.network(member), plain, 1e-3)


@pytest.mark.parametrize("width", [10, 80])
def test_members_stop_where_they_would_alone(width, device):
    sample = blobs(60, (width,), spread=9 / width, device=device)
    noise = torch.randint(3, (60,), generator=torch.Generator().manual_seed(1)).to(device)
    labels = torch.stack([sample.labels, noise, (sample.inputs[:, 0] > 0).long()])
    schedule = float32(epochs=30, batch_size=16, stop_error=0.1)
    start = stack_of(linear, (width,), members=3).to(device)
    trained = minimise([start], label_loss(labels), sample.inputs, None, schedule, 0)
    assert len(set(trained.epochs)) > 1
    for member in range(3):
        plain = plain_copy(start.network(member), baseline.linear((width,), 3))
        batches = same_batches(60, schedule, 0)
        epochs = baseline.train(
            plain, sample.inputs, labels[member], epochs=30, stop_error=0.1, batches=batches
        )
        assert trained.epochs[member] == epochs
        assert_same_weights(trained.stacks[0].network(member), plain)


def test_a_pair_of_critics_follows_plain_pytorch():
    sample, schedule = blobs(50, (40,)), float32(epochs=4, batch_size=20, stop_error=0)
    disagree = torch.arange(50) >= 25
    starts = [stack_of(linear, (40,), seed=seed) for seed in (1, 2)]

    def row_loss(first, second, wanted):
        margin = disagreement_margin(first, second)
        return margin_loss(margin, wanted), margin > 0

    trained = minimise(starts, RowLoss(row_loss, [disagree]), sample.inputs, None, schedule, 0)
    pair = baseline.Pair(*(start.network() for start in starts))
    batches = same_batches(50, schedule, 0)
    baseline.train(
        pair,
        sample.inputs,
        disagree.long(),
        epochs=4,
        stop_error=0,
        loss=baseline.pair_loss,
        batches=batches,
    )
    assert_same_weights(trained.stacks[0].network(), pair.first)
    assert_same_weights(trained.stacks[1].network(), pair.second)


@pytest.mark.parametrize(
    ("changes", "optimiser"),
    [
        (
            {"optimiser": "adam", "weight_decay": 0.1},
            lambda p: torch.optim.AdamW(p, 1e-2, weight_decay=0.1),
        ),
        (
            {"momentum": 0.0, "weight_decay": 0.1},
            lambda p: torch.optim.SGD(p, 1e-2, weight_decay=0.1),
        ),
    ],
)
def test_any_module_trains_as_torch_would(changes, optimiser, device):
    with seeded(0):
        network = nn.Sequential(
            nn.Linear(6, 9, bias=False), nn.BatchNorm1d(9), nn.Tanh(), nn.Linear(9, 3)
        ).to(device)
    sample, plain = blobs(41, device=device), copy.deepcopy(network)
    schedule = float32(epochs=3, batch_size=20, decay_after=1, stop_error=0, **changes)
    trained = train_classifier(Stack.of(network, network), sample, schedule)
    stepper, order = optimiser(plain.parameters()), same_batches(41, schedule, 0)
    for rows in [rows for _ in range(3) for rows in order()]:
        stepper.zero_grad()
        nn.functional.cross_entropy(plain(sample.inputs[rows]), sample.labels[rows]).backward()
        stepper.step()
    torch.testing.assert_close(trained.evaluate(sample.inputs)[1], plain.eval()(sample.inputs))


@pytest.mark.parametrize(
    ("channels", "height", "width", "padding"),
    [(1, 9, 7, 0), (3, 6, 6, 1), (8, 26, 26, 0), (8, 4, 4, 1), (5, 7, 12, 1)],
)
@pytest.mark.parametrize("pool", [1, 2])
def test_fast_convolution_equals_torch(channels, height, width, padding, pool):
    with seeded(0):
        layer = Conv3x3(channels, 6, padding, pool)
        images = torch.randn(3, channels, height, width, requires_grad=True)
        ours = by_winograd(images, layer.weight, layer.bias, padding, pool)
        theirs = nn.MaxPool2d(pool)(nn.Conv2d.forward(layer, images))
        direction = torch.randn_like(theirs)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    gradients = [
        torch.autograd.grad(y, [images, *layer.parameters()], direction) for y in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("architecture", "shape"), [(mlp, (8,)), (mlp, (200,)), (cnn, (1, 12, 12))]
)
def test_bfloat16_learns_and_keeps_float32_weights(architecture, shape, device):
    sample, start = blobs(120, shape, device=device), stack_of(architecture, shape).to(device)
    schedule = Schedule(epochs=25, batch_size=40, precision="bfloat16")
    low = train_classifier(start, sample, schedule)
    high = train_classifier(start, sample, schedule.model_copy(update={"precision": "float32"}))
    assert risk(low, sample) < 0.1 < risk(start, sample)
    assert {value.dtype for value in low.state.values()} == {torch.float32}
    assert not torch.equal(low.evaluate(sample.inputs), high.evaluate(sample.inputs))


def test_a_fit_depends_on_its_seed_alone_and_changes_nothing_else():
    sample, start = blobs(50), stack_of(mlp)
    before, weights = torch.get_rng_state(), copy.deepcopy(start.state)
    first, again, other = (train_classifier(start, sample, float32(epochs=3), s) for s in (1, 1, 2))
    torch.testing.assert_close(first.state, again.state, atol=0, rtol=0)
    assert not torch.equal(first.evaluate(sample.inputs), other.evaluate(sample.inputs))
    torch.testing.assert_close(start.state, weights, atol=0, rtol=0)
    assert torch.equal(before, torch.get_rng_state())


def test_a_runaway_fit_raises():
    with pytest.raises(Diverged):
        train_classifier(stack_of(mlp), blobs(50), float32(learning_rate=1e6, stop_error=0))


def test_dropout_masks_are_fair_in_every_bit():
    with seeded(0):
        mask = half_dropout_mask(64 * 4000).view(-1, 64)
    assert set(mask.unique().tolist()) == {0.0, 2.0}
    assert (mask.mean(0) - 1).abs().max() < 0.07


def test_the_default_schedule_is_the_papers():
    rates = [learning_rate(Schedule(), epoch) for epoch in range(150)]
    assert rates == pytest.approx([1e-2] * 100 + [1e-3] * 50)


def test_an_epoch_covers_the_first_sample_once_and_cycles_the_second():
    first, second = map(torch.cat, zip(*next(batch_order([25, 10], 8, 0)), strict=True))
    assert sorted(first.tolist()) == list(range(25))
    assert set(second.bincount().tolist()) == {2, 3}


def test_bfloat16_in_row_space_ends_where_float32_does(device):
    """On repeated rows with clashing labels, the rows' weights grow without end."""
    sample = blobs(40, (200,), device=device)
    inputs = (sample.inputs / 4 + 1).repeat(2, 1)
    labels = torch.cat([sample.labels, (sample.labels + 1) % 3])
    start, found = stack_of(linear, (200,), members=50).to(device), []  # fewer stay in float32
    for precision in ("float32", "bfloat16"):
        schedule = Schedule(epochs=400, batch_size=80, precision=precision)
        (trained,) = minimise([start], label_loss(labels), inputs, None, schedule, 0).stacks
        found.append(trained.evaluate(inputs).softmax(2))
    assert 0 < (found[0] - found[1]).abs().mean() < 0.006


class HostReads(TorchDispatchMode):
    """Counts the operations that would make a GPU's host wait for a value."""

    count = 0

    def __torch_dispatch__(self, function, _, args=(), kwargs=None):
        name = function.overloadpacket.__name__
        masked = name.startswith("index") and any(
            getattr(index, "dtype", None) == torch.bool
            for index in (args[1] if isinstance(args[1], list) else ())
        )
        self.count += masked or name in ("_local_scalar_dense", "nonzero", "equal", "masked_select")
        return function(*args, **kwargs or {})


def train_invariant_model(start, rows, schedule):
    model = with_discriminator(start, rows.inputs, width=4, depth=1)
    train_invariant(model, rows, rows, rows.unlabelled(), 1.0, schedule)


@pytest.mark.parametrize(
    "train",
    [
        train_classifier,
        lambda start, rows, s: independent_divergence(start, *[rows.unlabelled()] * 2, s),
        lambda start, rows, s: train_posterior(start, rows, schedule=s),
        lambda start, rows, s: train_dann_posterior(start, rows, rows.unlabelled(), schedule=s),
        train_invariant_model,
    ],
)
def test_more_steps_in_an_epoch_read_no_more_values(train):
    sample, start, counts = blobs(40, (60,)), stack_of(mlp, (60,)), []
    for batch_size in (40, 40, 10):  # the first fills the caches
        with HostReads() as reads:
            train(start, sample, float32(epochs=2, batch_size=batch_size, stop_error=0))
        counts.append(reads.count)
    assert counts[1] == counts[2] > 0


@pytest.mark.parametrize("rows", [1, 256, 600])
@pytest.mark.parametrize("threshold", [0, 2.4, 9], ids=["dense", "sparse", "zero"])
def test_the_gram_matrix_from_its_upper_blocks_or_nonzero_entries(rows, threshold):
    inputs = nn.functional.hardshrink(blobs(rows, (70,), spread=0).inputs, threshold)
    torch.testing.assert_close(gram(inputs), inputs @ inputs.T, atol=1e-4, rtol=0)


def test_softplus_equals_torchs_far_into_the_tails():
    values = torch.linspace(-60, 60, 2001)
    expected = nn.functional.softplus(values.double()).float(), values.sigmoid()
    torch.testing.assert_close(softplus_and_slope(values), expected, atol=0, rtol=2e-6)


@pytest.mark.parametrize("name", ["sgd", "adam"])
def test_a_step_on_transposed_weights_is_the_same_and_copies_nothing(name):
    with seeded(0):
        start, gradient = torch.randn(2, 5, 3, 4).transpose(1, 2)
    plain, transposed = start.contiguous(), start.clone()
    Optimiser([plain], Schedule(optimiser=name)).step([plain], [gradient], 0.1)
    optimiser = Optimiser([transposed], Schedule(optimiser=name))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        optimiser.step([transposed], [gradient], 0.1)
    torch.testing.assert_close(transposed, plain)
    assert not torch.equal(plain, start)
    assert "aten::clone" not in {event.name for event in profile.events()}
