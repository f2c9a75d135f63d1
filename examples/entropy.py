"""An objective that takes the batch. Name it in the config, with the weights to try:

dann: {objectives: [{function: examples/entropy.py:entropy, options: {weight: [0.1, 1]}}]}
"""

from torch import Tensor

from shiftbound import AdaptationBatch


def entropy(batch: AdaptationBatch, weight: float = 0.1) -> Tensor:
    """Entropy minimisation (Grandvalet and Bengio 2004): be confident on the target."""
    log_probabilities = batch.target_logits.log_softmax(1)
    return weight * batch.ramp * -(log_probabilities.exp() * log_probabilities).sum(1).mean()
