"""Written by `python benchmarks/estimators.py calibrate`."""

GATE = [[0.0] * 4] * 4
MARGIN = [1.0] * 5
