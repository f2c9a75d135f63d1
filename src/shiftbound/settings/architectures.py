"""The table of architectures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ArchitectureEntry:
    function: str
    """Takes the shape of one input and the number of classes, and returns a `Network`."""
    first_width: int = 256
    other_flops: float = 1e6
    other_weights: float = 1e5
    """With `first_width`, the rough cost of training on one row, and size. Only to size jobs."""
    needs_pixels: bool = False
    has_encoder: bool = True
    stacks_on: tuple[str, ...] = ("cuda",)
    """The devices on which its fits gain from running side by side."""


ARCHITECTURES = {
    "linear": ArchitectureEntry(
        "shiftbound.networks.dense:linear", 16, 0, 0, has_encoder=False, stacks_on=("cpu", "cuda")
    ),
    "mlp": ArchitectureEntry("shiftbound.networks.dense:mlp"),
    "cnn": ArchitectureEntry(
        "shiftbound.networks.cnn:cnn", 0, 1.3e8, 1.2e6, needs_pixels=True, stacks_on=()
    ),
}


def architecture_entry(name: str) -> ArchitectureEntry:
    """The entry of a built-in name, or of a user's `my_file.py:name`."""
    return ARCHITECTURES.get(name) or ArchitectureEntry(name)
