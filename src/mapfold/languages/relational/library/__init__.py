"""Functions that Pig and Hive share: plain Python over run-time values, in the subset that compiles."""
