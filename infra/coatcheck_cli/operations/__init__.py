"""The commands that run or operate a stack. They need the extra `local`."""
