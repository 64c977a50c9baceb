"""Functions that make or consume iterators. Importing this package registers their replacements."""

from mapfold.runtime.iteration import (
    adapters,
    averages,
    combinatorics,
    extremes,
    functions,
    groups,
    ranges,
    sharing,
    spreads,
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
    "sharing",
    "spreads",
    "streams",
    "sums",
]
