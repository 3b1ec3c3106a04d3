"""The commands that call the API, for any workload."""
