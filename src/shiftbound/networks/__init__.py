"""Architectures, stacks of them, and Gaussian weights."""
