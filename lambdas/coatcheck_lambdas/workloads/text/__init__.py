"""The text workload's routes and console page."""
