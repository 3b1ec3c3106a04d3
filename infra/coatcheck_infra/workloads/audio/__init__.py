"""The audio workload's constructs."""
