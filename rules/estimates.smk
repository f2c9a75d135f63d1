rule estimates:
    """Estimate each source model's target error without target labels."""
    input:
        models=earlier_jobs("estimates"),
    output:
        stored=touch("{cache}/jobs/estimates/{job}.done"),
    log:
        "{cache}/logs/estimates/{job}.log",
    benchmark:
        "{cache}/benchmarks/estimates/{job}.tsv"
    priority: urgency("estimates")
    conda:
        "../envs/shiftbound.yaml"
    threads: 1
    resources:
        mem_mb=memory("estimates"),
        runtime=minutes("estimates"),
        gpu=0,
        slurm_account=from_cluster("estimates", "account"),
        slurm_partition=from_cluster("estimates", "partition"),
    message:
        "Estimating errors: {wildcards.job}"
    script:
        "../scripts/run_job.py"
