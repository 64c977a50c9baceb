"""Mapfold and its peers, timed side by side. README.md gives the method."""
