"""Record files: pairs in their own order, for iteration and for the next job."""

import marshal
from collections.abc import Iterable
from io import BytesIO
from typing import Any, NamedTuple

from mapfold.storage.pairs import as_pair
from mapfold.storage.scratch import read_range
from mapfold.storage.values import ATOMS, dump_items, has_pickles, load_items, store

_PAGE_PAIRS = 2048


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


def leading_pages(pages: Iterable[Page], count: int) -> list[Page]:
    """The pages of the first `count` pairs."""
    kept = []
    for page in pages:
        if 0 < count < page.pairs:
            stream = BytesIO(read_range(page.path, page.start, page.end))
            for _ in range(2 * count):
                marshal.load(stream)
            page = page._replace(end=page.start + stream.tell(), pairs=count)
        if count > 0:
            kept.append(page)
        count -= page.pairs
    return kept


class RecordFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self._pages: list[Page] = []
        self._stored: list[Any] = []
        self._paged = 0

    @property
    def pairs(self) -> int:
        return self._paged + len(self._stored) // 2

    def write(self, pairs: Iterable[Any]) -> None:
        stored = self._stored
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            stored += (
                key if type(key) in ATOMS else store(key),
                value if type(value) in ATOMS else store(value),
            )
            if len(stored) >= 2 * _PAGE_PAIRS:
                self._flush()

    def add(self, data: bytes | memoryview, pairs: int) -> None:
        """Append pairs that are already items, none of them a pickle."""
        self._flush()
        self._append(data, pairs, pickled=False)

    def finish(self) -> list[Page]:
        self._flush()
        return self._pages

    def _flush(self) -> None:
        self._append(dump_items(self._stored), len(self._stored) // 2, has_pickles(self._stored))
        self._stored.clear()

    def _append(self, data: bytes | memoryview, pairs: int, pickled: bool) -> None:
        if pairs:
            start = self._pages[-1].end if self._pages else 0
            with open(self.path, "ab") as file:
                file.write(data)
            self._paged += pairs
            self._pages.append(Page(self.path, start, start + len(data), pairs, pickled))
