"""The map side of the shuffle, in CPython: group pairs in a dict, and drain it to a sorted run.

The two loops here run once for every pair of a job, so they test the commonest types first and in line.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from marshal import dumps
from typing import Any

from mapfold.errors import BadKeyError, BadPairError, brief
from mapfold.runtime.layout import MARSHAL_VERSION
from mapfold.runtime.summaries import COUNT, SUM, stand_ins
from mapfold.storage.allowance import allowance
from mapfold.storage.keys import SCALAR_KEY_TYPES, check_key, encode_key
from mapfold.storage.pairs import as_pair
from mapfold.storage.runs import Entry, Run, RunFile
from mapfold.storage.values import ATOMS, dump_items, load_items, store

# The table drains when it holds about this many bytes, however much memory there is.
TABLE_LIMIT = 144 << 20

# The most bytes in a key or a value that is shuffled.
LARGEST_ITEM = 1 << 30

# What the parts of a table take in memory, beyond the bytes that they hold.
_TEXT_KEY_SIZE = 64
_OTHER_KEY_SIZE = 350
_TOTAL_SIZE = 32
_GROUP_SIZE = 128

# A group of more bytes is cut into neighbouring entries, so that its values can stream.
ENTRY_SIZE = 32 << 10

# Combining a group no larger than its summary would gain nothing.
_MAX_STAND_INS = 4


class NotCombinable(Exception):
    """A task that was combining early met a value that is not exactly an int. Its stage must run again."""


# An entry's items, and their count.
Values = tuple[bytes, int]


class _Group(bytearray):
    """The items of a key's latest `length` values, which follow those of its `full` entries.

    Marshalling each value as it comes copies it while it is in the CPU's cache, and into far less memory.
    """

    __slots__ = ("full", "length")
    full: list[Values] | None
    length: int


class Grouper:
    """`observed` is what the reducer sees of its values, in bits of `runtime.summaries`, or None to keep all.

    `only_ints` says whether every value so far was exactly an int, and `has_combined` whether any
    were replaced by stand-ins. A stage stands unless one task has combined and another has met a non-int.
    """

    def __init__(self, path: str, observed: int | None, leading_keys: int | None = None) -> None:
        self.file = RunFile(path, leading_keys)
        self.only_ints = True
        self.has_combined = False
        self.observed = observed
        # Each key's total if only a sum or only a count is observed, and otherwise its `_Group`.
        self._table: dict[Any, Any] = {}
        # The keys that are not plain strings, by their encoding.
        self._other_keys: dict[bytes, Any] = {}
        self._room = self._limit = min(TABLE_LIMIT, allowance().table)
        self._pickled = False

    def write(self, pairs: Iterable[Any]) -> None:
        self._collect(self._add_up(iter(pairs)) if self.observed in (SUM, COUNT) else pairs)

    def drain(self) -> None:
        """Write the table as a run, and empty it."""
        if self._table:
            self.file.add_entries(self._entries(), self._pickled)
        self._table.clear()
        self._other_keys.clear()
        self._room, self._pickled = self._limit, False

    def _spill(self) -> None:
        before = self.file.size
        self.drain()
        allowance().spilled_bytes += self.file.size - before

    def finish(self) -> list[Run]:
        self.drain()
        return self.file.finish()

    def stop_combining(self) -> None:
        """Call before taking a value that is not an int."""
        if self.has_combined:
            raise NotCombinable
        self.only_ints, self.observed = False, None

    def _add_up(self, pairs: Iterator[Any]) -> Iterable[Any]:
        """Keep a total for each key. Gives the pairs that are left if the very first value is not an int."""
        totals, counting = self._table, self.observed == COUNT
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            if type(key) is not str and type(key) not in SCALAR_KEY_TYPES:
                check_key(key)
            if type(value) is not int:
                self.stop_combining()
                return chain([pair], pairs)
            if counting:
                value = 1
            total = totals.get(key)
            if total is not None:
                totals[key] = total + value
                continue
            self._room -= self._admit(key) + _TOTAL_SIZE
            totals[key], self.has_combined = value, True
            if self._room < 0:
                self._spill()
        return ()

    def _collect(self, pairs: Iterable[Any]) -> None:
        groups, room = self._table, self._room
        stored, item = object(), b""
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            if type(key) is not str and type(key) not in SCALAR_KEY_TYPES:
                check_key(key)
            # Many pairs in a row often share one value. What is stored is immutable, or a private copy.
            if value is not stored:
                if self.only_ints and type(value) is not int:
                    self.stop_combining()
                if type(value) in ATOMS:
                    stored = value
                else:
                    stored = store(value)
                    self._pickled |= type(stored) is bytes
                item = dumps(stored, MARSHAL_VERSION)
            group = groups.get(key)
            if group is None:
                room -= self._admit(key) + _GROUP_SIZE
                group = groups[key] = _Group()
                group.full, group.length = None, 0
            elif len(group) >= ENTRY_SIZE:
                self._close_entry(group)
            group.length += 1
            group += item
            room -= len(item)
            if room < 0:
                check_size(len(item))
                self._spill()
                room, stored = self._room, object()
        self._room = room

    def _admit(self, key: Any) -> int:
        """Gives a new key's size. Encoding it now refuses an illegal one while its record is known."""
        if type(key) is str:
            if len(key) > LARGEST_ITEM // 4:
                check_size(len(encode_key(key)))
            return _TEXT_KEY_SIZE + key.__sizeof__()
        encoded = encode_key(key)
        check_size(len(encoded))
        if (earlier := self._other_keys.setdefault(encoded, key)) is not key:
            raise BadKeyError(f"the keys {brief(earlier)} and {brief(key)} differ, but neither sorts first")
        return _OTHER_KEY_SIZE + 4 * len(encoded)

    def _close_entry(self, group: _Group) -> None:
        group.full = group.full or []
        group.full += self._latest_values(group)
        group.clear()
        group.length = 0

    def _latest_values(self, group: _Group) -> list[Values]:
        if self.observed is None or group.length <= _MAX_STAND_INS:
            return [(bytes(group), group.length)]
        self.has_combined = True
        values = load_items(bytes(group), group.length, pickled=False)
        return _summary(self.observed, len(values), sum(values), min(values), max(values))

    def _entries(self) -> Iterator[Entry]:
        for key, encoded, spelling in self._keys_in_order():
            held = self._table.pop(key)
            if self.observed == SUM:
                yield encoded, spelling, dumps(held, MARSHAL_VERSION), 1
            elif self.observed == COUNT:
                for items, count in _summary(COUNT, held):
                    yield encoded, spelling, items, count
            else:
                for items, count in (*(held.full or ()), *self._latest_values(held)):
                    yield encoded, spelling, items, count

    def _keys_in_order(self) -> Iterator[tuple[Any, bytes, bytes]]:
        """Each key, with its encoding and its spelling."""
        # Strings come first, and sort as their UTF-8 does, so each is encoded only as it is written.
        texts = [key for key in self._table if isinstance(key, str)]
        texts.sort(key=str.__str__ if self._other_keys else None)
        for key in texts:
            spelling = b"" if type(key) is str else dump_items([store(key)])
            yield key, str.encode(key, "utf-8", "surrogatepass"), spelling
        for encoded in sorted(self._other_keys):
            if not isinstance(key := self._other_keys[encoded], str):
                yield key, encoded, dump_items([store(key)])


def check_size(size: int) -> None:
    if size > LARGEST_ITEM:
        raise BadPairError(
            f"a key or value of {size >> 20:,} MB is past the limit of {LARGEST_ITEM >> 20:,} MB: "
            "yield it in parts"
        )


def _summary(observed: int, count: int, total: int = 0, low: int = 0, high: int = 0) -> list[Values]:
    return [
        (dumps(value, MARSHAL_VERSION), 1 if times == 1 else -times)
        for value, times in stand_ins(observed, count, total, low, high)
        if times
    ]
