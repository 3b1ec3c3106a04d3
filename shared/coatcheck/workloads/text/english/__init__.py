"""The rules and word lists that hold only for English."""
