"""Prepare the next few batches on other cores while this one is used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

THREADS = 8
Item = TypeVar("Item")
Result = TypeVar("Result")


def mapped_ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. `Executor.map` would start on every item at once, and hold all the results."""
    with ThreadPoolExecutor(THREADS) as pool:
        started: deque[Future[Result]] = deque()
        for item in items:
            started.append(pool.submit(function, item))
            if len(started) > THREADS:
                yield started.popleft().result()
        yield from (future.result() for future in started)
