# DANN and proxy risk from MNIST to MNIST-M, with the default network for pixels.
# docs/reproduction.md has the result.
study: mnist_m
seeds: [0]
analyses: [proxy_risk]
datasets:
  digits:
    features: colour_pixels
    note: one seed, with a compact network whose settings were chosen on this pair
    max_rows: 10000
    pairs: [[mnist, mnist_m]]
    proxy: {complex_division: null}
