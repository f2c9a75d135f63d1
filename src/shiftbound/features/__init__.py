"""Frozen encoders and row-wise scaling."""
