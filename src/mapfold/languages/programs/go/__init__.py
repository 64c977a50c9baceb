"""Go jobs, with `Map` and `Reduce` as in MIT's course 6.824."""

from mapfold.languages.programs.go.job import GoJob

__all__ = ["GoJob"]
