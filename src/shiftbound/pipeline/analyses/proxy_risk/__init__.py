"""Proxy risk as an estimate of the target error, and its baselines (Chuang et al.)."""
