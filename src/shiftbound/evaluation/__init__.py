"""A user's model and rows in; an `Estimate` out."""
