# The settings of the released code of Sicilia et al., on the PACS pairs that we compare with it.
study: authors_pacs
seeds: [100, 1234, 12345]
scale: false
gibbs: {draws: 10}
divergence:
  held_out: false
  monte_carlo_models: []
  independent_training: {batch_size: 62}

datasets:
  pacs:
    models: [linear]
    pairs: [[photo, art_painting], [photo, cartoon], [cartoon, cartoon]]
  pacs_mlp:
    benchmark: pacs
    models: [mlp]
    pairs: [[photo, cartoon]]
