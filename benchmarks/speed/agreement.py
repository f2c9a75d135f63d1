"""Whether two sides of a case found the same."""

from collections import defaultdict
from typing import Any

import numpy as np

_SLACK, _STANDARD_ERRORS = 0.03, 3
_LEAST_COSINES = {0: 0.95, 0.01: 0.99}
"""By quantile. On a rare row, BERT's pooled output magnifies any rounding."""


def disagreements(ours: dict[Any, Any], theirs: dict[Any, Any]) -> list[str]:
    """Features must point the same way. For the other quantities, each pair has its own seeds,
    so the scatter of the differences is seed noise, and their mean must lie within it.
    """
    if ours.keys() != theirs.keys():
        return [f"only one side has {sorted(ours.keys() ^ theirs.keys())}"]
    problems, differences = [], defaultdict(list)
    for key, value in ours.items():
        if np.ndim(value):
            lengths = np.linalg.norm(value, axis=1) * np.linalg.norm(theirs[key], axis=1)
            cosines = np.quantile(np.sum(value * theirs[key], 1) / lengths, [*_LEAST_COSINES])
            if not all(cosines >= [*_LEAST_COSINES.values()]):
                problems.append(f"{key[0]}: the features' cosines fall to {cosines}")
        else:
            differences[key[-1]].append(value - theirs[key])
    for quantity, values in differences.items():
        allowed = _SLACK + _STANDARD_ERRORS * np.std(values, ddof=1) / np.sqrt(len(values))
        if not abs(mean := np.mean(values)) <= allowed:
            problems.append(f"{quantity} differs by {mean:+.3f}, beyond {allowed:.3f}")
    return problems
