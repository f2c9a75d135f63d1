scheduler: greedy
rerun-incomplete: true
# Keys decide what is stale, so Snakemake's own triggers would only add needless jobs.
rerun-triggers: mtime
keep-going: true
show-failed-logs: true
quiet: [host, reason]
# Snakemake's lock outlives a killed run. Ours, one per study, ends with its process.
nolock: true
# So that `publish` uses the plan of this run, and does not read the config again.
force-use-threads: true
