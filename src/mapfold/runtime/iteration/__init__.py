"""Functions that make or consume iterators. Importing this package registers their replacements."""

from mapfold.runtime.iteration import (
    adapters,
    averages,
    combinatorics,
    extremes,
    functions,
    groups,
    ranges,
    streams,
    sums,
)

__all__ = [
    "adapters",
    "averages",
    "combinatorics",
    "extremes",
    "functions",
    "groups",
    "ranges",
    "streams",
    "sums",
]
