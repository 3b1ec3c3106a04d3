"""Finding topics among vectors."""
