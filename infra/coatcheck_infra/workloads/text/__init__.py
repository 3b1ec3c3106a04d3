"""What the text workload adds to the stack."""
