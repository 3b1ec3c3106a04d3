"""The routes, handlers and console pages of the built-in workloads."""
