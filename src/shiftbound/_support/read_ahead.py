"""Prepare the next few batches on other cores while this one is used."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

THREADS = 8


def mapped_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`, but with a few results made ahead."""
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(function, items, buffersize=THREADS)
