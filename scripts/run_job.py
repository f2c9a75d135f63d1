from shiftbound.workflow import run_job

job = snakemake.wildcards
run_job(job.cache, job.stage, job.name, snakemake.log[0])
