# Every stage inherits this rule. A job is a list of keyed tasks, and its output says they are stored.
rule data:
    input:
        earlier_jobs,
    output:
        touch("{cache}/jobs/{stage}/{name}.done"),
    log:
        "{cache}/logs/{stage}/{name}.log",
    benchmark:
        "{cache}/benchmarks/{stage}/{name}.tsv"
    wildcard_constraints:
        stage="data",
    priority: urgency
    conda:
        "../envs/shiftbound.yaml"
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: described(wildcards)["mem_mb"] * attempt,
        runtime=lambda wildcards, attempt: described(wildcards)["runtime"] * attempt,
        gpu=lambda wildcards: described(wildcards)["gpu"],
        slurm_account=lambda wildcards: described(wildcards)["account"],
        slurm_partition=lambda wildcards: described(wildcards)["partition"],
    params:
        source=lambda wildcards: SOURCE,
    message:
        "Reading domains: {wildcards.name}"
    script:
        "../scripts/run_job.py"
