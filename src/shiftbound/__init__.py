"""Estimate and bound the error of a classifier on shifted, unlabelled data."""
