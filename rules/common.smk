# Plans the study, and holds the functions that the rules share.
#
# Results are stored under keys, many to a job, so a stage's rule has a marker as its output. What
# people read is the output of a rule in export.smk.

import atexit
import gc
import re
import sys
from contextlib import contextmanager
from copy import copy
from functools import cache, partial
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.io import sourcecache_entry

from shiftbound._support import read_ahead
from shiftbound._support.errors import InputError
from shiftbound._support.locations import WORKFLOW
from shiftbound.pipeline.cache.cleaning import lock
from shiftbound.pipeline.execution import fork_server
from shiftbound.pipeline.execution.display import Display
from shiftbound.pipeline.execution.specs import JobSpec, job_file
from shiftbound.pipeline.planning.config import read_config
from shiftbound.pipeline.publishing.export import export

ENVIRONMENT = str(WORKFLOW / "envs" / "shiftbound.yaml")
DRY_RUN = workflow.output_settings.dryrun
held, summaries, displays = [], [], []


def parallel_jobs():
    """How many may run at once: --jobs on a cluster, and --cores on one machine."""
    settings = workflow.resource_settings
    return min(filter(None, [settings.nodes, settings.cores]), default=1)


def plan(dry_run):
    from shiftbound.pipeline.workflow import prepare

    gc.disable()  # a large plan is millions of objects, none of them garbage
    prepared = prepare(config, dry_run, parallel_jobs())
    gc.freeze()
    gc.enable()
    return prepared


def begin():
    """Lock the study before anything of it is written, and plan it."""
    try:
        settings = read_config(config)
        if not DRY_RUN:
            held.append(lock(settings.results_dir / "cache", settings.study))
        prepared = plan(DRY_RUN)
        prepared.begin()
    except InputError as error:
        logger.error(str(error))
        sys.exit(1)
    for note in prepared.notes():
        logger.warning(note)
    # Snakemake has no hook for this option, and lets any unambiguous start of it stand for it.
    if not DRY_RUN and any(word.startswith("--delete-a") for word in sys.argv):
        atexit.register(lambda: print(prepared.finish_deleting(), file=sys.stderr))
    return prepared


# A job in a process of its own reads its description, so the config may change while it waits.
study = begin() if workflow.is_main_process else None


def planned_job(stage, wildcards):
    key = f"{stage}/{wildcards.job}"
    if key not in study.packer.jobs:  # it was named as a target
        study.jobs_for(study.tasks)
    return study.packer.jobs[key]


def earlier_jobs(stage):
    """Computing a missing result again is no reason to redo the stored ones that came from it.

    `ancient` cannot say so, as it has no effect on a file that does not exist yet.
    """

    def markers(wildcards):
        if not study:
            return []
        job, asked = planned_job(stage, wildcards), workflow.dag_settings
        may_run = not job.stored or asked.forceall or asked.forcerun or asked.forcetargets
        return [str(study.marker(earlier)) for earlier in job.after if may_run or earlier.stored]

    return markers


def request(stage, wildcards):
    if study:
        return planned_job(stage, wildcards).spec.resources
    description = job_file(Path(wildcards.cache), f"{stage}/{wildcards.job}", ".json")
    return JobSpec.read(description).resources


def memory(stage):
    return lambda wildcards, attempt: request(stage, wildcards).mem_mb * attempt


def minutes(stage):
    return lambda wildcards, attempt: request(stage, wildcards).runtime_of(attempt)


def decoding_threads(wildcards):
    """An encoder on a GPU has several cores decode its pictures."""
    return read_ahead.THREADS if request("features", wildcards).gpu else 1


def gpus(stage):
    return lambda wildcards: request(stage, wildcards).gpu


def from_cluster(stage, key):
    """The config's account or partition, or else the site profile's, which None would override."""

    def value(wildcards, input, attempt, threads, rulename):
        chosen = getattr(request(stage, wildcards), key)
        default = (workflow.resource_settings.default_resources or {}).get(f"slurm_{key}")
        if chosen or default is None:
            return chosen
        known = dict(input=input, attempt=attempt, threads=threads, rulename=rulename)
        return default.evaluate(wildcards, async_run=workflow.async_run, **known).value

    return value


@cache
def priorities(job_count):
    return study.packer.priorities()


def urgency(stage):
    return lambda w: priorities(len(study.packer.jobs))[f"{stage}/{w.job}"] if study else 0


