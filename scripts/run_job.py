"""Run one job of any stage. Its description lies beside the marker that is its output."""

import json
import sys
from pathlib import Path

description = Path(snakemake.output.stored).with_suffix(".json")
# A conda environment brings the libraries; shiftbound itself is the copy that planned the job.
sys.path.append(json.loads(description.read_bytes())["source"])

from shiftbound.pipeline.execution.fork_server import run

run(str(description), snakemake.log[0])
