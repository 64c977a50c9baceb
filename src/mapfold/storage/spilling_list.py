"""Values that can be read many times, and that go to a file once they outgrow the task's allowance."""

import marshal
import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from mapfold.runtime.layout import MARSHAL_VERSION
from mapfold.storage.allowance import allowance
from mapfold.storage.records import Page
from mapfold.storage.scratch import read_range, unique_path
from mapfold.storage.values import load_items, store

_PAGE_SIZE = 32 << 10
# Several lists may be alive at once, as in a cogroup.
_LISTS_PER_ALLOWANCE = 4


class SpillingList:
    """It copies what is appended, and gives fresh copies each time it is iterated. It pickles as a list.

    >>> held = SpillingList([1, "two"])
    >>> held.append([3])
    >>> len(held), list(held) == list(held) == [1, "two", [3]]
    (3, True)
    """

    __slots__ = ("__weakref__", "_count", "_held", "_held_size", "_items", "_length", "_spilled")

    def __init__(self, values: Iterable[Any] = ()) -> None:
        # In order: pages in the file, full pages in memory, and `_count` items.
        self._spilled: list[Page] = []
        self._held: list[tuple[bytes, int]] = []
        self._items = bytearray()
        self._count = self._length = self._held_size = 0
        for value in values:
            self.append(value)

    def append(self, value: Any) -> None:
        self._items += marshal.dumps(store(value), MARSHAL_VERSION)
        self._count += 1
        self._length += 1
        if len(self._items) >= _PAGE_SIZE:
            self._held.append((bytes(self._items), self._count))
            self._held_size += len(self._items)
            self._items, self._count = bytearray(), 0
            self._spill_if_full()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        if self._count == self._length:
            return iter(load_items(bytes(self._items), self._count))
        return chain.from_iterable(self._pages())

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _pages(self) -> Iterator[list[Any]]:
        # As a generator of this list's, it keeps the file from being removed.
        spilled, held = self._spilled.copy(), [*self._held, (bytes(self._items), self._count)]
        for path, start, end, count, _ in spilled:
            yield load_items(read_range(path, start, end), count)
        for data, count in held:
            yield load_items(data, count)

    def _spill_if_full(self) -> None:
        allowed = allowance()
        has_room = self._held_size <= allowed.group // _LISTS_PER_ALLOWANCE
        if allowed.scratch is None or has_room:
            return
        if self._spilled:
            path = self._spilled[0].path
        else:
            path = unique_path(allowed.scratch, "list")
            weakref.finalize(self, _remove, path)
        with open(path, "ab") as file:
            for data, count in self._held:
                self._spilled.append(Page(path, file.tell(), file.tell() + len(data), count, True))
                allowed.spilled_bytes += file.write(data)
        self._held.clear()


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
