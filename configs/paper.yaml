# The full protocol of Sicilia et al. It is meant for a cluster.
study: paper
seeds: [100, 1234, 12345]
split_seeds: [0, 1, 100]
halves: both
min_source_rows: 1000
analyses: [bounds, divergences, comparisons]
scenarios: [single_source, within_domain, multi_source]
gibbs: {draws: 100}

datasets:
  digits:
    models: [cnn]
    scenarios: [single_source, within_domain, multi_source, rotated, noisy, random]
  digits_dann:
    benchmark: digits
    models: [cnn]
    analyses: [dann]
    scenarios: [single_source]
    halves: first
  # For the authors' own ResNet-50, add `weights: torchvision:IMAGENET1K_V1` to these two.
  pacs: {}
  office_home: {}
  amazon: {}

  # With a licence, set `domains: [pdtb, biodrb, tedm]`, as in the paper.
  discourse_a_mean: &discourse_a
    {benchmark: discourse_a, features: bert_mean, scenarios: [single_source, within_domain]}
  discourse_a_pooled: {<<: *discourse_a, features: bert_pooled}
  discourse_a_sentence: {<<: *discourse_a, features: sentence_bert}
  discourse_b_mean: &discourse_b
    {benchmark: discourse_b, features: bert_mean, scenarios: [multi_source]}
  discourse_b_pooled: {<<: *discourse_b, features: bert_pooled}
  discourse_b_sentence: {<<: *discourse_b, features: sentence_bert}
