# Proxy risk on Office-31 with a short search, which was chosen on PACS.
# Its networks are the workstation study's. docs/reproduction.md has the result.
study: office31
seeds: [0, 1, 2]
analyses: [proxy_risk]
scenarios: [single_source]
datasets:
  office31:
    note: a short search, not the paper's
    proxy: {search: {training: {epochs: 2, learning_rate: 1e-5}}}
