import sys

from shiftbound.errors import InputError
from shiftbound.study.jobs import read_job
from shiftbound.workflow import prepare

# A job on a cluster node reads its own description, so the config may change while it waits.
if not workflow.remote_exec:
    try:
        study = prepare(config)
    except InputError as error:
        logger.error(str(error))
        sys.exit(1)


wildcard_constraints:
    cache=".+",
    name="[^/]+",


def described(wildcards):
    return read_job(wildcards.cache, wildcards.stage, wildcards.name)


def earlier_jobs(wildcards):
    return [ancient(f"{wildcards.cache}/{marker}") for marker in described(wildcards)["after"]]
