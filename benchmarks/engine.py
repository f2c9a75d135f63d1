"""Time one fit of each architecture against the baseline, on one core or on a GPU."""

import argparse
import time
from collections.abc import Callable

import baseline
import torch

from shiftbound.networks.cnn import cnn
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.samples import Labelled
from shiftbound.training.supervised import train_classifier

CASES = [
    ("linear", linear, 1000, (2048,), 150),
    ("mlp", mlp, 500, (2048,), 150),
    ("mlp", mlp, 1000, (2048,), 150),
    ("mlp", mlp, 2000, (2048,), 150),
    ("mlp", mlp, 2000, (4096,), 50),
    ("mlp", mlp, 20_000, (2048,), 5),
    ("cnn", cnn, 1000, (1, 28, 28), 3),
]


def seconds(function: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="auto")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print("| model | rows | inputs | epochs | baseline (s) | shiftbound (s) | ratio |")
    for name, architecture, rows, shape, epochs in CASES:
        inputs, labels = torch.randn(rows, *shape), torch.randint(10, (rows,))
        sample = Labelled(inputs.to(options.device), labels.to(options.device))
        # The first pass warms both sides up. No fit stops early, so both do the same work.
        for length in (1, epochs):
            plain = getattr(baseline, name)(shape, 10).to(options.device)
            theirs = seconds(baseline.train, plain, inputs, labels, epochs=length, stop_error=0)
            start = Stack.of(architecture(shape, 10)).to(options.device)
            schedule = Schedule(epochs=length, stop_error=0, precision=options.precision)
            ours = seconds(train_classifier, start, sample, schedule)
        case = f"{name} | {rows} | {inputs[0].numel()} | {epochs}"
        print(f"| {case} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
