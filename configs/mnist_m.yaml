# One DANN from MNIST to MNIST-M with the defaults for pixels, and the same network unadapted.
# docs/reproduction.md has the result.
study: mnist_m
seeds: [0]
analyses: [complexity]
datasets:
  digits:
    features: colour_pixels
    note: one seed, with a compact network whose settings were chosen on this pair
    max_rows: 10000
    pairs: [[mnist, mnist_m]]
    proxy:
      sweeps:
        encoder_depths: [2]
        encoder_widths: []
        predictor_depths: []
        predictor_widths: []
        mlp_depths: []
