"""Scheduling: which tasks there are, and which process runs each."""
