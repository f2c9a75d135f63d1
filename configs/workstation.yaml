# Every table and figure of both papers, and the leaderboard, on two cores.
# Sicilia et al.'s fits on features keep their schedules; Chuang et al.'s use the tuned presets.
# Each cut is stated here and in a `note`. results/reference/workstation is from an earlier form
# of this file and of the methods: see docs/reproduction.md.
# The papers have nine seed pairs and every ordered pair of halves, or five seeds.
study: workstation
seeds: [100]
analyses: [bounds, divergences, comparisons, estimates]
scenarios: [single_source, within_domain, multi_source]
gibbs: {draws: 100}
divergence: {critics: [paper, guided], held_out: false, monte_carlo_draws: 20}
estimators:
  [auto, ac, doc, atc, cot, cott, dis2, proxy_risk, self_training, gde, agreement_on_the_line]

datasets:
  # Sicilia et al.
  pacs:
    note: one seed; PACS has 1,000 images a domain, without Office-Home
    max_rows: 1000
    divergence: {held_out: true}
  amazon:
    note: one seed
  sentences: # not in the papers
    scenarios: [single_source]

  discourse_a_mean: &discourse_a
    benchmark: discourse_a
    features: bert_mean
    note: one seed; GDTB stands in for PDTB and BioDRB
    scenarios: [single_source, within_domain]
    analyses: [bounds, divergences, comparisons]
  discourse_a_pooled: {<<: *discourse_a, features: bert_pooled}
  discourse_a_sentence: {<<: *discourse_a, features: sentence_bert}
  discourse_b_mean: &discourse_b
    benchmark: discourse_b
    features: bert_mean
    note: one seed; GUM lacks its reddit genre
    scenarios: [multi_source]
    analyses: [bounds, divergences, comparisons]
  discourse_b_pooled: {<<: *discourse_b, features: bert_pooled}
  discourse_b_sentence: {<<: *discourse_b, features: sentence_bert}

  digits: &digits
    note: one seed; the CNN has 400 rows and 15 epochs at batch 50; SVHN is a small target only
    models: [cnn]
    max_rows: 800
    training: {epochs: 15, batch_size: 50}
    gibbs: {draws: 30}
    pairs:
      - [mnist, usps]
      - [mnist, svhn]
      - [mnist, mnist]
      - [mnist, mnist_rotated]
      - [mnist, mnist_noisy]
      - [mnist, mnist_random]
      - [usps, mnist]
      - [usps, svhn]
      - [usps, usps]
      - [usps, usps_rotated]
      - [usps, usps_noisy]
      - [usps, usps_random]
  digits_dann:
    <<: *digits
    benchmark: digits
    note: one seed; DANN has 400 rows, 800 of about 6,000 steps and 5 of the 9 settings; SVHN is a small target only
    analyses: [dann]
    pairs: [[mnist, usps], [mnist, svhn], [usps, mnist], [usps, svhn]]
    dann:
      sweep: [{prior_sd: 0.01, dampings: [0.1, 0.01, 0]}, {prior_sd: 0.05, dampings: [0.1, 0]}]
      training: {epochs: 100, batch_size: 50}

  # Chuang et al.
  office31:
    note: three seeds; the images are re-encoded; a shallow normalised network
    seeds: [0, 1, 2]
    scenarios: [single_source]
    analyses: [proxy_risk]
  office31_estimates:
    benchmark: office31
    scenarios: [single_source]
    analyses: [estimates]
  office31_sweeps: &office31_sweeps
    benchmark: office31
    note: two seeds, three pairs, and four depths or three divisions
    seeds: [0, 1]
    pairs: [[amazon, webcam], [webcam, amazon], [dslr, amazon]]
    analyses: [complexity, division]
    proxy: {sweeps: {encoder_depths: [1, 4, 8, 12], divisions: [2, 6, 12], second_level: [6]}}
  office31_terms: # not in the papers
    <<: *office31_sweeps
    seeds: [0]
    pairs: [[webcam, dslr]]
    analyses: [embedding_terms]
  amazon_5000:
    benchmark: amazon
    vocabulary_size: 5000
    note: two seeds, and four depths or three divisions
    seeds: [0, 1]
    pairs: [[kitchen, books], [dvd, books], [books, kitchen], [books, dvd]]
    analyses: [complexity, division]
    proxy: {sweeps: {encoder_depths: [1, 3, 5, 7], divisions: [1, 4, 7], second_level: [1, 4]}}

  colour_digits: &colour_digits
    benchmark: digits
    features: colour_pixels
    note: one seed; 4,000 rows, a compact network and 1,000 steps; SVHN is a small target only
    seeds: [0]
    max_rows: 4000
    analyses: [proxy_risk]
    pairs:
      - [mnist, usps]
      - [mnist, svhn]
      - [mnist_m, mnist]
      - [mnist_m, usps]
      - [mnist_m, svhn]
      - [usps, mnist]
      - [usps, mnist_m]
      - [usps, svhn]
    proxy:
      checkpoints: 5
      training: {epochs: 10}
      sweeps:
        encoder_depths: [2, 4, 6, 8]
        encoder_widths: [24, 48, 72]
        predictor_depths: [1, 4, 8]
        predictor_widths: [24, 48, 72]
        mlp_depths: [2, 4, 8]
        divisions: [2, 4, 6]
        second_level: [4]
  mnist_to_mnist_m:
    <<: *colour_digits
    note: two seeds; 4,000 rows, a compact network, 1,000 steps and short sweeps
    seeds: [0, 1]
    pairs: [[mnist, mnist_m]]
    analyses: [proxy_risk, complexity, division, early_stopping]
