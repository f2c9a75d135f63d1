# The config keys and the tables' columns of release 8c5af26.
keys: seeds split_seeds analyses models scenarios halves max_rows min_source_rows scale estimators training
  training.optimiser training.epochs training.batch_size training.learning_rate training.momentum training.weight_decay
  training.decay_after training.decay_factor training.stop_error training.precision gibbs gibbs.prior_sd
  gibbs.draws gibbs.objective_delta gibbs.training gibbs.training.optimiser gibbs.training.epochs gibbs.training.batch_size
  gibbs.training.learning_rate gibbs.training.momentum gibbs.training.weight_decay gibbs.training.decay_after
  gibbs.training.decay_factor gibbs.training.stop_error gibbs.training.precision adaptability adaptability.training
  adaptability.training.optimiser adaptability.training.epochs adaptability.training.batch_size adaptability.training.learning_rate
  adaptability.training.momentum adaptability.training.weight_decay adaptability.training.decay_after
  adaptability.training.decay_factor adaptability.training.stop_error adaptability.training.precision
  divergence divergence.critics divergence.held_out divergence.monte_carlo_models divergence.monte_carlo_draws
  divergence.dependent_training divergence.dependent_training.optimiser divergence.dependent_training.epochs
  divergence.dependent_training.batch_size divergence.dependent_training.learning_rate divergence.dependent_training.momentum
  divergence.dependent_training.weight_decay divergence.dependent_training.decay_after divergence.dependent_training.decay_factor
  divergence.dependent_training.stop_error divergence.dependent_training.precision divergence.independent_training
  divergence.independent_training.optimiser divergence.independent_training.epochs divergence.independent_training.batch_size
  divergence.independent_training.learning_rate divergence.independent_training.momentum divergence.independent_training.weight_decay
  divergence.independent_training.decay_after divergence.independent_training.decay_factor divergence.independent_training.stop_error
  divergence.independent_training.precision bounds bounds.delta bounds.critics dann dann.objectives
  dann.sweep dann.sweep.prior_sd dann.sweep.dampings dann.max_rows dann.training dann.training.optimiser
  dann.training.epochs dann.training.batch_size dann.training.learning_rate dann.training.momentum dann.training.weight_decay
  dann.training.decay_after dann.training.decay_factor dann.training.stop_error dann.training.precision
  proxy proxy.network proxy.width proxy.depth proxy.division proxy.complex_division proxy.source_held_out
  proxy.target_held_out proxy.checkpoints proxy.training proxy.training.optimiser proxy.training.epochs
  proxy.training.batch_size proxy.training.learning_rate proxy.training.momentum proxy.training.weight_decay
  proxy.training.decay_after proxy.training.decay_factor proxy.training.stop_error proxy.training.precision
  proxy.search proxy.search.alpha proxy.search.penalty proxy.search.relative_slack proxy.search.least_slack
  proxy.search.training proxy.search.training.optimiser proxy.search.training.epochs proxy.search.training.batch_size
  proxy.search.training.learning_rate proxy.search.training.momentum proxy.search.training.weight_decay
  proxy.search.training.decay_after proxy.search.training.decay_factor proxy.search.training.stop_error
  proxy.search.training.precision proxy.sweeps proxy.sweeps.encoder_depths proxy.sweeps.fixed_predictor_depth
  proxy.sweeps.encoder_widths proxy.sweeps.predictor_depths proxy.sweeps.predictor_widths proxy.sweeps.mlp_depths
  proxy.sweeps.divisions proxy.sweeps.second_level study data_dir results_dir device jobs_per_gpu cluster
  cluster.account cluster.partition cluster.gpu_partition figures figures.dpi precision datasets datasets.benchmark
  datasets.note datasets.files datasets.label datasets.reader datasets.reader.function datasets.reader.path
  datasets.reader.modality datasets.checkpoint datasets.checkpoint.file datasets.checkpoint.may_have_seen_target
  datasets.domains datasets.pairs datasets.features datasets.weights datasets.image_size datasets.vocabulary_size
  resources resources.mem_mb resources.runtime
columns:
  adaptability: dataset family scenario source target source_half target_half model split_seed seed
    kind adaptability restarts
  bounds: dataset family scenario source target source_half target_half model split_seed seed method
    prior_sd damping theorem divergence_kind source_risk divergence adaptability flatness kl m draws
    delta complexity bound certified_divergence certificate direct_certificate target_risk note restarts
  chuang_table1: dataset family candidate method error rows pairs pearson pearson_low pearson_high note
    published_error published_pearson
  chuang_table2: dataset source target candidate f1_wrong f1_right published note
  chuang_theorem6: dataset source target source_half target_half family scenario model split_seed seed
    division source_error target_error latent_divergence embedding_complexity joint_risk bound
  chuang_toy: encoder seed objective target_error mean_target_error worst_target_error
  claims: paper claim published measured low high verdict relation note
  complexity: dataset family scenario source target source_half target_half model split_seed seed sweep
    value source_error target_error majority_error restarts learned
  dann: dataset family scenario source target source_half target_half model split_seed seed method prior_sd
    damping source_rows target_rows majority_error source_error target_error error_gap note restarts
    divergence kl learned source_error_before target_error_before divergence_before
  data: dataset domain digest rows_read duplicates rows classes rows_digest note
  divergences: dataset family scenario source target source_half target_half model split_seed seed kind
    critics evaluation divergence restarts source_error target_error error_gap note
  division_regret: dataset source target source_half target_half family scenario model split_seed seed
    second_level by_proxy by_source best best_error proxy_regret source_regret proxy_minus_source
  early_stopping: dataset family scenario source target source_half target_half model split_seed seed
    source_error target_error confidence_score majority_error epoch disagreement feasible_epochs restarts
  early_stopping_regret: dataset source target source_half target_half family scenario model split_seed
    seed by_proxy by_source best best_error proxy_regret source_regret proxy_minus_source
  error_detection: dataset family scenario source target source_half target_half model split_seed seed
    candidate f1_wrong f1_right restarts
  estimates: dataset family scenario source target source_half target_half model split_seed seed method
    estimate upper target_error auroc note restarts
  germain: dataset family scenario source target source_half target_half model split_seed seed source_risk
    divergence adaptability penalised_adaptability inequality two_classes target_risk restarts
  leaderboard: family method error coverage distance auroc rows note
  methods: dataset model training pair mean std count note
  models: dataset family scenario source target source_half target_half model split_seed seed state
    source_rows target_rows majority_error source_error target_error error_gap note restarts learned
  proxy_risk: dataset family scenario source target source_half target_half model split_seed seed candidate
    method source_error target_error majority_error feasible_epochs restarts estimate learned
  rankings: kind critics evaluation family rows pairs spearman spearman_low spearman_high pearson pearson_low
    pearson_high note
  shortcut: dataset source target source_half target_half family scenario model split_seed seed draws
    divergence_eq16 bound_eq16 divergence_thm6 flatness bound_thm6 cost
  table1: kind family rows pairs spearman spearman_low spearman_high pearson pearson_low pearson_high
    published note
  theorem1: dataset family scenario source target source_half target_half model split_seed seed source_error
    divergence adaptability complexity bound vc_dimension m target_error restarts
