"""`list`."""

from collections.abc import Callable
from typing import Any

from mapfold.runtime import syntax
from mapfold.runtime.containers.indexes import as_int, clamp, count_steps, position_of, slice_bounds
from mapfold.runtime.containers.sequences import Sequence
from mapfold.runtime.containers.sorting import sort_entries, sorted_position
from mapfold.runtime.containers.timsort import compares_itself, sorted_positions
from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import models, replaces, unchecked

UNROLLED = 16  # longer fixed tuples are looped over, to keep the code small


@models(list)
class List(Sequence):
    """`List(capacity)` is empty."""

    def new(self, capacity: int) -> "List":
        return List(capacity)

    def is_kin(self, other: Any) -> bool:
        return isinstance(other, (list, List))

    def append(self, item: Any, /) -> None:
        self.push(item)

    def extend(self, iterable: Any, /) -> None:
        self.push_all(iterable)

    def __iadd__(self, iterable: Any) -> "List":
        self.push_all(iterable)
        return self

    def __imul__(self, times: Any) -> "List":
        repeated = self.__mul__(times)
        self.length = 0
        self.push_all(repeated)
        return self

    def copy(self) -> "List":
        return list_of(self)

    def clear(self) -> None:
        self.length = 0

    @unchecked
    def resize_gap(self, start: int, stop: int, count: int) -> None:
        """Replace the items from `start` to `stop` with `count` places, which the caller fills."""
        growth = count - (stop - start)
        if count > 0:
            self.reserve(growth)
        self.items.move(start + count, self.items, stop, self.length - stop)
        self.length += growth

    def insert(self, index: Any, item: Any, /) -> None:
        position = clamp(index, self.length, 0, self.length)
        self.resize_gap(position, position, 1)
        self.items[position] = item

    @unchecked
    def pop(self, index: Any = -1, /) -> Any:
        position = position_of(index, self.length)
        item = self.items[position]
        if index == -1:
            self.length = position
        else:
            self.resize_gap(position, position + 1, 0)
        return item

    def remove(self, value: Any, /) -> None:
        position = self.index(value)
        if position >= self.length:
            bail()  # a user's `__eq__` shortened the list
        self.pop(position)

    @unchecked
    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            self.items[position_of(index, self.length)] = value
            return
        length = self.length
        start, stop, step = slice_bounds(index, length)
        count = count_steps(start, stop, step)
        incoming = list_of(value)
        if self.length != length or (step != 1 and incoming.length != count):
            bail()
        if step == 1:
            self.resize_gap(start, start + count, incoming.length)
        for item in incoming:
            self.items[start] = item
            start += step

    @unchecked
    def __delitem__(self, index: Any) -> None:
        if not isinstance(index, slice):
            self.pop(index)
            return
        start, stop, step = slice_bounds(index, self.length)
        count = count_steps(start, stop, step)
        if step == 1:
            self.resize_gap(start, start + count, 0)
            return
        if step < 0:
            start, step = start + (count - 1) * step, -step
        kept = position = start
        while count > 0 and position < self.length:
            self.items[kept] = self.items[position]
            kept += (position - start) % step != 0 or (position - start) // step >= count
            position += 1
        self.length -= count

    def reverse(self) -> None:
        self.reverse_from(0)

    @unchecked
    def reverse_from(self, low: int) -> None:
        items, high = self.items, self.length - 1
        while low < high:
            items[low], items[high] = items[high], items[low]
            low += 1
            high -= 1

    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        if key is None:
            self.arrange(self.items, reverse)
            return
        items, length = self.items, self.length
        self.arrange(self.while_hidden(lambda: keys_of(items, length, key)), reverse)

    def while_hidden(self, action: Callable[[], Any]) -> Any:
        """As in CPython, a list looks empty to the code that sorts it, which must leave it alone."""
        length, capacity = self.length, self.capacity
        self.length = self.capacity = 0
        try:
            return action()
        finally:
            if self.capacity != 0:
                bail()
            self.length, self.capacity = length, capacity

    @unchecked
    def arrange(self, keys: Array[Any], reverse: Any) -> None:
        """Sort the items by the keys at the same positions."""
        descending = as_int(reverse) != 0
        length = self.length
        if length < 2:
            return
        if compares_itself(keys[0]):
            positions = self.while_hidden(lambda: sorted_positions(keys, length, descending))
            self.permute(lambda index: positions[index])
        else:
            entries = sort_entries(keys, length, descending)
            self.permute(lambda index: sorted_position(entries, index))

    @unchecked
    def permute(self, source_of: Callable[[int], int]) -> None:
        unsorted, length = self.items, self.length
        items: Array[Any] = Array(length)
        index = 0
        while index < length:
            items[index] = unsorted[source_of(index)]
            index += 1
        unsorted.move(0, items, 0, length)


@unchecked
def keys_of(items: Array[Any], length: int, key: Any) -> Array[Any]:
    keys: Array[Any] = Array(length)
    index = 0
    while index < length:
        keys[index] = key(items[index])
        index += 1
    return keys


@replaces(list)
def list_of(iterable: Any = (), /) -> List:
    result = List(16)
    result.push_all(iterable)
    return result


@replaces(syntax.build_list)
def build_list(*items: Any) -> List:
    result = List(len(items) or 8)
    if len(items) > UNROLLED:
        for item in items:
            result.put(item)
    else:
        _put_unrolled(result, items, 0)
    return result


def _put_unrolled(target: List, items: tuple[Any, ...], index: int) -> None:
    if index < len(items):
        target.put(items[index])
        _put_unrolled(target, items, index + 1)
