"""The terms of Chuang et al.'s bound by encoder and predictor (their Theorem 6)."""
