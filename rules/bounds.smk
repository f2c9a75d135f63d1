rule bounds:
    """Assemble the bounds and certificates from stored predictions, and score the estimates."""
    input:
        terms=earlier_jobs("bounds"),
    output:
        stored=touch("{cache}/jobs/bounds/{job}.done"),
    log:
        "{cache}/logs/bounds/{job}.log",
    benchmark:
        "{cache}/benchmarks/bounds/{job}.tsv"
    priority: urgency("bounds")
    conda:
        "../envs/shiftbound.yaml"
    threads: 1
    resources:
        mem_mb=memory("bounds"),
        runtime=minutes("bounds"),
        gpu=0,
        slurm_account=from_cluster("bounds", "account"),
        slurm_partition=from_cluster("bounds", "partition"),
    message:
        "Assembling bounds: {wildcards.job}"
    script:
        "../scripts/run_job.py"