def stamp(stem):
    """It is newer than the exported file only when that holds another result."""

    def file(wildcards):
        if not study:
            return []
        output = study.output(stem.format(**wildcards))
        return under_one_name(study.stamp(output), "its stamp")

    return file


def storing_jobs(stem):
    def markers(wildcards):
        jobs = study.jobs_for([study.output(stem.format(**wildcards)).task]) if study else []
        return [under_one_name(study.marker(job), "the job that stores it") for job in jobs]

    return markers


def under_one_name(path, name):
    """Snakemake records this input as `name`, so that a repacked job is no change of inputs."""
    return sourcecache_entry(str(path), name)


@contextmanager
def as_workflow_error():
    """On a thread, sys.exit would hang Snakemake."""
    try:
        yield
    except InputError as error:
        raise WorkflowError(str(error)) from None


def copy_out(wildcards, stem):
    with as_workflow_error():
        export(wildcards.folder, stem.format(**wildcards))


def literally(text):
    """As a pattern. Snakemake would take escaped brackets for a wildcard or a path variable."""
    return re.sub(
        r"[{}<>]", lambda found: f"x{ord(found[0]):02x}", re.sub(r"([^\w/])", r"\\\1", text)
    )


def keep_paths_literal():
    """In the name of a study or a dataset, `<word>` is text, and no path variable."""
    for each in workflow.rules:
        if Path(str(each.snakefile)).resolve().parent in (
            WORKFLOW.resolve(),
            WORKFLOW.resolve() / "rules",
        ):
            each.pathvars = copy(each.pathvars)
            each.pathvars.apply = lambda path: path


def names_of(kind, suffixes):
    """A pattern for the study's tables or figures, so that a user's own rule can add others."""
    if not study:
        return "[^/]+"
    outputs = [out for out in study.outputs.values() if out.suffixes == suffixes]
    names = [out.stem.removeprefix(kind) for out in outputs if out.stem.startswith(kind)]
    return "|".join(map(literally, names)) or "(?!)"


@cache
def explain():
    logger.info(study.explanation)


def every_job(wildcards):
    if not study:
        return []
    explain()
    study.jobs_for(study.tasks)
    return [str(study.marker(job)) for job in study.packer.jobs.values()]


def jobs_of(stage):
    def markers(wildcards):
        jobs = study.jobs_for(task for task in study.tasks if task.stage == stage)
        return [str(study.marker(job)) for job in jobs]

    return markers


def default_files(wildcards):
    return study.paths(study.default_outputs()) if study else []


def files_of(place, kind=None):
    """Of the outputs in a folder, or of one name; only those that a kind of task gives, if any."""

    def files(wildcards):
        outputs = [
            output
            for stem, output in study.outputs.items()
            if f"{stem}/".startswith(f"{place}/") and kind in (None, output.task.kind)
        ]
        study.jobs_for(output.task for output in outputs)  # together, so that they share jobs
        return study.paths(outputs)

    return files


def publish_study():
    """The summary is kept for the very end, if that is this process's to show."""
    with as_workflow_error():
        summary = (study or plan(dry_run=True)).publish()
    if displays:
        summaries.append(summary)
    else:
        print(summary)


def start_fork_server():
    """Only where the jobs would run on this machine and in this environment anyway."""
    is_local = workflow.local_exec and not workflow.deployment_settings.deployment_method
    if is_local and any(job.is_script for job in workflow.dag.needrun_jobs()):
        held.append(fork_server.start())


def show_progress():
    if Path(workflow.main_snakefile).resolve() != (WORKFLOW / "Snakefile").resolve():
        return  # a workflow that includes this one keeps its own messages
    by_marker = {str(study.marker(job)): job for job in study.packer.jobs.values()}
    jobs = {
        job.jobid: by_marker[output]
        for job in workflow.dag.needrun_jobs()
        for output in job.output
        if output in by_marker
    }
    displays.append(Display(jobs, study.store.root))
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler" and not workflow.output_settings.verbose:
            displays[0].start(handler)


def show_summary():
    for display in displays:
        display.stop()
        print(*summaries)


def show_what_is_left():
    for display in displays:
        display.stop()
    if names := study.left_behind():
        logger.warning(
            f"These files in {study.folder.path} are still those of an earlier run: "
            + ", ".join(names)
        )


wildcard_constraints:
    cache=literally(str(study.store.root)) if study else ".+",
    folder=literally(str(study.folder.path)) if study else ".+",
    job="[^/]+",
    dataset="[^/]+",
