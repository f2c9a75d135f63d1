import gc
import sys
from pathlib import Path

import shiftbound
from shiftbound._support.errors import InputError
from shiftbound.study.jobs import read_job
from shiftbound.workflow import prepare

SOURCE = str(Path(shiftbound.__file__).parents[1])
locks, summaries = [], []


def or_exit(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        logger.error(str(error))
        sys.exit(1)


def show(summary):
    """At the very end if possible. Without the profile, `publish` runs in a process of its own."""
    if workflow.is_main_process:
        summaries.append(summary)
    else:
        print(summary)


def described(wildcards):
    if workflow.remote_exec:
        return read_job(wildcards.cache, wildcards.stage, wildcards.name)
    return study.needs[f"{wildcards.stage}/{wildcards.name}"]


def urgency(wildcards):
    return 0 if workflow.remote_exec else study.priorities[f"{wildcards.stage}/{wildcards.name}"]


def earlier_jobs(wildcards):
    return [ancient(f"{wildcards.cache}/{marker}") for marker in described(wildcards)["after"]]


def last_job(wildcards):
    return ancient(str(study.last_marker))


# A job on a cluster node reads its own description, so the config may change while it waits.
if not workflow.remote_exec:
    gc.disable()  # a large plan is millions of objects, none of them garbage
    study = or_exit(prepare, config)
    gc.freeze()
    gc.enable()
    if workflow.is_main_process:
        logger.info(study.explanation)


wildcard_constraints:
    cache=".+",
    name="[^/]+",
