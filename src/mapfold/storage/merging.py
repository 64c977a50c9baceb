"""Merging runs into groups, in CPython.

Each run is read a batch of entries at a time. Below the least key that ends a batch, every group is whole
in memory, so those are sorted and decoded in bulk. The group of that key may go on, so it streams.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, repeat
from operator import itemgetter
from typing import Any

from mapfold.storage import meter
from mapfold.storage.runs import Entry, RunSlice, read_batches
from mapfold.storage.values import load_items

Group = tuple[Any, Iterator[Any]]

# Values are loaded together up to about this many bytes, and stream beyond.
_EAGER_SIZE = 512 << 10

_BY_KEY = itemgetter(0)


class _Cursor:
    """`entries` are the next of one slice. There are none only at its end."""

    def __init__(self, part: RunSlice) -> None:
        self._batches = read_batches(part, meter.advance)
        self.entries: list[Entry] = next(self._batches, [])

    def take_below(self, key: bytes) -> list[Entry]:
        return self._take(bisect_left(self.entries, key, key=_BY_KEY))

    def take_group(self, key: bytes) -> Iterator[Entry]:
        while self.entries and self.entries[0][0] == key:
            yield from self._take(bisect_right(self.entries, key, key=_BY_KEY))

    def _take(self, count: int) -> list[Entry]:
        taken = self.entries[:count]
        del self.entries[:count]
        self.entries = self.entries or next(self._batches, [])
        return taken


def merge_groups(slices: Sequence[RunSlice]) -> Iterator[Group]:
    """Each key as first spelled, with its values. Ties go to the earlier slice, which keeps input order."""
    return chain.from_iterable(_rounds(slices))


def _rounds(slices: Sequence[RunSlice]) -> Iterator[Iterable[Group]]:
    pickled = any(part.run.pickled for part in slices)
    cursors = [_Cursor(part) for part in slices]
    while cursors := [cursor for cursor in cursors if cursor.entries]:
        bound = min(cursor.entries[-1][0] for cursor in cursors)
        below: list[Entry] = []
        for cursor in cursors:
            below += cursor.take_below(bound)
        if below:
            # The sort is stable, and merges the ordered stretches that it finds.
            below.sort(key=_BY_KEY)
            yield _whole_groups(below, pickled)
        yield groups_of(chain.from_iterable([cursor.take_group(bound) for cursor in cursors]), pickled)


def _whole_groups(ordered: list[Entry], pickled: bool) -> Iterable[Group]:
    """Like `groups_of`, but with one call of `marshal` for all the values."""
    keys, spellings, items, counts = zip(*ordered, strict=True)
    if min(counts) < 0 or sum(map(len, items)) > _EAGER_SIZE:
        return groups_of(ordered, pickled)
    values = load_items(b"".join(items), sum(counts), pickled)
    # A dict keeps a key's first place and its last value, which here is where its group ends.
    ends = dict(zip(keys, accumulate(counts), strict=True))
    groups = map(iter, map(values.__getitem__, map(slice, [0, *ends.values()], ends.values())))
    if not any(spellings):
        return zip([key.decode("utf-8", "surrogatepass") for key in ends], groups, strict=True)
    firsts = dict(zip(reversed(keys), reversed(ordered), strict=True))
    return zip([key_of(firsts[key]) for key in ends], groups, strict=True)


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
            values += load_items(data, count, pickled)
        else:
            yield key, iter(values)


def key_of(entry: Entry) -> Any:
    encoded, spelling, _, _ = entry
    return load_items(spelling, 1)[0] if spelling else encoded.decode("utf-8", "surrogatepass")


def values_of(entry: Entry, pickled: bool) -> Iterable[Any]:
    _, _, data, count = entry
    if count > 0:
        return load_items(data, count, pickled)
    (value,) = load_items(data, 1, pickled)
    if type(value) is int:
        return repeat(value, -count)
    return (load_items(data, 1, pickled)[0] for _ in range(-count))
