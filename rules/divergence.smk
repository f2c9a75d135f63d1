rule divergence:
    """Train the critics that measure how far the target is from the source."""
    input:
        models=earlier_jobs("divergence"),
    output:
        stored=touch("{cache}/jobs/divergence/{job}.done"),
    log:
        "{cache}/logs/divergence/{job}.log",
    benchmark:
        "{cache}/benchmarks/divergence/{job}.tsv"
    priority: urgency("divergence")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("divergence"),
        runtime=minutes("divergence"),
        gpu=gpus("divergence"),
        slurm_account=from_cluster("divergence", "account"),
        slurm_partition=from_cluster("divergence", "partition"),
    message:
        "Training critics: {wildcards.job}"
    script:
        "../scripts/run_job.py"
