"""Time a small piece of work with and without each trick. It fails if one does not pay."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from torch import nn
from torch.nn import functional as F

import shiftbound as sb
from shiftbound._support.hardware import resolve_precision
from shiftbound._support.together import run_together
from shiftbound.commands.run import SNAKEMAKE
from shiftbound.measures import fresh_draws
from shiftbound.measures.risk import predict_draws, predict_draws_on_each
from shiftbound.networks import channels_last, convolution, products, row_space, stack
from shiftbound.networks.cnn import RowBlocks, cnn
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.gaussian import Posterior
from shiftbound.training import supervised

Work = Callable[[], object]
Comparison = tuple[str, Work, Work]
"""What is timed, then that work with the trick and without it."""


def training(
    architecture: Callable[..., nn.Module], rows: int, shape: tuple[int, ...], **schedule: object
) -> Work:
    sample = sb.Labelled(torch.randn(rows, *shape), torch.randint(7, (rows,)))
    start = sb.Stack.of(architecture(shape, 7))
    return partial(sb.train_classifier, start, sample, sb.Schedule(stop_error=0, **schedule))


def switched_off(label: str, work: Work, switch: AbstractContextManager[object]) -> Comparison:
    def without() -> None:
        with switch:
            work()

    return label, work, without


def apart(shape: tuple[int, ...], classes: int) -> nn.Module:
    network = cnn(shape, classes)
    network.predictor.insert(1, nn.Identity())
    return network


def small_study(*options: str) -> None:
    pairs = [["sklearn", "sklearn_noisy"], ["sklearn", "sklearn_rotated"]]
    datasets = {"digits": {"benchmark": "packaged_digits", "pairs": pairs}}
    with tempfile.TemporaryDirectory() as folder:
        config = {"models": ["linear"], "gibbs": {"draws": 10}, "datasets": datasets}
        config |= {"training": {"epochs": 20}}
        Path(folder, "study.json").write_text(json.dumps(config))
        command = [*SNAKEMAKE, "--cores", "2", "--configfile", "study.json", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def comparisons() -> dict[str, Comparison]:
    dense = training(mlp, 500, (2048,), epochs=20)
    narrow = training(mlp, 1000, (64,), epochs=20)
    digits = training(cnn, 250, (1, 28, 28), epochs=2)
    linears = [training(linear, 500, (2048,), epochs=100) for _ in range(12)]
    rows = torch.randn(1000, 4096)
    network = sb.Stack.of(mlp((2048,), 7))
    posterior = Posterior(network, torch.full((network.parameters_per_member,), 0.01), 0.0)
    samples = [*torch.randn(4, 250, 2048)]
    found = {
        "Row space": switched_off("An MLP", dense, patch.object(row_space, "_MAX_ROWS", 0)),
        "Small linear fits without autograd's layers": switched_off(
            "A linear model", linears[0], patch.object(supervised, "is_small_linear", lambda *_: 0)
        ),
        "Stacks across pairs and seeds": (
            "12 linear models",
            lambda: [*run_together(dict(enumerate(linears)))],
            lambda: [fit() for fit in linears],
        ),
        "Half a Gram matrix": ("1,000 rows", partial(products.gram, rows), lambda: rows @ rows.T),
        "A sparse Gram matrix": switched_off(
            "1,000 rows, 2% nonzero",
            partial(products.gram, F.hardshrink(rows, 2.33)),
            patch.object(products, "_SPARSE_SHARE", 0),
        ),
        "Dropout from single bits": switched_off(
            "An MLP on 64 features",
            narrow,
            patch.object(stack, "_dropout", lambda values, rate, _: F.dropout(values, rate)),
        ),
        "Adjacent linear layers as one": (
            "The CNN",
            digits,
            training(apart, 250, (1, 28, 28), epochs=2),
        ),
        "Blocks of rows that fit the cache": switched_off(
            "The CNN", digits, patch.object(RowBlocks, "forward", nn.Sequential.forward)
        ),
        "Channels last": switched_off(
            "The CNN",
            digits,
            patch.object(channels_last, "_channels_last", torch.Tensor.contiguous),
        ),
        "One set of draws for all samples": (
            "10 MLPs on 4 samples",
            partial(predict_draws_on_each, posterior, samples, 10, 0),
            lambda: [predict_draws(posterior, sample, 10) for sample in samples],
        ),
        "Drawing outputs in place of weights": switched_off(
            "An MLP for each of 250 rows",
            partial(fresh_draws.predict_with_fresh_draws, posterior, samples[0]),
            patch.object(fresh_draws, "_first_of_the_dense_end", lambda net: len(net.layers)),
        ),
        "The fork server": ("A small study", small_study, partial(small_study, "--no-hooks")),
    }
    if resolve_precision("auto", "cpu") == "bfloat16":
        in_float32 = training(mlp, 500, (2048,), epochs=20, precision="float32")
        found["bfloat16"] = "An MLP", dense, in_float32
    elif torch.backends.cpu.get_cpu_capability() == "AVX2":
        switch = patch.object(convolution, "_winograd_pays", lambda _: False)
        found["Winograd's convolution"] = switched_off("The CNN", digits, switch)
    return found


def best_seconds(work: Work) -> float:
    """Of up to five runs, in about three seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print("| Trick | Work | With (s) | Without (s) | Gain |")
    useless = []
    for trick, (label, *works) in comparisons().items():
        quick, slow = map(best_seconds, works)
        print(f"| {trick} | {label} | {quick:.2f} | {slow:.2f} | {slow / quick:.1f} |", flush=True)
        if slow < 1.05 * quick:
            useless.append(trick)
    if useless:
        sys.exit(f"These do not pay here: {', '.join(useless)}.")


if __name__ == "__main__":
    main()
