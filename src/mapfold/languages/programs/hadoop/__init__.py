"""Hadoop's two ways to run a job: Streaming command lines, and compiled jars."""
