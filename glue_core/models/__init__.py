"""Baselines and Hugging Face checkpoints: everything that makes predictions."""
