"""Counts and significance tests."""
