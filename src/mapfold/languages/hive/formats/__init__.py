"""Rows as text, both ways. Each format builds expressions, so it compiles with the query."""
