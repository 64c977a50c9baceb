"""Places in a window's partition, whose items are (sort key, range value, arguments, row)."""

from collections.abc import Iterable, Iterator
from typing import Any

from mapfold.plan.chains import row_logic

UNBOUNDED = -1

_LEAST_DROPPED = 256


@row_logic
def _then_none(items: Iterable[Any]) -> Iterator[Any]:
    yield from items
    yield None


@row_logic
def sliding(
    partition: Iterable[Any], behind: int, ahead: int, has_peers: bool
) -> Iterator[tuple[list[Any], int, int, int, int]]:
    """For each row: the items around it, the place of their first, and its row number, rank and dense rank.

    They reach that far `behind` and `ahead`, and if it `has_peers`, to all that sort with the row.
    """
    items: list[Any] = []
    first = at = rank = dense_rank = 0
    for item in _then_none(partition):
        if item is not None:
            items.append(item)
        while at < len(items):
            is_early = ahead == UNBOUNDED or at + ahead >= len(items)
            if item is not None and (is_early or (has_peers and items[at][0] == items[-1][0])):
                break
            if at == 0 or items[at][0] != items[at - 1][0]:
                rank, dense_rank = first + at + 1, dense_rank + 1
            at += 1
            yield items, first, first + at, rank, dense_rank
        spare = min(at - behind - 1, rank - 1 - first if has_peers else at)
        if behind != UNBOUNDED and spare >= _LEAST_DROPPED and 2 * spare >= len(items):
            del items[:spare]
            first, at = first + spare, at - spare


@row_logic
def peers_end(items: list[Any], first: int, place: int, known: int) -> int:
    """The place after the last item that sorts with this one. `known` is the answer for the one before."""
    if known > place:
        return known
    end = place - first + 1
    while end < len(items) and items[end][0] == items[place - first][0]:
        end += 1
    return first + end


@row_logic
def range_edge(items: list[Any], at: int, offset: Any, is_end: bool, peers: int) -> int:
    """Where a whole partition's values, which ascend, reach the item's plus `offset`, or else pass it."""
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
    if number <= in_larger:
        return (number - 1) // (size + 1) + 1
    return larger + (number - 1 - in_larger) // size + 1


@row_logic
def earlier(state: tuple[Any] | None, value: Any) -> tuple[Any]:
    return (value,) if state is None else state


@row_logic
def later(state: tuple[Any] | None, value: Any) -> tuple[Any]:
    return (value,)


@row_logic
def kept(state: tuple[Any] | None) -> Any:
    return None if state is None else state[0]
