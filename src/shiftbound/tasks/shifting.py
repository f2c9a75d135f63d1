"""Synthetic targets."""

from shiftbound.data.shifts import shifted
from shiftbound.study.result import Result
from shiftbound.tasks.reading import pack_domain, unpack_domain


def shift_domain(domain: Result, shift: str, seed: int) -> Result:
    return pack_domain(shifted(unpack_domain(domain), shift, seed))
