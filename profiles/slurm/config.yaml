# Set your account and partitions under `cluster` in the study's config.
executor: slurm
jobs: 200
# Each further attempt asks for that many times the memory and the time.
retries: 2
latency-wait: 60
