"""What an audit learns from besides the row risks. It is worked out only when one begins."""

from dataclasses import dataclass

import numpy as np

from shiftbound.bounds.betting import Array
from shiftbound.evaluation.assessor import Target
from shiftbound.evaluation.audit.mistakes import FITTED_ROWS, projection
from shiftbound.evaluation.features import Encoder

_BLOCK_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Clues:
    """Of a target's rows. Memory grows with a block of them, and with the result."""

    target: Target
    encoder: Encoder | None

    def confidence(self) -> Array | None:
        outputs = self.target.outputs
        if outputs.scores is None:
            return None
        parts = (outputs.take(rows, len(outputs.classes)) for rows in self._blocks())
        return np.concatenate([part.of_decision(part.probabilities) for part in parts])

    def features(self) -> Array | None:
        encode, features, count = self.encoder, self.target.features, len(self.target)
        if encode is None or not encode.width:
            return None
        project = projection(encode(features, np.arange(0, count, 1 + count // FITTED_ROWS)))
        return np.concatenate([project(encode(features, rows)) for rows in self._blocks()])

    def _blocks(self) -> list[Array]:
        return np.array_split(np.arange(len(self.target)), 1 + len(self.target) // _BLOCK_ROWS)
