# How well the divergences rank the error gap, on each dataset family of Sicilia et al.
# One seed; the CNN has few rows and epochs. docs/benchmarks.md has the results.
study: ranking
analyses: [divergences]
scenarios: [single_source, within_domain]
models: [linear, mlp]
divergence: {critics: [guided], held_out: false}

datasets:
  digits:
    models: [cnn]
    max_rows: 400
    scenarios: [single_source, within_domain, rotated, noisy, random]
    training: {epochs: 15, batch_size: 50}
  pacs: {}
  amazon: {}

  discourse_a_mean: &discourse_a
    {benchmark: discourse_a, features: bert_mean}
  discourse_a_pooled: {<<: *discourse_a, features: bert_pooled}
  discourse_a_sentence: {<<: *discourse_a, features: sentence_bert}
  discourse_b_mean: &discourse_b
    {benchmark: discourse_b, features: bert_mean, scenarios: [multi_source]}
  discourse_b_pooled: {<<: *discourse_b, features: bert_pooled}
  discourse_b_sentence: {<<: *discourse_b, features: sentence_bert}
