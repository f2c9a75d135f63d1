# Every table and figure of Chuang et al., from real benchmarks, with small networks and few epochs.
study: reduced_chuang
seeds: [100, 1234]
analyses: [proxy_risk, complexity, division, embedding_terms, early_stopping]
proxy:
  checkpoints: 4
  search: {training: {epochs: 2}}

datasets:
  office31:
    pairs: [[webcam, amazon]]
    proxy:
      width: 64
      depth: 6
      division: 1
      complex_division: 4
      training: {epochs: 20, learning_rate: 1e-3}
      sweeps: {encoder_depths: [1, 2, 4], divisions: [1, 2, 4], second_level: [2]}
  amazon:
    vocabulary_size: 5000
    max_rows: 1000
    pairs: [[kitchen, books]]
    analyses: [proxy_risk]
    proxy: {width: 64, training: {epochs: 8}}
  digits:
    features: colour_pixels
    max_rows: 800
    pairs: [[mnist, mnist_m]]
    analyses: [proxy_risk, complexity]
    proxy: &small_digits
      width: 16
      depth: 4
      division: 2
      complex_division: null
      training: {epochs: 10, batch_size: 32}
      sweeps:
        encoder_depths: [2, 3, 5]
        encoder_widths: [8, 16]
        predictor_depths: [1, 3]
        predictor_widths: [8, 16]
        mlp_depths: [2, 3, 5]
  more_digits:
    benchmark: digits
    features: colour_pixels
    max_rows: 800
    seeds: [100]
    pairs: [[mnist, usps], [usps, mnist], [usps, svhn]]
    analyses: [proxy_risk]
    proxy: *small_digits
