"""Choosing the epoch at which DANN stops, without labels."""
