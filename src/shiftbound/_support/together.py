"""Runs ordinary functions side by side, so that work of one kind is done for all of them at once.

A function that reaches such work calls `in_company`, and pauses there. When all have paused, the
requests of each kind are answered in one call. No threads are involved, so the order is fixed.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

from greenlet import getcurrent, greenlet


class _Call(greenlet):
    pass


def in_company[Request, Answer](
    answer_all: Callable[[Sequence[Request]], Sequence[Answer]], request: Request, kind: Hashable
) -> Answer:
    """The answer to one request, which must not depend on the others of its `kind`.

    Torch's modes belong to the thread, so never call this inside `no_grad`, autocast or `seeded`.
    """
    call = getcurrent()
    if not isinstance(call, _Call):
        return answer_all([request])[0]
    assert call.parent is not None
    answer: Answer = call.parent.switch((answer_all, kind), request)
    return answer


def run_together[Name, Answer](
    functions: Mapping[Name, Callable[[], Answer]],
) -> Iterator[tuple[Name, Answer]]:
    """Each function's result, as soon as it has one."""
    calls = {name: _Call(function) for name, function in functions.items()}
    for call in calls.values():
        call.gr_context = copy_context()
    ready: dict[Name, Callable[[], Any]] = {name: call.switch for name, call in calls.items()}
    while ready:
        waiting: dict[Any, dict[Name, Any]] = defaultdict(dict)
        for name, resume in ready.items():
            outcome = resume()
            if calls[name].dead:
                yield name, outcome
            else:
                work, request = outcome
                waiting[work][name] = request
        ready = {
            name: partial(calls[name].switch, answer)
            for (answer_all, _), requests in waiting.items()
            for name, answer in zip(requests, answer_all([*requests.values()]), strict=True)
        }
