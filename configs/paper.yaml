# The full protocol of both papers. It is meant for a cluster.
study: paper
seeds: [100, 1234, 12345]
split_seeds: [0, 1, 100]
halves: both
min_source_rows: 1000
analyses: [bounds, divergences, comparisons]
scenarios: [single_source, within_domain, multi_source]
gibbs: {draws: 100}
proxy: {preset: paper}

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
  amazon: {vocabulary_share: 0} # counted on all the rows, so there is no certificate

  # With a licence, set `domains: [pdtb, biodrb, tedm]`, as in the paper.
  discourse_a_mean: &discourse_a
    {benchmark: discourse_a, features: bert_mean, scenarios: [single_source, within_domain]}
  discourse_a_pooled: {<<: *discourse_a, features: bert_pooled}
  discourse_a_sentence: {<<: *discourse_a, features: sentence_bert}
  discourse_b_mean: &discourse_b
    {benchmark: discourse_b, features: bert_mean, scenarios: [multi_source]}
  discourse_b_pooled: {<<: *discourse_b, features: bert_pooled}
  discourse_b_sentence: {<<: *discourse_b, features: sentence_bert}

  # Chuang et al.: five seeds, on whole domains.
  office31: &chuang
    seeds: [0, 1, 2, 3, 4]
    split_seeds: [0]
    min_source_rows: 0
    scenarios: [single_source]
    analyses: [proxy_risk, complexity, division, embedding_terms]
  amazon_5000:
    <<: *chuang
    benchmark: amazon
    vocabulary_size: 5000
    vocabulary_share: 0
    analyses: [complexity, division, embedding_terms]
    pairs: [[kitchen, books], [dvd, books], [books, kitchen], [books, dvd]]
  colour_digits: &colour_digits
    <<: *chuang
    benchmark: digits
    features: colour_pixels
    domains: [mnist, mnist_m, svhn, usps]
    analyses: [proxy_risk]
  mnist_to_mnist_m:
    <<: *colour_digits
    pairs: [[mnist, mnist_m]]
    analyses: [complexity, division, embedding_terms, early_stopping]
  svhn_to_mnist:
    <<: *colour_digits
    pairs: [[svhn, mnist]]
    analyses: [complexity, division, embedding_terms, early_stopping]
    proxy:
      depth: 26
      division: 14
      sweeps:
        encoder_depths: [2, 6, 10, 14, 18, 22, 26]
        divisions: [2, 6, 10, 14, 18, 22]
        second_level: [10, 18]
        predictor_depths: []
        predictor_widths: []
        mlp_depths: []
