"""An objective with parameters of its own. Name it in the config:

dann: {objectives: [{function: examples/cdan.py:CDAN, options: {weight: 1, width: 64}}]}
"""

import torch
from torch import Tensor, nn

from shiftbound import AdaptationBatch


class CDAN(nn.Module):
    """CDAN (Long et al. 2018): a discriminator of domains, on encodings times predictions."""

    def __init__(self, features: int, classes: int, weight: float = 1.0, width: int = 64) -> None:
        super().__init__()
        self.weight = weight
        self.discriminator = nn.Sequential(
            nn.Linear(features * classes, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, batch: AdaptationBatch) -> Tensor:
        encodings = torch.cat([batch.source_encodings, batch.target_encodings])
        predictions = torch.cat([batch.source_logits, batch.target_logits]).softmax(1).detach()
        products = (predictions[:, :, None] * encodings[:, None, :]).flatten(1)
        scores = self.discriminator(batch.reverse_gradient(products, self.weight))
        on_source, on_target = scores.chunk(2)
        return nn.functional.softplus(torch.cat([on_source, -on_target])).mean()
