"""What lists and variable-length tuples share."""

import operator
import sys
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers.comparing import (
    Comparison,
    compare_sequences,
    equal_sequences,
    occurrences,
    occurs,
    same,
)
from mapfold.runtime.containers.indexes import as_int, clamp, count_steps, position_of, slice_bounds
from mapfold.runtime.intrinsics import Array, bail, unlikely
from mapfold.runtime.markers import unchecked

LONGEST = 1 << 40  # beyond any arena, yet far from overflowing a size in bytes


class Sequence:
    """The first `length` of `items`, which has room for `capacity`.

    Items go from one sequence to another one by one: `Array.move` would give both the same item type.
    """

    def __init__(self, capacity: int = 8) -> None:
        self.length = 0
        self.capacity = capacity
        self.items: Array[Any] = Array(capacity)

    def new(self, capacity: int) -> Any:
        """An empty sequence of this kind."""
        bail()

    def is_kin(self, other: Any) -> bool:
        """Whether `other` can be compared with this sequence, and added to it."""
        bail()

    @unchecked
    def reserve(self, extra: int) -> None:
        if unlikely(self.length + extra > self.capacity):
            self.capacity = 2 * self.length + extra + 15
            items: Array[Any] = Array(self.capacity)
            items.move(0, self.items, 0, self.length)
            self.items = items

    @unchecked
    def put(self, item: Any) -> None:
        """Append an item for which there is room."""
        length = self.length
        self.items[length] = item
        self.length = length + 1

    def push(self, item: Any) -> None:
        self.reserve(1)
        self.put(item)

    @unchecked
    def push_all(self, iterable: Any) -> None:
        if isinstance(iterable, Sequence):
            count = iterable.length  # read once, as it may be this very sequence
            self.reserve(count)
            self.put_from(iterable, 0, 1, count)
        else:
            for item in iterable:
                self.push(item)

    @unchecked
    def put_from(self, source: "Sequence", position: int, step: int, count: int) -> None:
        items, source_items, length = self.items, source.items, self.length
        stop = length + count
        while length < stop:
            items[length] = source_items[position]
            length += 1
            position += step
        self.length = stop

    def __len__(self) -> int:
        return self.length

    def __bool__(self) -> bool:
        return self.length != 0

    @unchecked
    def __iter__(self) -> Iterator[Any]:
        position = 0
        while position < self.length:
            yield self.items[position]
            position += 1

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.items[position_of(index, self.length)]
        start, stop, step = slice_bounds(index, self.length)
        count = count_steps(start, stop, step)
        piece = self.new(count)
        piece.put_from(self, start, step, count)
        return piece

    def __contains__(self, item: Any) -> bool:
        return occurs(item, self)

    def count(self, value: Any, /) -> int:
        return occurrences(value, self)

    @unchecked
    def index(self, value: Any, start: Any = 0, stop: Any = sys.maxsize, /) -> int:
        position = clamp(start, self.length, 0, self.length)
        end = clamp(stop, self.length, 0, self.length)
        while position < end and position < self.length:
            if same(self.items[position], value):
                return position
            position += 1
        raise ValueError

    def __add__(self, other: Any) -> Any:
        return self.joined(self, other) if self.is_kin(other) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return self.joined(other, self) if self.is_kin(other) else NotImplemented

    def joined(self, first: Any, second: Any) -> Any:
        both = self.new(len(first) + len(second))
        both.push_all(first)
        both.push_all(second)
        return both

    def __mul__(self, times: Any) -> Any:
        length = self.length
        total = length * as_int(times) if as_int(times) > 0 else 0
        if total > LONGEST:
            bail()
        repeated = self.new(total)
        if length == 1:
            repeated.put_from(self, 0, 0, total)
        while repeated.length < total:
            repeated.put_from(self, 0, 1, length)
        return repeated

    def __rmul__(self, times: Any) -> Any:
        return self.__mul__(times)

    def __eq__(self, other: Any) -> Any:
        return equal_sequences(self, other) if self.is_kin(other) else NotImplemented

    def __ne__(self, other: Any) -> Any:
        return not equal_sequences(self, other) if self.is_kin(other) else NotImplemented

    def ordered(self, other: Any, decide: Comparison) -> Any:
        return compare_sequences(self, other, decide) if self.is_kin(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self.ordered(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self.ordered(other, operator.le)

    def __gt__(self, other: Any) -> Any:
        return self.ordered(other, operator.gt)

    def __ge__(self, other: Any) -> Any:
        return self.ordered(other, operator.ge)
