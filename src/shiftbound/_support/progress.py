"""Lets a caller follow the fits and the encoding that run inside it, however deep."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    def after_epoch(self, epoch: int, epochs: int, loss: float) -> None:
        """`epoch` counts from 1, and `epochs` is the most that the fit may run."""

    def after_rows(self, count: int, total: int) -> None:
        """`count` more of the `total` rows have been encoded."""


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report_epoch(epoch: int, epochs: int, loss: float) -> None:
    if listener := _listener.get():
        listener.after_epoch(epoch, epochs, loss)


def report_rows(count: int, total: int) -> None:
    if listener := _listener.get():
        listener.after_rows(count, total)


@contextmanager
def following(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
