"""Merging runs into groups, in CPython."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, groupby, repeat
from operator import itemgetter
from typing import Any

from mapfold.storage.runs import Entry, RunSlice, read_entries
from mapfold.storage.values import load_items

# A group is loaded whole up to about this many bytes, and streams beyond.
_EAGER_SIZE = 256 << 10

_BY_KEY = itemgetter(0)


def merge_groups(slices: Sequence[RunSlice]) -> Iterator[tuple[Any, Iterator[Any]]]:
    """Each key as first spelled, with its values. Ties go to the earlier slice, which keeps input order."""
    pickled = any(part.run.pickled for part in slices)
    return groups_of(merge(*map(read_entries, slices), key=_BY_KEY), pickled)


def groups_of(ordered: Iterable[Entry], pickled: bool) -> Iterator[tuple[Any, Iterator[Any]]]:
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
