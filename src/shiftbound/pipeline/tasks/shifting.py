"""Synthetic targets."""

from shiftbound.data.shifts import shifted
from shiftbound.pipeline.artifacts import RawDomain
from shiftbound.pipeline.tasks.reading import pack_domain, unpack_domain


def shift_domain(domain: RawDomain, shift: str, seed: int) -> RawDomain:
    return pack_domain(f"{domain.name}_{shift}", shifted(unpack_domain(domain), shift, seed))
