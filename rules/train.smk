rule train:
    """Train and score the source models, and the models that measure adaptability."""
    input:
        features=earlier_jobs("train"),
    output:
        stored=touch("{cache}/jobs/train/{job}.done"),
    log:
        "{cache}/logs/train/{job}.log",
    benchmark:
        "{cache}/benchmarks/train/{job}.tsv"
    priority: urgency("train")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("train"),
        runtime=minutes("train"),
        gpu=gpus("train"),
        slurm_account=from_cluster("train", "account"),
        slurm_partition=from_cluster("train", "partition"),
    message:
        "Training: {wildcards.job}"
    script:
        "../scripts/run_job.py"
