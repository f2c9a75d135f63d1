"""Choosing where to divide a network into encoder and predictor, without labels."""
