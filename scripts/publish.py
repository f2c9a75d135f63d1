from pathlib import Path

from shiftbound.study.publish import publish
from shiftbound.study.store import Store

publish(Store(Path(snakemake.params.cache)), snakemake.params.report, Path(snakemake.params.folder))
