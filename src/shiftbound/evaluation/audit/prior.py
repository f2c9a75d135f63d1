"""The label-free estimate as a prior on the error, with tails heavy enough to be overruled."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, xlogy

from shiftbound.bounds.betting import Array

_DEGREES = 2  # of freedom of Student's t
_BOUND_IN_SCALES = 4  # measured: the bounds allow for the rare large miss
_LEAST_SCALE, _DEFAULT_SCALE = 0.02, 0.15


@dataclass(frozen=True)
class Prior:
    """A Student's t law of the angle `arcsin(sqrt(error))`, in which sampling noise is constant."""

    error: float
    scale: float

    @classmethod
    def of(cls, error: float, lower: float | None, upper: float | None) -> Prior:
        """The farther the label-free bounds lie from the estimate, the less it counts."""
        reach = [abs(_angle(end) - _angle(error)) for end in (lower, upper) if end is not None]
        scale = float(np.mean(reach)) / _BOUND_IN_SCALES if reach else _DEFAULT_SCALE
        return cls(error, max(scale, _LEAST_SCALE))

    def chance_below(self, levels: Array) -> Array:
        return np.asarray(stdtr(_DEGREES, (_angle(levels) - _angle(self.error)) / self.scale))

    def median_given(self, rate: float, labels: float) -> float:
        """The posterior median after seeing `rate` among so many uniformly drawn labels."""
        seen, reach = float(_angle(rate)), 5 / labels**0.5
        angles = np.linspace(max(seen - reach, 0), min(seen + reach, np.pi / 2), 401)
        errors = np.sin((angles[1:] + angles[:-1]) / 2) ** 2
        distance = (_angle(errors) - _angle(self.error)) / self.scale
        log_density = labels * (xlogy(rate, errors) + xlogy(1 - rate, 1 - errors))
        log_density -= (_DEGREES + 1) / 2 * np.log1p(distance**2 / _DEGREES)
        mass = np.r_[0, np.cumsum(np.exp(log_density - log_density.max()))]
        return float(np.sin(np.interp(mass[-1] / 2, mass, angles)) ** 2)


def _angle(rate: Array | float) -> Array:
    return np.asarray(np.arcsin(np.sqrt(rate)))
