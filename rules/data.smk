rule data:
    """Read each domain, drop its duplicates and shuffle it."""
    input:
        readings=earlier_jobs("data"),
    output:
        stored=touch("{cache}/jobs/data/{job}.done"),
    log:
        "{cache}/logs/data/{job}.log",
    benchmark:
        "{cache}/benchmarks/data/{job}.tsv"
    priority: urgency("data")
    conda:
        "../envs/shiftbound.yaml"
    threads: 1
    resources:
        mem_mb=memory("data"),
        runtime=minutes("data"),
        gpu=0,
        slurm_account=from_cluster("data", "account"),
        slurm_partition=from_cluster("data", "partition"),
    message:
        "Reading domains: {wildcards.job}"
    script:
        "../scripts/run_job.py"
