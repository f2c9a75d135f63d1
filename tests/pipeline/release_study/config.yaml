# What release 8c5af26 stored for this config lies beside it, in format 1. Its fits are left out.
study: old
device: cpu
precision: float32
analyses: [estimates]
estimators: [ac]
models: [linear]
training: {epochs: 4}
figures: {dpi: 30}
datasets:
  digits: {benchmark: packaged_digits, max_rows: 120, pairs: [[sklearn, sklearn_noisy]]}
