"""`str`: its operators and methods, over UTF-8. Importing this registers them."""

from mapfold.runtime.text import (
    builder,
    case,
    finding,
    operators,
    padding,
    predicates,
    rewriting,
    splitting,
    stripping,
)

__all__ = [
    "builder",
    "case",
    "finding",
    "operators",
    "padding",
    "predicates",
    "rewriting",
    "splitting",
    "stripping",
]
