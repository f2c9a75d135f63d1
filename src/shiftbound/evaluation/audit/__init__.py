"""A proved interval for a model's error on a target, from a few well-chosen labels."""
