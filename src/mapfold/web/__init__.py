"""`mapfold serve`: a page and a JSON API for writing, testing and running jobs.

The server never runs users' code, and never opens a file that a job wrote. `runner/` is a job's process,
and all that comes back from it is two pipes, which `supervising` reads as it would a stranger's.
"""
