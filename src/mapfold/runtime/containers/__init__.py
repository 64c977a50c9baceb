"""Lists, tuples, dicts, sets and their relatives. Importing this package registers their replacements."""

from mapfold.runtime.containers import (
    deques,
    dict_variants,
    dicts,
    heaps,
    lists,
    ranking,
    sets,
    tuples,
    unpacking,
)

__all__ = ["deques", "dict_variants", "dicts", "heaps", "lists", "ranking", "sets", "tuples", "unpacking"]
