"""Merging runs into groups, in CPython.

Each run is read a batch of entries at a time. Below the least key that ends a batch, every group is whole
in memory, so those are sorted and decoded in bulk. The group of that key may go on, so it streams.

On either tier, a task that has more runs than it can read at once first merges some of them into one.
"""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, chain, groupby, repeat
from operator import itemgetter
from typing import Any, cast

from mapfold.runtime.layout import ENTRY_HEADER_SIZE
from mapfold.storage import meter
from mapfold.storage.allowance import MOST_FAN_IN, allowance
from mapfold.storage.runs import HEADER, READ_SIZE, Entry, RunFile, RunSlice, Unread, read_batches
from mapfold.storage.scratch import read_range, unique_path
from mapfold.storage.values import load_items, stream_items

Group = tuple[Any, Iterator[Any]]

# Values are loaded together up to about this many bytes, and stream beyond.
_EAGER_SIZE = 512 << 10

_LEAST_FAN_IN = 8
# How many times their size in a file small entries take as objects.
_ENTRY_COST = 16

_BY_KEY = itemgetter(0)


class _Cursor:
    """`entries` are the next of one slice. There are none only at its end."""

    def __init__(self, batches: Iterator[list[Entry]]) -> None:
        self._batches = batches
        self.entries: list[Entry] = []
        self._low = 0
        self._take(0)

    def take_below(self, key: bytes) -> list[Entry]:
        return self._take(bisect_left(self.entries, key, key=_BY_KEY))

    def take_group(self, key: bytes) -> Iterator[Entry]:
        while self.entries and self.entries[0][0] == key:
            yield from self._take(bisect_right(self.entries, key, key=_BY_KEY))

    def _take(self, count: int) -> list[Entry]:
        taken = self.entries[:count]
        del self.entries[:count]
        # A round ends at the first cursor to run out, so one that is low would make it a short one.
        if len(self.entries) <= self._low:
            batch = next(self._batches, [])
            self.entries += batch
            self._low = len(batch) // 2
        return taken


def merge_groups(slices: Sequence[RunSlice]) -> Iterator[Group]:
    """Each key as first spelled, with its values. Ties go to the earlier slice, which keeps input order."""
    return chain.from_iterable(_groups_by_round(slices))


def _groups_by_round(slices: Sequence[RunSlice]) -> Iterator[Iterable[Group]]:
    pickled = any(part.run.pickled for part in slices)
    with narrowed(slices, _write_merged) as fewer:
        for entries in _rounds(fewer, meter.advance):
            yield (
                _whole_groups(entries, pickled) if isinstance(entries, list) else groups_of(entries, pickled)
            )


