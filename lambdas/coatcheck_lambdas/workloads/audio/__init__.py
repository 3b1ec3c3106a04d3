"""The handlers of the audio workload."""
