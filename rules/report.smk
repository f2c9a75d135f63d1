rule report:
    """Collect rows, and draw the tables and figures that rest on the same ones."""
    input:
        rows=earlier_jobs("report"),
    output:
        stored=touch("{cache}/jobs/report/{job}.done"),
    log:
        "{cache}/logs/report/{job}.log",
    benchmark:
        "{cache}/benchmarks/report/{job}.tsv"
    priority: urgency("report")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("report"),
        runtime=minutes("report"),
        gpu=0,
        slurm_account=from_cluster("report", "account"),
        slurm_partition=from_cluster("report", "partition"),
    message:
        "Making tables and figures: {wildcards.job}"
    script:
        "../scripts/run_job.py"
