"""Risks, divergences, adaptability, flatness and two-sample statistics."""
