"""How long a run's matrix products would take at this machine's best rate."""

import time
from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

_IN_PLACE = {torch.ops.aten.addmm_: torch.ops.aten.addmm}


class ProductCounter(TorchDispatchMode):
    """Counts the operations of products and convolutions, by precision."""

    def __init__(self) -> None:
        super().__init__()
        self.operations: Counter[torch.dtype] = Counter()

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        packet = _IN_PLACE.get(function.overloadpacket, function.overloadpacket)
        if packet not in flop_registry:
            with self:  # in inference mode, a layer arrives whole
                if (parts := function.decompose(*args, **kwargs or {})) is not NotImplemented:
                    return parts
        result = function(*args, **kwargs or {})
        if count := flop_registry.get(packet):
            self.operations[args[0].dtype] += count(*args, **kwargs or {}, out_val=result)
        return result

    def least_seconds(self) -> float:
        return sum(count / product_rate(dtype) for dtype, count in self.operations.items())


def product_rate(dtype: torch.dtype, size: int = 1024) -> float:
    """Operations per second, as the best of ten products."""
    matrix, times = torch.ones(size, size, dtype=dtype), []
    for _ in range(10):
        start = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)
