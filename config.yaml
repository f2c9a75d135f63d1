# yaml-language-server: $schema=config.schema.json
# The quick study: one to six minutes on two cores, on digits that ship inside Python packages.
# docs/configuration.md lists every key. Edit and run again: only what changed is recomputed.
study: quick # results go to <results_dir>/<study>/
results_dir: results
data_dir: data # where benchmarks are found or downloaded; this study needs none
seeds: [100]
split_seeds: [0]
device: auto # or cpu, cuda
precision: auto # bfloat16 where the hardware has it natively, else float32

bounds:
  delta: 0.05
divergence:
  critics: [paper, guided]
  monte_carlo_draws: 20 # each gets its own critics (Eq. 16)
estimators: [auto, atc, cot, proxy_risk]

# A dataset can change the seeds and the sections above for itself.
datasets:
  pixels:
    benchmark: packaged_digits # 5,000 rows of MNIST, and scikit-learn's 1,797 digits
    note: &stand_in small packaged digits and models stand in for the paper's
    max_rows: 2400 # per domain, which is then halved
    models: [linear]
    analyses: [bounds, divergences, comparisons, estimates, audit]
    pairs:
      - [mnist, mnist] # two halves of one domain: no shift
      - [mnist, mnist_noisy]
      - [mnist, mnist_rotated]
      - [mnist, mnist_blended] # with patches of photos
      - [mnist, sklearn]
    training: {epochs: 60}

  resnet:
    benchmark: packaged_digits
    note: *stand_in
    features: resnet50 # microsoft/resnet-50; `weights` takes another hub name or a folder
    image_size: 96 # the digits are 28 pixels wide, so 224 would only cost more
    max_rows: 400 # so 1,200 images are encoded
    models: [linear, mlp]
    pairs: [[mnist, mnist], [mnist, mnist_noisy], [mnist, sklearn]]
    training: {epochs: 60, batch_size: 100}
    gibbs: {draws: 300}

  small_cnn:
    benchmark: packaged_digits
    note: *stand_in
    max_rows: 400
    models: [cnn]
    analyses: [bounds]
    pairs: [[mnist, mnist_blended]]
    training: {epochs: 8, batch_size: 40}
    gibbs: {draws: 30}

  small_dann:
    benchmark: packaged_digits
    note: *stand_in
    max_rows: 1000
    models: [mlp]
    analyses: [dann]
    pairs: [[mnist, sklearn]]
    training: {epochs: 40, batch_size: 100}
    gibbs: {draws: 100}
    dann:
      sweep: [{prior_sd: 0.01, dampings: [0.1, 0]}]
      training: {epochs: 25}
