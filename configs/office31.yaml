# Table 1 of Chuang et al. on Office-31, at the paper's settings. docs/benchmarks.md has the results.
study: office31
analyses: [proxy_risk]
scenarios: [single_source]
datasets:
  office31: {}
