rule proxy:
    """Train DANN candidates and check models, and search for disagreement among them."""
    input:
        features=earlier_jobs("proxy"),
    output:
        stored=touch("{cache}/jobs/proxy/{job}.done"),
    log:
        "{cache}/logs/proxy/{job}.log",
    benchmark:
        "{cache}/benchmarks/proxy/{job}.tsv"
    priority: urgency("proxy")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("proxy"),
        runtime=minutes("proxy"),
        gpu=gpus("proxy"),
        slurm_account=from_cluster("proxy", "account"),
        slurm_partition=from_cluster("proxy", "partition"),
    message:
        "Training check models: {wildcards.job}"
    script:
        "../scripts/run_job.py"
