"""`collections.deque`."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers.comparing import equal_sequences, occurrences, occurs, same
from mapfold.runtime.containers.indexes import as_int, position_of
from mapfold.runtime.containers.lists import list_of
from mapfold.runtime.intrinsics import Array, bail, unlikely
from mapfold.runtime.markers import models, replaces, unchecked


@models(deque)
class Deque:
    """A ring of `mask + 1` places, whose `length` items start at `head`."""

    def __init__(self, maxlen: int | None) -> None:
        self.maxlen = maxlen
        self.head = 0
        self.length = 0
        self.mask = 15
        self.version = 0
        self.items: Array[Any] = Array(16)

    @unchecked
    def place(self, position: int) -> int:
        return (self.head + position) & self.mask

    @unchecked
    def widen(self) -> None:
        """Count one more item, which the caller stores."""
        if unlikely(self.length > self.mask):
            items: Array[Any] = Array(2 * self.length)
            items.move(0, self.items, self.head, self.length - self.head)
            items.move(self.length - self.head, self.items, 0, self.head)
            self.items, self.head, self.mask = items, 0, 2 * self.length - 1
        self.length += 1
        self.version += 1

    @unchecked
    def narrow(self) -> None:
        if self.length == 0:
            raise IndexError
        self.length -= 1
        self.version += 1

    def append(self, item: Any, /) -> None:
        self.widen()
        self.items[self.place(self.length - 1)] = item
        if self.maxlen is not None and self.length > self.maxlen:
            self.popleft()

    def appendleft(self, item: Any, /) -> None:
        self.widen()
        self.head = self.place(-1)
        self.items[self.head] = item
        if self.maxlen is not None and self.length > self.maxlen:
            self.pop()

    def pop(self) -> Any:
        self.narrow()
        return self.items[self.place(self.length)]

    def popleft(self) -> Any:
        self.narrow()
        self.head = self.place(1)
        return self.items[self.place(-1)]

    def extend(self, iterable: Any, /) -> None:
        for item in iterable:
            self.append(item)

    def extendleft(self, iterable: Any, /) -> None:
        for item in iterable:
            self.appendleft(item)

    def __iadd__(self, iterable: Any) -> "Deque":
        self.extend(iterable)
        return self

    def clear(self) -> None:
        self.length = 0
        self.version += 1

    def copy(self) -> "Deque":
        return deque_of(self, self.maxlen)

    def rotate(self, steps: Any = 1, /) -> None:
        count = as_int(steps)
        if self.length > 1:
            self.version += 1
            count %= self.length
            if 2 * count <= self.length:
                for _ in range(count):
                    self.appendleft(self.pop())
            else:
                for _ in range(self.length - count):
                    self.append(self.popleft())

    def __len__(self) -> int:
        return self.length

    def __bool__(self) -> bool:
        return self.length != 0

    def __getitem__(self, index: Any) -> Any:
        return self.items[self.place(position_of(index, self.length))]

    def __setitem__(self, index: Any, item: Any) -> None:
        self.items[self.place(position_of(index, self.length))] = item

    def __iter__(self) -> Iterator[Any]:
        return self.walk(self.version, False)

    def __reversed__(self) -> Iterator[Any]:
        return self.walk(self.version, True)

    @unchecked
    def walk(self, version: int, backwards: bool) -> Iterator[Any]:
        done = 0
        while self.version == version:
            if done == self.length:
                return
            yield self.items[self.place(self.length - 1 - done if backwards else done)]
            done += 1
        bail()

    def __contains__(self, item: Any) -> bool:
        return occurs(item, self)

    def count(self, item: Any, /) -> int:
        return occurrences(item, self)

    def index(self, item: Any, /, *bounds: Any) -> int:
        if len(bounds) > 0:
            return list_of(self).index(item, *bounds)
        version = self.version
        for position, candidate in enumerate(self):
            if same(candidate, item):
                if self.version != version:
                    bail()
                return position
        raise ValueError

    def remove(self, item: Any, /) -> None:
        position = self.index(item)
        while position > 0:
            self[position] = self[position - 1]
            position -= 1
        self.popleft()

    def __eq__(self, other: Any) -> Any:
        return equal_sequences(self, other) if isinstance(other, Deque) else NotImplemented

    def __ne__(self, other: Any) -> Any:
        return not equal_sequences(self, other) if isinstance(other, Deque) else NotImplemented


@replaces(deque)
def deque_of(iterable: Any = (), maxlen: Any = None) -> Deque:
    if maxlen is not None and as_int(maxlen) < 0:
        bail()
    result = Deque(None if maxlen is None else as_int(maxlen))
    result.extend(iterable)
    return result
