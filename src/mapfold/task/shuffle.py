"""The map side of the shuffle, in CPython: group pairs in a dict, and drain it to a sorted run."""

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from mapfold.errors import BadKeyError
from mapfold.runtime.summaries import MAX, MIN, SUM, stand_ins, tracked
from mapfold.storage.keys import SCALAR_KEY_TYPES, encode_key
from mapfold.storage.runs import Run, RunFile, pack_entry
from mapfold.storage.values import ATOMS, dump_items, store

# The table drains when its weight passes the limit. A unit is about one small value's memory.
TABLE_LIMIT = 6_000_000
_KEY_WEIGHT = 4
_OBJECT_WEIGHT = 4
_BYTES_PER_UNIT = 32

# A larger group is cut into neighbouring entries, so that its values can stream.
ENTRY_VALUES = 4096

# Combining a group no larger than its summary would gain nothing.
_MAX_STAND_INS = 4


class NotCombinable(Exception):
    """A task that was combining early met a value that is not exactly an int. Its stage must run again."""


class Grouper:
    """`observed` is what the reducer sees of its values, in bits of `runtime.summaries`, or None to keep all.

    `only_ints` says whether every value so far was exactly an int, and `has_combined` whether any
    were replaced by stand-ins. A stage stands unless one task has combined and another has met a non-int.
    """

    def __init__(self, path: str, observed: int | None) -> None:
        self.file = RunFile(path)
        self.only_ints = True
        self.has_combined = False
        self.observed = observed
        self._groups: dict[Any, list[Any]] = {}
        self._encoded: dict[Any, bytes] = {}
        self._weight = 0
        self._key_weight = 0
        self._pickled = False

    def write(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        groups = self._groups
        room = TABLE_LIMIT - self._weight
        for key, value in pairs:
            # A dict would take an illegal key for a legal one that equals it, so types are checked first.
            if type(key) is not str and type(key) not in SCALAR_KEY_TYPES:
                _check_compound(key)
            if type(value) is not int:
                if self.only_ints:
                    self.stop_combining()
                if type(value) is str:
                    room -= 1 + len(value) // _BYTES_PER_UNIT
                elif type(value) not in ATOMS:
                    value = store(value)
                    room -= _OBJECT_WEIGHT + len(value) // (_BYTES_PER_UNIT if type(value) is bytes else 1)
                    self._pickled |= type(value) is bytes
            group = groups.get(key)
            if group is None:
                groups[key] = [value]
                text = key if type(key) is str else self._encoded.setdefault(key, encode_key(key))
                weight = _KEY_WEIGHT + len(text) // _BYTES_PER_UNIT
                self._key_weight += weight
                room -= weight
            else:
                group.append(value)
            room -= 1
            if room < 0:
                room = self._make_room()
        self._weight = TABLE_LIMIT - room

    def drain(self) -> None:
        """Write the table as a run, and empty it."""
        encoded = self._encoded
        if len(set(encoded.values())) < len(encoded):
            raise BadKeyError("two unequal keys cannot be ordered, because their classes have the same name")
        if self.observed == SUM:
            self._sum_in_place()
        rows = [
            (encode_key(key), b"", values)
            if type(key) is str
            else (encoded[key], dump_items([store(key)]), values)
            for key, values in self._groups.items()
        ]
        self._groups.clear()
        encoded.clear()
        rows.sort(key=itemgetter(0))
        entries = []
        for key, spelling, values in rows:
            if len(values) <= (ENTRY_VALUES if self.observed is None else _MAX_STAND_INS):
                entries.append(pack_entry(key, spelling, dump_items(values), len(values)))
            else:
                entries += (pack_entry(key, spelling, *chunk) for chunk in self._chunks(values))
        del rows
        self.file.add_entries(entries, self._pickled)
        self._weight, self._key_weight, self._pickled = 0, 0, False

    def finish(self) -> list[Run]:
        self.drain()
        return self.file.finish()

    def stop_combining(self) -> None:
        """Call before taking a value that is not an int."""
        if self.has_combined:
            raise NotCombinable
        self.only_ints, self.observed = False, None

    def _make_room(self) -> int:
        # Summing in place spares writing, and later merging, the same keys many times.
        weight = self._key_weight + len(self._groups)
        if self.observed == SUM and weight < TABLE_LIMIT * 3 // 4:
            self._sum_in_place()
            return TABLE_LIMIT - weight
        self.drain()
        return TABLE_LIMIT

    def _sum_in_place(self) -> None:
        self.has_combined |= bool(self._groups)
        for values in self._groups.values():
            if len(values) > 1:
                values[:] = (sum(values),)

    def _chunks(self, values: list[Any]) -> Iterator[tuple[bytes, int]]:
        """The items and count of each entry of a large group."""
        if self.observed is None:
            for start in range(0, len(values), ENTRY_VALUES):
                chunk = values[start : start + ENTRY_VALUES]
                yield dump_items(chunk), len(chunk)
            return
        self.has_combined = True
        needed = tracked(self.observed)
        total = sum(values) if needed & SUM else 0
        low = min(values) if needed & MIN else 0
        high = max(values) if needed & MAX else 0
        for value, times in stand_ins(self.observed, len(values), total, low, high):
            if times:
                yield dump_items([value]), 1 if times == 1 else -times


def _check_compound(key: Any) -> None:
    if type(key) is tuple:
        for part in key:
            if type(part) not in SCALAR_KEY_TYPES:
                _check_compound(part)
    else:
        encode_key(key)
