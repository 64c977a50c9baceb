"""Places in a window's partition, which is a list of (sort key, range value, arguments, row)."""

from collections.abc import Iterable, Iterator
from typing import Any

from mapfold.plan.chains import row_logic


@row_logic
def ranked(items: Iterable[Any]) -> Iterator[tuple[Any, int, int, int]]:
    """Each item with its row number, rank and dense rank."""
    number = rank = dense = 0
    previous = None
    for item in items:
        number += 1
        if item[0] != previous:
            previous, rank, dense = item[0], number, dense + 1
        yield item, number, rank, dense


@row_logic
def peers_end(items: list[Any], at: int, known: int) -> int:
    """The place after the last item that sorts with this one. `known` is the answer for the one before."""
    if known > at:
        return known
    end = at + 1
    while end < len(items) and items[end][0] == items[at][0]:
        end += 1
    return end


@row_logic
def range_edge(items: list[Any], at: int, offset: Any, is_end: bool, peers: int) -> int:
    """Where the values reach the item's own plus `offset`, or if `is_end`, pass it. They ascend."""
    own = items[at][1]
    if own is None or own != own:
        return peers
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        value = items[middle][1]
        if value is None or value != value:
            is_before = middle < at
        else:
            is_before = value <= own + offset if is_end else value < own + offset
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low


@row_logic
def tile(number: int, count: int, tiles: int | None) -> int | None:
    """The earlier tiles take a row more."""
    if tiles is None or tiles < 1:
        return None
    size, larger = divmod(count, tiles)
    in_larger = larger * (size + 1)
    return (
        (number - 1) // (size + 1) + 1
        if number <= in_larger
        else larger + (number - 1 - in_larger) // size + 1
    )
