"""The family under which tables and claims pool a dataset's rows."""

from shiftbound.settings.study import Dataset, Study
from shiftbound.settings.validation import benchmark_of

UNSCALED = ", unscaled"


def family_of(dataset: Dataset, study: Study) -> str:
    """Unscaled inputs that run beside scaled ones are a family apart, so nothing pools the two."""
    family = benchmark_of(dataset).family
    scaled = {benchmark_of(other).family for other in study.datasets.values() if other.scale}
    return family + UNSCALED if not dataset.scale and family in scaled else family
