"""Ending the jobs that no worker ends, and archiving those that expire."""
