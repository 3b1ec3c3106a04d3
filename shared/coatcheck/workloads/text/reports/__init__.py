"""The files that a job leaves beside its result."""
