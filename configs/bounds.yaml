# Each bound and certificate of Sicilia et al., on real data that needs no encoder.
# docs/reproduction.md has the result.
study: bounds
analyses: [bounds, divergences]
models: [linear]
max_rows: 2000
gibbs: {draws: 300}
divergence: {held_out: false, monte_carlo_models: []}

datasets:
  digits:
    note: one seed, and linear models on 1,000 rows a side
    domains: [mnist, usps]
    scenarios: [single_source, within_domain, rotated, noisy]
  amazon:
    note: one seed, and linear models
    domains: [books, dvd, kitchen]
