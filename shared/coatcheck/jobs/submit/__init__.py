"""Accepting jobs: one at a time, in batches, and under idempotency keys."""
