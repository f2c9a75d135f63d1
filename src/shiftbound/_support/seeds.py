"""Independent random streams, named by what they are for."""

import hashlib
import json


def derive_seed(*purpose: str | float | None) -> int:
    """A seed that depends on its arguments alone, on any platform and Python version."""
    return int.from_bytes(hashlib.sha256(json.dumps(purpose).encode()).digest()[:7])
