import sys

# A conda environment brings the libraries; shiftbound itself is the copy that planned the job.
sys.path.append(snakemake.params.source)

from shiftbound.job import run_job

job = snakemake.wildcards
run_job(job.cache, job.stage, job.name, snakemake.log[0])
