"""Typed rows, which Pig and Hive both lower to, and which lower in turn to the plan.

A front end resolves names and types, and builds `relations` of `expressions`. `running` runs them.
"""
