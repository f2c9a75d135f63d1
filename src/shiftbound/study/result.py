"""What a task returns."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray


class Result:
    """Arrays, and values that JSON can hold."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]] | None = None, **values: Any) -> None:
        self.arrays = {} if arrays is None else arrays
        self.values = values
