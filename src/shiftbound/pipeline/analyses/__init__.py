"""One folder per analysis. `settings/analyses.py` lists them."""
