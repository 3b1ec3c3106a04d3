"""Titles, insights and quotes."""
