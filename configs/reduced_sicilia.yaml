# Every table and figure of Sicilia et al., from real benchmarks, with few pairs, draws and epochs.
study: reduced_sicilia
analyses: [bounds, divergences, comparisons]
models: [linear]
training: {epochs: 45}
gibbs: {draws: 100}
divergence: {critics: [paper, tuned, guided], monte_carlo_draws: 10}

datasets:
  digits:
    max_rows: 600
    scenarios: [single_source, within_domain, rotated, noisy, random]
    domains: [mnist, usps]
  digits_dann:
    benchmark: digits
    models: [cnn]
    analyses: [dann]
    max_rows: 500
    pairs: [[mnist, usps], [usps, svhn]]
    training: {epochs: 8, batch_size: 50}
    gibbs: {draws: 20}
    dann:
      sweep: [{prior_sd: 0.01, dampings: [0.1, 0]}, {prior_sd: 0.025, dampings: [0.1]}]
      training: {epochs: 8, batch_size: 50}
    divergence: {dependent_training: {epochs: 4}}
  pacs:
    models: [linear, mlp]
    pairs: [[photo, photo], [photo, art_painting], [photo, sketch]]
    training: {epochs: 45, batch_size: 125}
    divergence: {critics: [paper, guided]}
  amazon:
    max_rows: 800
    domains: [books, dvd, kitchen]
    scenarios: [within_domain, multi_source]
  sentences:
    scenarios: [single_source]
  discourse_a: {features: bert_pooled, scenarios: [single_source]}
  discourse_a_sentence: {benchmark: discourse_a, features: sentence_bert, scenarios: [single_source]}
  discourse_b: {domains: [academic, fiction, news], scenarios: [multi_source]}
