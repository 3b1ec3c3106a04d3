"""Running a job in a worker."""
