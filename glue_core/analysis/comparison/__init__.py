"""Test the gap between two models."""
