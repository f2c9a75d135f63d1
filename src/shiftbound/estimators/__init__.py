"""Label-free estimates of the target error, and upper bounds on it."""
