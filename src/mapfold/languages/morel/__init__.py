"""Morel: Standard ML with queries. Text is parsed, checked, translated to Python, run and printed."""
