"""Config models, and tables from names to code. Data only: no torch, no numerics."""
