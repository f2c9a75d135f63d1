# Proxy risk on the six pairs of Office-31, with the default networks and search.
# docs/reproduction.md has the result.
study: office31
seeds: [0]
analyses: [proxy_risk]
scenarios: [single_source]
datasets:
  office31:
    note: one seed, with a shallow normalised network and a short search
    proxy: {complex_division: null}
