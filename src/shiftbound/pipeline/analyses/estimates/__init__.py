"""Label-free estimates of each source model's target error, against the truth."""
