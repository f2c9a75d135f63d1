"""Time one pair through the library against the baseline, on one core or on a GPU.

Neither side gets a job's tuning of the allocator or of torch. Each trains the source model, both
divergences' critics and the adaptability's minimiser. No fit stops early. Only our side trains
a pair of critics again if it stalls.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import baseline
import torch

import shiftbound as sb
from shiftbound.networks.dense import linear, mlp

CASES = [(linear, 500, 2048, 150), (linear, 5000, 512, 30), (mlp, 500, 2048, 150)]
"""The architecture, the rows a side, the features and the epochs."""
CLASSES = 7


def ours(start: sb.Stack, source: sb.Labelled, target: sb.Labelled, schedule: sb.Schedule) -> None:
    model, sides = sb.train_classifier(start, source, schedule), (source, target)
    unlabelled = [side.unlabelled() for side in sides]
    sb.dependent_divergence(model, *unlabelled, schedule)
    sb.independent_divergence(model, *unlabelled, schedule)
    sb.adaptability(model, *sides, schedule)


def theirs(build: baseline.Build, source: sb.Labelled, target: sb.Labelled, epochs: int) -> None:
    model, schedule = build(), {"epochs": epochs, "stop_error": 0}
    sides = [(side.inputs, side.labels) for side in (source, target)]
    baseline.train(model, *sides[0], **schedule)
    baseline.dependent_divergence(model, build, source.inputs, target.inputs, **schedule)
    baseline.independent_divergence(build, source.inputs, target.inputs, **schedule)
    baseline.adaptability(build, *sides, **schedule)


def sample(rows: int, width: int, offset: float, device: str) -> sb.Labelled:
    inputs = torch.randn(rows, width, device=device)
    return sb.Labelled(inputs + offset, inputs[:, :CLASSES].argmax(1))


def plain_network(name: str, width: int, device: str) -> torch.nn.Module:
    return getattr(baseline, name)((width,), CLASSES).to(device)


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="auto")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print("| Model | Rows a side | Features | Epochs | Baseline (s) | Ours (s) | Ratio |")
    for architecture, rows, width, epochs in CASES:
        sides = [sample(rows, width, offset, options.device) for offset in (0, 0.1)]
        on_host = [sb.Labelled(side.inputs.cpu(), side.labels.cpu()) for side in sides]
        build = partial(plain_network, architecture.__name__, width, options.device)
        start = sb.Stack.of(architecture((width,), CLASSES)).to(options.device)
        for length in (1, epochs):  # the first pass warms both sides up
            schedule = sb.Schedule(epochs=length, stop_error=0, precision=options.precision)
            plain = seconds(theirs, build, *on_host, length)
            quick = seconds(ours, start, *sides, schedule)
        case = f"{architecture.__name__} | {rows} | {width} | {epochs}"
        print(f"| {case} | {plain:.1f} | {quick:.2f} | {plain / quick:.1f} |", flush=True)


if __name__ == "__main__":
    main()
