"""The infrastructure that only one built-in workload needs."""
