"""Lambda handlers. They turn events into calls to the `coatcheck` package, which holds the logic."""
