"""What the standard library does to the objects that it is given."""

import operator
from array import array
from collections import defaultdict, deque
from collections.abc import MutableMapping, MutableSequence, MutableSet
from typing import Any

from mapfold.compiler.effects import objects

_CONTAINERS = (MutableMapping, MutableSequence, MutableSet, deque, array)

ADDERS = frozenset("append appendleft add insert setdefault".split())
GETTERS = frozenset("get pop popleft setdefault __getitem__".split())
_MUTATORS = ADDERS | frozenset(
    """clear difference_update discard extend extendleft intersection_update move_to_end pop popitem popleft
    remove reverse rotate sort subtract symmetric_difference_update update __setitem__ __delitem__""".split()
)
_OTHER_MUTATORS = {
    "ndarray": {"fill", "sort", "put", "resize"},
    "Queue": {"put", "put_nowait", "get", "get_nowait"},
    "SimpleQueue": {"put", "put_nowait", "get", "get_nowait"},
}

# The special method behind each operator that can change its first operand.
CHANGING_OPERATORS: dict[object, str] = {
    getattr(operator, name): f"__{name}__"
    for name in "setitem delitem iadd isub imul itruediv ifloordiv imod ipow iand ior ixor".split()
}

_CHANGE_FIRST_ARGUMENT = frozenset(
    "heappush heappop heapify heapreplace heappushpop insort insort_left insort_right shuffle".split()
)

# Their result holds the very items of their arguments.
COPIERS = frozenset(
    "list tuple dict set frozenset sorted reversed iter filter copy chain islice deque".split()
)
PICKERS = frozenset("next min max choice".split())
INSPECTORS = frozenset("isinstance type id repr print callable hasattr is_ is_not truth not_ iter".split())


def changes_first_argument(function: Any) -> bool:
    is_standard = getattr(function, "__module__", None) in ("heapq", "_heapq", "bisect", "_bisect", "random")
    return is_standard and getattr(function, "__name__", None) in _CHANGE_FIRST_ARGUMENT


def is_changed_by(thing: object, method: str) -> bool:
    if objects.is_a(thing, _CONTAINERS):
        return method in _MUTATORS or (method == "__getitem__" and fills_itself(thing))
    if objects.is_random_generator(thing):
        return method != "getstate"
    if is_iterator(thing):
        return method in ("__next__", "send")
    return method in _OTHER_MUTATORS.get(type(thing).__name__, ())


def fills_itself(thing: Any) -> bool:
    return objects.is_a(thing, defaultdict) and thing.default_factory is not None


def is_iterator(thing: object) -> bool:
    return objects.class_member(type(thing), "__next__") is not objects.MISSING
