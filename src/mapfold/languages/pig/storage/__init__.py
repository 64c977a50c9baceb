"""LOAD, STORE and STREAM: rows to and from lines of text."""
