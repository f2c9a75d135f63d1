"""Pieces of messages."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 8) -> str:
    """`a, b, c and 5 more`."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def quoted(items: Iterable[object], most: int = 8) -> str:
    return listed((f"'{item}'" for item in items), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
