"""The yard workload's routes and console page."""
