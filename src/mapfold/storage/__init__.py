"""Bytes on disk: input text, keys, values, runs, record files and committed output."""
