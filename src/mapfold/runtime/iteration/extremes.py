"""`min` and `max`."""

import operator
from typing import Any

from mapfold.runtime.containers.arguments import OMITTED, Omitted
from mapfold.runtime.containers.comparing import Comparison, precedes
from mapfold.runtime.containers.sets import AnySet
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import replaces


def follows(left: Any, right: Any) -> Any:
    return precedes(right, left)


@replaces(min)
def minimum(*values: Any, key: Any = None, default: Any = OMITTED) -> Any:
    return _extreme(values, key, default, operator.lt, precedes)


@replaces(max)
def maximum(*values: Any, key: Any = None, default: Any = OMITTED) -> Any:
    return _extreme(values, key, default, operator.gt, follows)


def _extreme(values: Any, key: Any, default: Any, beats: Comparison, beats_totally: Comparison) -> Any:
    if len(values) == 1:
        if isinstance(values[0], AnySet) and key is None:
            return _best_of(values[0].stored(), None, default, beats_totally)  # no two members tie
        return _best_of(values[0], key, default, beats)
    if len(values) == 0 or not isinstance(default, Omitted):
        bail()
    if key is None:
        return _best_unrolled(values[0], values[1:], beats)
    return _best_of(values, key, default, beats)


def _best_unrolled(best: Any, others: tuple[Any, ...], beats: Comparison) -> Any:
    if len(others) == 0:
        return best
    return _best_unrolled(others[0] if beats(others[0], best) else best, others[1:], beats)


def _best_of(iterable: Any, key: Any, default: Any, beats: Comparison) -> Any:
    best = None  # then a tuple that starts with the item and ends with its key
    for item in iterable:
        entry = (item,) if key is None else (item, key(item))
        if best is None or beats(entry[-1], best[-1]):
            best = entry
    if best is not None:
        return best[0]
    if isinstance(default, Omitted):
        raise ValueError
    return default
