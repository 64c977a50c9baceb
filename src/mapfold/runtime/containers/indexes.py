"""Users' indexes and slices, turned into positions that are safe to use."""

from typing import Any

from mapfold.runtime.intrinsics import bail, unlikely, unsigned_less
from mapfold.runtime.markers import by_case, unchecked


@by_case
def as_int(value: Any) -> int:
    if not isinstance(value, int):
        bail()
    return value + 0  # a bool becomes an int


@unchecked
def position_of(index: Any, length: int) -> int:
    position = as_int(index)
    if position < 0:
        position += length
    if unlikely(not unsigned_less(position, length)):
        raise IndexError
    return position


@unchecked
def clamp(index: Any, length: int, low: int, high: int) -> int:
    """A position from `low` to `high`, where a negative index counts from `length`."""
    position = as_int(index)
    if position < 0:
        position += length
        return low if position < low else position
    return high if position > high else position


def count_steps(start: int, stop: int, step: int) -> int:
    """`len(range(start, stop, step))`."""
    if step > 0:
        return (stop - start - 1) // step + 1 if start < stop else 0
    return (start - stop - 1) // -step + 1 if stop < start else 0


def slice_bounds(piece: slice, length: int) -> tuple[int, int, int]:
    """`piece.indices(length)`."""
    start, stop = piece.start, piece.stop
    step = 1 if piece.step is None else as_int(piece.step)
    if step > 0:
        first = 0 if start is None else clamp(start, length, 0, length)
        return first, length if stop is None else clamp(stop, length, 0, length), step
    if step == 0:
        bail()
    first = length - 1 if start is None else clamp(start, length, -1, length - 1)
    return first, -1 if stop is None else clamp(stop, length, -1, length - 1), step
