# Table 1 of Chuang et al. on Office-31. docs/benchmarks.md has the results.
study: office31
analyses: [proxy_risk]
scenarios: [single_source]
datasets:
  office31: {} # the paper's settings
  office31_short_search: # the same networks, with a search that was chosen on PACS
    benchmark: office31
    proxy: {search: {training: {epochs: 2, learning_rate: 1e-5}}}
