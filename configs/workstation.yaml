# Every table and figure of both papers, and the leaderboard, on two cores. It resumes if stopped.
# Each cut is stated in a `note`; docs/reproduction.md lists them, with the time to expect.
study: workstation
# Five independent runs, since a new split also starts every fit from new weights. To shorten the
# study, shorten this list; runs that are added later reuse the others. Under three settle little.
split_seeds: &runs [0, 1, 2, 3, 4]
seeds: [100]
scenarios: [single_source, within_domain, multi_source]
analyses: [divergences]
gibbs: {draws: 100}
divergence: {held_out: false, monte_carlo_models: []}
estimators:
  [auto, ac, doc, atc, cot, cott, dis2, proxy_risk, self_training, gde, agreement_on_the_line]

datasets:
  # Sicilia et al., Table 1: whole domains, and on features the paper's schedule.
  pacs: {note: without Office-Home, halves: both}
  amazon: &amazon # its MLP would take three hours on every pair of halves
    benchmark: amazon
    note: Amazon has the first halves and no multi-source pairs
    scenarios: [single_source, within_domain]
  discourse_a_mean: &discourse_a
    benchmark: discourse_a
    features: bert_mean
    note: GDTB stands in for PDTB and BioDRB
    scenarios: [single_source, within_domain]
    halves: both
  discourse_a_pooled: {<<: *discourse_a, features: bert_pooled}
  discourse_a_sentence: {<<: *discourse_a, features: sentence_bert}
  discourse_b_mean:
    benchmark: discourse_b
    features: bert_mean
    note: Discourse B has one of three encodings, and lacks GUM's reddit genre
    scenarios: [multi_source]
  digits: &digits # on SVHN and on random pixels every model is at chance
    benchmark: digits
    note: the CNN has 2 epochs at batch 50 on up to 10,000 rows of MNIST and USPS
    models: [cnn]
    domains: [mnist, usps]
    scenarios: [single_source, within_domain, rotated, noisy]
    max_rows: 10000
    training: {epochs: 2, batch_size: 50}

  # The authors' unscaled inputs. They enter no verdict, but show whether scaling causes one.
  pacs_unscaled: {benchmark: pacs, scale: false, split_seeds: &three [0, 1, 2]}
  amazon_unscaled: {<<: *amazon, scale: false, split_seeds: *three}

  # Their posteriors, adaptability and baselines, on fewer pairs. Fits above are reused.
  pacs_terms: &terms
    benchmark: pacs
    note: the posteriors have the first halves and no multi-source pairs, with two Amazon domains and one encoding of Discourse A
    analyses: [bounds, comparisons]
    scenarios: [single_source, within_domain]
  amazon_terms: {<<: *terms, benchmark: amazon, domains: [books, kitchen]}
  discourse_a_terms: {<<: *terms, benchmark: discourse_a, features: bert_mean}
  digits_terms:
    <<: *digits
    note: the CNN's posteriors have 400 rows, 10 epochs and 30 draws
    analyses: [bounds, comparisons]
    scenarios: [single_source]
    max_rows: 800
    training: {epochs: 10, batch_size: 50}
    gibbs: {draws: 30}
  digits_dann:
    <<: *digits
    note: DANN has an MLP for the paper's CNN, 1,000 rows a side, 400 of about 6,000 steps and 7 of 9 settings
    analyses: [dann]
    models: [mlp]
    scenarios: [single_source]
    max_rows: 2000
    training: {epochs: 40, batch_size: 125}
    dann:
      training: {epochs: 50, batch_size: 125}
      sweep:
        - {prior_sd: 0.01, dampings: [0.1, 0.05, 0.025, 0.01, 0]}
        - {prior_sd: 0.05, dampings: [0.1, 0]}

  # Not in the papers: the leaderboard, and what Eq. 16 costs.
  sentences:
    split_seeds: [0]
    scenarios: [single_source]
    analyses: [bounds, estimates]
    divergence: {monte_carlo_models: [linear], monte_carlo_draws: 20}
  office31_estimates: &estimates
    benchmark: office31
    split_seeds: [0]
    scenarios: [single_source]
    analyses: [estimates]
  pacs_estimates: {<<: *estimates, benchmark: pacs}

  # Chuang et al. SVHN is left out: a source needs its whole 73,257 rows and 26 layers.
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