def _rounds(slices: Sequence[RunSlice], on_read: Callable[[int], None] | None) -> Iterator[Iterable[Entry]]:
    """The entries in order: by turns a list of whole groups, and an iterator of one group."""
    read_size = min(max(allowance().merge // _ENTRY_COST // (len(slices) + 1), READ_SIZE // 4), READ_SIZE)
    cursors = [_Cursor(read_batches(part, on_read, read_size)) for part in slices]
    while cursors := [cursor for cursor in cursors if cursor.entries]:
        bound = min(cursor.entries[-1][0] for cursor in cursors)
        below: list[Entry] = []
        for cursor in cursors:
            below += cursor.take_below(bound)
        if below:
            # The sort is stable, and merges the ordered stretches that it finds.
            below.sort(key=_BY_KEY)
            yield below
        yield chain.from_iterable([cursor.take_group(bound) for cursor in cursors])


def _write_merged(slices: Sequence[RunSlice], file: RunFile, pickled: bool) -> None:
    file.add_entries(chain.from_iterable(_rounds(slices, None)), pickled)


@contextmanager
def narrowed(
    slices: Sequence[RunSlice], write_merged: Callable[[Sequence[RunSlice], RunFile, bool], None]
) -> Iterator[Sequence[RunSlice]]:
    """The same entries, in no more slices than can be merged at once. It rewrites as few as it can."""
    fan_in = _fan_in(slices)
    pending, written, at = list(slices), set(), 0
    try:
        while len(pending) > fan_in:
            count = min(fan_in, len(pending) - fan_in + 1)
            at = at if at + count <= len(pending) else 0
            # Only neighbours are merged, so that ties break as they would have.
            taken = pending[at : at + count]
            file = RunFile(unique_path(allowance().scratch or os.path.dirname(taken[0].run.path), "merged"))
            written.add(file.path)
            write_merged(taken, file, any(part.run.pickled for part in taken))
            pending[at : at + count] = [RunSlice(run, run.start, run.end) for run in file.finish()]
            allowance().spilled_bytes += file.size
            for path in written.intersection(part.run.path for part in taken):
                os.unlink(path)
            at += 1
        yield pending
    finally:
        for path in written:
            with suppress(OSError):
                os.unlink(path)


def _fan_in(slices: Sequence[RunSlice]) -> int:
    if len(slices) <= _LEAST_FAN_IN:
        return _LEAST_FAN_IN
    # A cursor holds its key whole.
    heads = (read_range(run.path, at, at + ENTRY_HEADER_SIZE) for run, at, _ in slices[:: len(slices) // 8])
    longest_key = max(sum(HEADER.unpack(head)[:2]) for head in heads)
    return min(max(allowance().merge // max(allowance().window, 2 * longest_key), _LEAST_FAN_IN), MOST_FAN_IN)


def _whole_groups(ordered: list[Entry], pickled: bool) -> Iterable[Group]:
    """Like `groups_of`, but with one call of `marshal` for all the values."""
    keys, spellings, items, counts = zip(*ordered, strict=True)
    if min(counts) < 0 or Unread in map(type, items) or sum(map(len, items)) > _most_eager():
        return groups_of(ordered, pickled)
    values = load_items(b"".join(cast(tuple[bytes, ...], items)), sum(counts), pickled)
    # A dict keeps a key's first place and its last value, which here is where its group ends.
    ends = dict(zip(keys, accumulate(counts), strict=True))
    groups = map(iter, map(values.__getitem__, map(slice, [0, *ends.values()], ends.values())))
    if not any(spellings):
        return zip([key.decode("utf-8", "surrogatepass") for key in ends], groups, strict=True)
    firsts = dict(zip(reversed(keys), reversed(ordered), strict=True))
    return zip([key_of(firsts[key]) for key in ends], groups, strict=True)


def _most_eager() -> int:
    return max(_EAGER_SIZE, allowance().merge // _ENTRY_COST)


def groups_of(ordered: Iterable[Entry], pickled: bool) -> Iterator[Group]:
    for _, entries in groupby(ordered, _BY_KEY):
        values: list[Any] = []
        room = _EAGER_SIZE
        for entry in entries:
            _, _, data, count = entry
            if not values:
                key = key_of(entry)
            room -= len(data)
            if count < 0 or room < 0:
                rest = (values_of(later, pickled) for later in chain([entry], entries))
                yield key, chain(values, chain.from_iterable(rest))
                break
            values += load_items(bytes(data), count, pickled)
        else:
            yield key, iter(values)


def key_of(entry: Entry) -> Any:
    encoded, spelling, _, _ = entry
    return load_items(spelling, 1)[0] if spelling else encoded.decode("utf-8", "surrogatepass")


def values_of(entry: Entry, pickled: bool) -> Iterable[Any]:
    _, _, data, count = entry
    if count > 0 and isinstance(data, Unread):
        return chain.from_iterable(stream_items(data.path, data.start, data.end, count, pickled))
    data = bytes(data)
    if count > 0:
        return load_items(data, count, pickled)
    (value,) = load_items(data, 1, pickled)
    if type(value) is int:
        return repeat(value, -count)
    return (load_items(data, 1, pickled)[0] for _ in range(-count))
