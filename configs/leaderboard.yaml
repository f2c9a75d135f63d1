# The label-free estimators on tables, images and text. docs/benchmarks.md has the result.
# To add a table, put it under <data_dir>/tables; to add a method, list `my_file.py:name`.
study: leaderboard
seeds: [0]
tables: tables
estimators: [auto, atc, cot, cbpe, pape, importance_weighting, label_shift_em]
analyses: [estimates]
models: [mlp]
scenarios: [single_source]
max_rows: 2000
training: {optimiser: adam, learning_rate: 0.001, epochs: 15, batch_size: 64}
datasets:
  amazon: {estimators: &quick [auto, atc, cot, cbpe]}
  digits: {estimators: *quick, domains: [mnist, usps, mnist_m]}
  office31: {estimators: *quick, max_rows: null}
  pacs: {estimators: *quick, max_rows: 1000, domains: [photo, art_painting, cartoon]}
  sentences: {estimators: *quick, max_rows: null}
