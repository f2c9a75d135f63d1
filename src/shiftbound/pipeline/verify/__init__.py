"""Compare a study with its reference."""
