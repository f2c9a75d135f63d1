"""Where the running job computes. It is no argument of a task, so that it enters no key."""

from contextvars import ContextVar

DEVICE = ContextVar("device", default="cpu")
