"""Load a transformers encoder with no weight that its checkpoint lacks."""

from pathlib import Path
from typing import Any

import torch

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed


def load_pretrained(folder: Path) -> Any:
    """transformers fills a missing weight at random, anew at each load.

    A classifier's checkpoint often has no pooler, which is then removed. Any other gap is refused.
    """
    from transformers import AutoModel, logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would report the classifier that is left unused
    try:
        with torch.random.fork_rng([]):
            model, loading = AutoModel.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
            )
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"weights: transformers cannot load {folder}: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
    missing = {name for name in loading["missing_keys"] if "num_batches_tracked" not in name}
    if others := sorted(name for name in missing if not name.startswith("pooler.")):
        raise InputError(
            f"weights: {folder} lacks {listed(others, 3)}, which would be random. "
            "Give a whole checkpoint of the encoder."
        )
    if missing:
        model.pooler = None
    return model
