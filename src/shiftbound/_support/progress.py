"""Lets a caller follow the fits that run inside it, however deep."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int, float], None]
"""Takes the epoch from 1, the most that the fit may run, and the epoch's mean loss."""
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report_epoch(epoch: int, epochs: int, loss: float) -> None:
    if listener := _listener.get():
        listener(epoch, epochs, loss)


@contextmanager
def following(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
