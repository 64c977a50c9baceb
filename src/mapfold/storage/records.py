"""Record files: pairs in their own order, for iteration and for the next job."""

from collections.abc import Iterable
from marshal import dumps
from typing import Any, NamedTuple

from mapfold.runtime.layout import MARSHAL_VERSION
from mapfold.storage.pairs import as_pair
from mapfold.storage.scratch import read_range
from mapfold.storage.values import ATOMS, load_items, size_of_items, store

_PAGE_SIZE = 128 << 10


class Page(NamedTuple):
    """Bytes of a record file that are read together: a key's item, then its value's, `pairs` times."""

    path: str
    start: int
    end: int
    pairs: int
    pickled: bool

    def load(self) -> list[tuple[Any, Any]]:
        items = iter(load_items(read_range(self.path, self.start, self.end), 2 * self.pairs, self.pickled))
        return list(zip(items, items, strict=True))

    def leading(self, count: int) -> "Page":
        size = size_of_items(read_range(self.path, self.start, self.end), 2 * count)
        return self._replace(end=self.start + size, pairs=count)


def leading_pages(pages: Iterable[Page], count: int) -> list[Page]:
    """The pages of the first `count` pairs."""
    kept = []
    for page in pages:
        if 0 < count < page.pairs:
            page = page.leading(count)
        if count > 0:
            kept.append(page)
        count -= page.pairs
    return kept


class RecordFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self._pages: list[Page] = []
        self.pairs = 0
        # What is not yet in a page.
        self._items = bytearray()
        self._paged, self._pickled = 0, False

    def write(self, pairs: Iterable[Any]) -> None:
        items = self._items
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            if type(key) not in ATOMS or type(value) not in ATOMS:
                key, value = store(key), store(value)
                self._pickled |= type(key) is bytes or type(value) is bytes
            items += dumps(key, MARSHAL_VERSION)
            items += dumps(value, MARSHAL_VERSION)
            self.pairs += 1
            if len(items) >= _PAGE_SIZE:
                self._flush()

    def add(self, data: bytes | memoryview, pairs: int) -> None:
        """Append pairs that are already items, none of them a pickle."""
        self._flush()
        self.pairs += pairs
        self._append(data, pickled=False)

    def finish(self) -> list[Page]:
        self._flush()
        return self._pages

    def _flush(self) -> None:
        self._append(self._items, self._pickled)
        self._items.clear()
        self._pickled = False

    def _append(self, data: bytes | bytearray | memoryview, pickled: bool) -> None:
        if pairs := self.pairs - self._paged:
            start = self._pages[-1].end if self._pages else 0
            with open(self.path, "ab") as file:
                file.write(data)
            self._paged = self.pairs
            self._pages.append(Page(self.path, start, start + len(data), pairs, pickled))
