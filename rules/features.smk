rule features:
    """Encode each domain once: pixels, bags of words, ResNet-50 or BERT.

    Only a pretrained encoder, or a user's own, asks for a GPU.
    """
    input:
        domains=earlier_jobs("features"),
    output:
        stored=touch("{cache}/jobs/features/{job}.done"),
    log:
        "{cache}/logs/features/{job}.log",
    benchmark:
        "{cache}/benchmarks/features/{job}.tsv"
    priority: urgency("features")
    conda:
        ENVIRONMENT
    threads: decoding_threads
    resources:
        mem_mb=memory("features"),
        runtime=minutes("features"),
        gpu=gpus("features"),
        slurm_account=from_cluster("features", "account"),
        slurm_partition=from_cluster("features", "partition"),
    message:
        "Encoding features: {wildcards.job}"
    script:
        "../scripts/run_job.py"
