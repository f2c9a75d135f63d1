"""Rows of any kind as batches for a torch module, in a known order."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
import torch
from scipy import sparse
from torch.utils import data

from shiftbound._support.errors import InputError
from shiftbound.evaluation.arrays import as_array, as_frame, row_count

LABEL_KEYS = ("label", "labels", "target", "targets", "y")
_MOST_ROWS, _MOST_CELLS = 512, 4_000_000


def batches(rows: Any, name: str) -> Iterator[Any]:
    """Each is a tensor, a sequence of tensors or a mapping to tensors."""
    if isinstance(rows, data.DataLoader | data.Dataset):
        yield from _in_order(rows, name)
        return
    count = row_count(rows, name)
    if isinstance(rows, Mapping):
        for start in range(0, count, 32):
            yield {key: _tensor(value[start : start + 32], name) for key, value in rows.items()}
        return
    if isinstance(rows, list | tuple) and isinstance(rows[0], Mapping):
        yield from _in_order(rows, name)
        return
    frame = as_frame(rows)
    rows = frame.iloc if frame is not None else rows.tocsr() if sparse.issparse(rows) else rows
    size = int(np.clip(_MOST_CELLS // max(_tensor(rows[:1], name).numel(), 1), 1, _MOST_ROWS))
    for start in range(0, count, size):
        yield _tensor(rows[start : start + size], name)


def gathered(rows: Any, name: str, what: Literal["inputs", "labels"]) -> Any:
    """All of a loader's inputs, or all of its labels, as one array."""
    parts, want_inputs = [], what == "inputs"
    for batch in batches(rows, name):
        if isinstance(batch, Mapping):
            keys = [key for key in batch if (key in LABEL_KEYS) != want_inputs]
            part = batch[keys[0]] if keys else None
        elif isinstance(batch, list | tuple):
            part = batch[0] if want_inputs else batch[-1] if len(batch) > 1 else None
        else:
            part = batch if want_inputs else None
        if part is None:
            raise InputError(f"The batches of {name} have no labels. Give y_source.")
        parts.append(as_array(part))
    return np.concatenate(parts)


def _in_order(rows: Any, name: str) -> Any:
    """A loader that neither shuffles nor drops rows, and draws from no global random state."""
    if not isinstance(rows, data.DataLoader):
        return data.DataLoader(rows, batch_size=64, generator=torch.Generator())
    if isinstance(rows.dataset, data.IterableDataset):
        return rows
    sampler: Any = getattr(rows.batch_sampler, "sampler", None)
    if isinstance(sampler, data.SubsetRandomSampler):
        sampler = sampler.indices
    elif isinstance(sampler, data.RandomSampler | data.WeightedRandomSampler):
        sampler = data.SequentialSampler(rows.dataset)  # type: ignore[arg-type]
    if not isinstance(sampler, data.SequentialSampler | list | tuple | range | np.ndarray):
        raise InputError(
            f"{name} has a sampler whose order of rows is unknown, so they cannot be matched to "
            "labels or risks. Give its dataset, or a DataLoader with the default sampler."
        )
    return data.DataLoader(
        rows.dataset,
        batch_size=rows.batch_size or 64,
        sampler=sampler,
        num_workers=rows.num_workers,
        collate_fn=rows.collate_fn,
        worker_init_fn=rows.worker_init_fn,
        generator=torch.Generator(),
    )


def _tensor(values: Any, name: str) -> torch.Tensor:
    if isinstance(values, torch.Tensor):
        return values.to_dense()
    array = as_array(values)
    if array.dtype.kind not in "biuf":
        try:
            array = array.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"A torch module needs numbers, and {name} has other values ({error}). Encode "
                "them as for training; for text or pictures, give a transformers.pipeline."
            ) from error
    return torch.from_numpy(array.copy(order="C"))
