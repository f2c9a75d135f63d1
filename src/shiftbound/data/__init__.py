"""Benchmark data: files, downloads, readers, splits and synthetic shifts."""
