"""Hive's functions by name, with their typing rules. `library` has what they do."""
