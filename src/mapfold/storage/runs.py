"""Key-sorted runs with a sparse index, laid out as `runtime.layout` says."""

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import NamedTuple

from mapfold.runtime.layout import ENTRY_HEADER, ENTRY_HEADER_SIZE, RUN_PADDING
from mapfold.storage.scratch import read_range

HEADER = struct.Struct(ENTRY_HEADER)
# Small, since a merge holds this much of every run, and its entries should stay in the CPU's cache.
_READ_SIZE = 16 << 10
_WRITE_SIZE = 256 << 10

# Key, spelling, values, and their count, which is negative for one value repeated.
Entry = tuple[bytes, bytes, bytes, int]


class Run(NamedTuple):
    """`samples` is the index: the key and file offset of the first entry, and of one in each stride."""

    path: str
    start: int
    end: int
    entries: int
    samples: list[tuple[bytes, int]]
    pickled: bool


class RunSlice(NamedTuple):
    """Whole entries of a run, between two file offsets."""

    run: Run
    start: int
    end: int


def index_stride(run_size: int) -> int:
    return max(1, min(64 << 10, run_size // 64))


def pack_entry(key: bytes, spelling: bytes, values: bytes, count: int) -> bytes:
    return HEADER.pack(len(key), len(spelling), len(values), count) + key + spelling + values


class RunFile:
    """The file that takes all the runs of one task. With `leading_keys`, it drops each run's later keys."""

    def __init__(self, path: str, leading_keys: int | None = None) -> None:
        self.path = path
        self._leading_keys = leading_keys
        self.runs: list[Run] = []

    def add_entries(self, ordered: Iterable[Entry], pickled: bool) -> None:
        """Append a run, which is never held whole."""
        if self._leading_keys is not None:
            groups = islice(groupby(ordered, itemgetter(0)), self._leading_keys)
            ordered = chain.from_iterable(group for _, group in groups)
        start = end = self._size
        samples: list[tuple[bytes, int]] = []
        next_sample = entries = 0
        with open(self.path, "ab", _WRITE_SIZE) as file:
            for key, spelling, values, count in ordered:
                if end >= next_sample:
                    samples.append((key, end))
                    next_sample = end + index_stride(end - start)
                end += file.write(pack_entry(key, spelling, values, count))
                entries += 1
        if entries:
            # The stride grew with the run. Keep the first sample in each stride of its final size.
            stride = index_stride(end - start)
            kept = {(offset - start) // stride: (key, offset) for key, offset in reversed(samples)}
            self.runs.append(Run(self.path, start, end, entries, [*reversed(kept.values())], pickled))

    def add(
        self, data: bytes | memoryview, entries: int, sampled: Iterable[int], pickled: bool = False
    ) -> None:
        """Append a finished run. `sampled` are the offsets in `data` of the entries to index, from zero."""
        if self._leading_keys is not None and self._leading_keys < entries:
            self.add_entries(_entries_in(data), pickled)
            return
        if not entries:
            return
        start = self._size
        samples = []
        for offset in sampled:
            key_start = offset + ENTRY_HEADER_SIZE
            key_end = key_start + HEADER.unpack_from(data, offset)[0]
            samples.append((bytes(data[key_start:key_end]), start + offset))
        with open(self.path, "ab") as file:
            file.write(data)
        self.runs.append(Run(self.path, start, start + len(data), entries, samples, pickled))

    def finish(self) -> list[Run]:
        if self.runs:
            with open(self.path, "ab") as file:
                file.write(bytes(RUN_PADDING))
        return self.runs

    @property
    def _size(self) -> int:
        return self.runs[-1].end if self.runs else 0


def _entries_in(data: bytes | memoryview) -> Iterator[Entry]:
    start = 0
    while start < len(data):
        end = start + ENTRY_HEADER_SIZE + sum(HEADER.unpack_from(data, start)[:3])
        yield from unpack_entries(bytes(data[start:end]))
        start = end


def unpack_entries(data: bytes) -> Iterator[Entry]:
    """The whole entries in `data`."""
    return iter(_unpack(data)[0])


def _unpack(data: bytes) -> tuple[list[Entry], int, int]:
    """The whole entries in `data`, where they end, and the size of the next if its header is there."""
    entries: list[Entry] = []
    position, size = 0, len(data)
    while (key_start := position + ENTRY_HEADER_SIZE) <= size:
        key_size, spelling_size, values_size, count = HEADER.unpack_from(data, position)
        key_end = key_start + key_size
        values_start = key_end + spelling_size
        end = values_start + values_size
        if end > size:
            return entries, position, end - position
        entries.append((data[key_start:key_end], data[key_end:values_start], data[values_start:end], count))
        position = end
    return entries, position, 0


def read_batches(part: RunSlice, on_read: Callable[[int], None] | None = None) -> Iterator[list[Entry]]:
    """Stream a slice's entries in lists. No file stays open, so any number of runs can be merged."""
    offset, next_size = part.start, 0
    while offset < part.end:
        entries, used, next_size = _unpack(
            read_range(part.run.path, offset, min(offset + _READ_SIZE + next_size, part.end))
        )
        offset += used
        if on_read:
            on_read(used)
        if entries:
            yield entries


def read_entries(part: RunSlice) -> Iterator[Entry]:
    return chain.from_iterable(read_batches(part))


def slice_run(run: Run, low: bytes, high: bytes | None) -> RunSlice:
    """Exactly the entries whose keys are from `low` up to, but not including, `high`."""
    return RunSlice(run, _seek(run, low), run.end if high is None else _seek(run, high))


def _seek(run: Run, key: bytes) -> int:
    before = bisect_left(run.samples, key, key=itemgetter(0))
    if before == 0:
        return run.start
    offset = run.samples[before - 1][1]
    for found, spelling, values, _ in read_entries(RunSlice(run, offset, run.end)):
        if found >= key:
            break
        offset += ENTRY_HEADER_SIZE + len(found) + len(spelling) + len(values)
    return offset


def cut_keys(runs: Sequence[Run], low: bytes, high: bytes | None, parts: int) -> list[bytes]:
    """Fewer than `parts` keys that cut a key range into pieces of about equal size."""
    weighted = sorted(
        (key, end - start)
        for run in runs
        for (key, start), (_, end) in zip(run.samples, [*run.samples[1:], (b"", run.end)], strict=True)
        if low <= key and (high is None or key < high)
    )
    total = sum(weight for _, weight in weighted)
    cuts: list[bytes] = []
    passed, previous = 0, None
    for key, weight in weighted:
        if key != previous and passed * parts >= total * (len(cuts) + 1):
            cuts.append(key)
        passed += weight
        previous = key
    return cuts


def partition_bounds(runs: Sequence[Run]) -> list[bytes]:
    """A key just past each partition, for keys that are tuples with the partition's text first."""
    bounds = [b""]
    while rests := [part for run in runs if (part := slice_run(run, bounds[-1], None)).start < part.end]:
        least = min(next(read_entries(part))[0] for part in rests)
        bounds.append(least[: least.index(b"\0\0")] + b"\0\1")
    return bounds[1:]
