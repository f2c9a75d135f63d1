scheduler: greedy
rerun-incomplete: true
# Keys decide what is stale, so Snakemake's own triggers would only add needless jobs.
rerun-triggers: mtime
keep-going: true
show-failed-logs: true
quiet: [host, reason]
