# The part of workstation.yaml that bears on Chuang et al. The two share their cached results.
study: chuang
split_seeds: &runs [0, 1, 2, 3, 4]
seeds: [100]
scenarios: [single_source, within_domain, multi_source]

datasets:
  # SVHN is left out: a source needs its whole 73,257 rows and 26 layers.
  office31: &office31
    benchmark: office31
    note: a shallow normalised network and a short search
    scenarios: [single_source]
    analyses: [proxy_risk]
  office31_sweeps: &office31_sweeps
    <<: *office31
    note: a normalised network, on the two pairs of the paper's Figure 4
    pairs: [[amazon, webcam], [amazon, dslr]]
    analyses: [complexity, division]
    proxy: {sweeps: {encoder_depths: [1, 2, 4, 6, 8, 12], divisions: [2, 4, 6, 8, 12]}}
  office31_terms: # not in the papers
    <<: *office31_sweeps
    split_seeds: [0]
    pairs: [[amazon, webcam]]
    analyses: [embedding_terms]
  amazon_5000:
    benchmark: amazon
    note: a normalised network, on the two pairs of the paper's Figure 4
    vocabulary_size: 5000
    seeds: *runs # the toy problem has no split, and follows these
    split_seeds: [0]
    pairs: [[kitchen, books], [dvd, books]]
    analyses: [complexity, division]
    proxy: {sweeps: {divisions: [1, 2, 4, 6, 7]}}
  colour_digits: &colour_digits
    benchmark: digits
    features: colour_pixels
    note: a compact network, up to 10,000 rows, 1,000 of about 46,000 steps, and no SVHN
    domains: [mnist, mnist_m, usps]
    scenarios: [single_source]
    max_rows: 10000
    analyses: [proxy_risk]
    proxy:
      complex_division: null # Office-31 has complex check models
      checkpoints: 4
      training: {epochs: 4}
      search: {training: {epochs: 1}}
      sweeps:
        encoder_depths: [2, 3, 4, 6, 8]
        encoder_widths: [24, 48, 72]
        predictor_depths: [1, 4, 8]
        predictor_widths: [24, 48, 72]
        mlp_depths: [2, 4, 6, 8]
        divisions: [2, 3, 4, 6]
        second_level: [2, 6]
  mnist_to_mnist_m:
    <<: *colour_digits
    pairs: [[mnist, mnist_m]]
    analyses: [complexity, division, early_stopping]
