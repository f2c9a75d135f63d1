"""The work of each command; `cli.py` declares their options."""
