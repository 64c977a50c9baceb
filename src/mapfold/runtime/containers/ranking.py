"""`sorted`, and the first few items in sorted order."""

import heapq
from typing import Any

from mapfold.runtime.containers.comparing import precedes
from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.lists import List, keys_of, list_of
from mapfold.runtime.containers.sets import in_any_order
from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import replaces, unchecked

_FEW = 100  # beyond this, sorting everything beats inserting into the best so far


@replaces(sorted)
def sorted_list(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> List:
    result = list_of(in_any_order(iterable) if key is None else iterable)
    result.arrange(result.items if key is None else keys_of(result.items, result.length, key), reverse)
    return result


@replaces(heapq.nlargest)
def nlargest(n: Any, iterable: Any, key: Any = None) -> List:
    return first_few(n, iterable, key, True)


@replaces(heapq.nsmallest)
def nsmallest(n: Any, iterable: Any, key: Any = None) -> List:
    return first_few(n, iterable, key, False)


def first_few(n: Any, iterable: Any, key: Any, descending: bool) -> List:
    """`sorted(iterable, key=key, reverse=descending)[:n]`."""
    limit = as_int(n)
    if limit < 1:
        bail()
    if limit <= _FEW:
        return _best_so_far(limit, in_any_order(iterable) if key is None else iterable, key, descending)
    result = sorted_list(iterable, key=key, reverse=descending)
    if result.length > limit:
        result.length = limit
    return result


@unchecked
def _best_so_far(limit: int, iterable: Any, key: Any, descending: bool) -> List:
    """Insertion into a short sorted list, which most items fail to enter after one comparison."""
    result = List(limit + 1)  # the last place takes what drops out
    items = result.items
    keys: Array[Any] = items if key is None else Array(limit + 1)
    length = 0
    for item in iterable:
        own_key = item if key is None else key(item)
        place = length
        while place > 0:
            rival = keys[place - 1]
            if not (precedes(rival, own_key) if descending else precedes(own_key, rival)):
                break
            items[place], keys[place] = items[place - 1], rival
            place -= 1
        items[place], keys[place] = item, own_key
        if length < limit:
            length += 1
    result.length = length
    return result
