"""What Hive's own functions do to run-time values: plain Python, in the subset that compiles."""
