"""`heapq` and `bisect`. They make CPython's comparisons in CPython's order, so layouts and ties agree."""

import bisect
import heapq
from typing import Any

from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.lists import List
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import replaces, unchecked


def _require_list(heap: Any) -> None:
    if not isinstance(heap, List):
        bail()


def _is_less(heap: List, first: int, second: int) -> bool:
    length = heap.length
    is_less = bool(heap.items[first] < heap.items[second])
    if heap.length != length:
        bail()  # a user's `__lt__` changed the heap
    return is_less


def _swap(heap: List, first: int, second: int) -> None:
    items = heap.items
    items[first], items[second] = items[second], items[first]


@unchecked
def _rise(heap: List, top: int, position: int) -> None:
    while position > top:
        parent = (position - 1) >> 1
        if not _is_less(heap, position, parent):
            return
        _swap(heap, position, parent)
        position = parent


@unchecked
def _sink(heap: List, top: int) -> None:
    """Take the item down to a leaf, along the smaller children, and let it rise from there."""
    position = top
    while 2 * position + 1 < heap.length:
        child = 2 * position + 1
        if child + 1 < heap.length and not _is_less(heap, child, child + 1):
            child += 1
        _swap(heap, position, child)
        position = child
    _rise(heap, top, position)


@replaces(heapq.heappush)
def heappush(heap: List, item: Any, /) -> None:
    _require_list(heap)
    heap.append(item)
    _rise(heap, 0, heap.length - 1)


@replaces(heapq.heappop)
def heappop(heap: List, /) -> Any:
    _require_list(heap)
    last = heap.pop()
    return heapreplace(heap, last) if heap.length else last


@replaces(heapq.heapreplace)
def heapreplace(heap: List, item: Any, /) -> Any:
    _require_list(heap)
    smallest = heap[0]
    heap.items[0] = item
    _sink(heap, 0)
    return smallest


@replaces(heapq.heappushpop)
def heappushpop(heap: List, item: Any, /) -> Any:
    _require_list(heap)
    return heapreplace(heap, item) if heap.length and heap.items[0] < item else item


@replaces(heapq.heapify)
@unchecked
def heapify(heap: List, /) -> None:
    _require_list(heap)
    position = heap.length >> 1
    while position > 0:
        position -= 1
        _sink(heap, position)


def _bisect(items: Any, wanted: Any, lo: Any, hi: Any, key: Any, after_equals: bool) -> int:
    if not isinstance(items, (list, tuple, str, range, List)):
        bail()
    low, high = as_int(lo), len(items) if hi is None else as_int(hi)
    if low < 0 or high < 0:
        bail()
    while low < high:
        middle = (low + high) >> 1
        item = items[middle] if key is None else key(items[middle])
        if not wanted < item if after_equals else item < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, False)


@replaces(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, True)


@replaces(bisect.insort_left)
def insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)


@replaces(bisect.insort_right)
def insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)
