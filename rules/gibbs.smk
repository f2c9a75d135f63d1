rule gibbs:
    """Train Gaussian posteriors, with or without DANN, and keep their draws' predictions."""
    input:
        models=earlier_jobs("gibbs"),
    output:
        stored=touch("{cache}/jobs/gibbs/{job}.done"),
    log:
        "{cache}/logs/gibbs/{job}.log",
    benchmark:
        "{cache}/benchmarks/gibbs/{job}.tsv"
    priority: urgency("gibbs")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("gibbs"),
        runtime=minutes("gibbs"),
        gpu=gpus("gibbs"),
        slurm_account=from_cluster("gibbs", "account"),
        slurm_partition=from_cluster("gibbs", "partition"),
    message:
        "Training and sampling posteriors: {wildcards.job}"
    script:
        "../scripts/run_job.py"
