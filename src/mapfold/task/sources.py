"""Where a task's records come from. A source is a small description that can be divided and resumed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise, repeat
from typing import Any, NamedTuple, TypeVar

from mapfold.errors import brief
from mapfold.storage.keys import encode_key
from mapfold.storage.merging import merge_groups
from mapfold.storage.records import Page
from mapfold.storage.runs import Run, RunSlice, cut_keys, slice_run
from mapfold.storage.text import Block, BlockReader, Split, line_number

Piece = TypeVar("Piece")

_BATCH_RECORDS = 512


class Batch(NamedTuple):
    """Arguments for a user's function. `locate` says where one came from, given its index, key and value."""

    records: Iterable[tuple[Any, Any]]
    locate: Callable[[int, Any, Any], str]


# Given how many of a batch's records are done and the last one's key: the source of all that follows.
Resume = Callable[[int, Any], "Source"]


def line_batch(block: Block) -> Batch:
    def locate(index: int, _: object, line: str) -> str:
        return f"{block.file.name}, line {line_number(block.file, block.offset) + index}: {brief(line)}"

    return Batch(zip(repeat(block.file.name), block.lines()), locate)


def memory_batch(records: Iterable[Any], first: int) -> Batch:
    return Batch(
        zip(repeat(None), records), lambda index, _, value: f"record {first + index + 1}: {brief(value)}"
    )


def pair_batch(pairs: Iterable[tuple[Any, Any]]) -> Batch:
    return Batch(pairs, lambda _, key, value: f"the record {brief((key, value))}")


def group_batch(groups: Iterable[tuple[Any, Iterator[Any]]]) -> Batch:
    return Batch(groups, lambda _, key, values: f"the key {brief(key)}")


class TextSource(NamedTuple):
    splits: list[Split]

    @property
    def size(self) -> int:
        return sum(split.end - split.start for split in self.splits)

    def batches(self) -> Iterator[tuple[Batch, Resume]]:
        reader = BlockReader()
        for index, split in enumerate(self.splits):
            for block in reader.read(split):
                yield line_batch(block), partial(self.after, index, block)

    def after(self, index: int, block: Block, done: int, _: object) -> "Source":
        split = self.splits[index]
        start = min(block.offset_after(done), split.end)
        return TextSource([split._replace(start=start), *self.splits[index + 1 :]])

    def divide(self, parts: int) -> list["Source"]:
        return [TextSource([Split(*span) for span in share]) for share in _share_out(self.splits, parts)]


class MemorySource(NamedTuple):
    """Records that the driver holds. `first` is how many came before them."""

    records: Sequence[Any]
    first: int = 0

    @property
    def size(self) -> int:
        """An estimate, from a sample."""
        sample = self.records[:: len(self.records) // 64 + 1]
        sizes = [1 + len(record) if isinstance(record, str | bytes) else 8 for record in sample]
        return sum(sizes) * len(self.records) // max(1, len(sizes))

    def batches(self) -> Iterator[tuple[Batch, Resume]]:
        for start in range(0, len(self.records), _BATCH_RECORDS):
            records = self.records[start : start + _BATCH_RECORDS]
            yield memory_batch(records, self.first + start), partial(self.after, start)

    def after(self, start: int, done: int, _: object) -> "Source":
        return MemorySource(self.records[start + done :], self.first + start + done)

    def divide(self, parts: int) -> list["Source"]:
        return [
            MemorySource(self.records[start:end], self.first + start)
            for [(_, start, end)] in _share_out([(None, 0, len(self.records))], parts)
        ]


class PageSlice(NamedTuple):
    """The pairs of a page from number `start` up to, but not including, `end`."""

    page: Page
    start: int
    end: int


class PageSource(NamedTuple):
    """Pairs in record files: an earlier job's output, or a stream that the driver has copied."""

    slices: list[PageSlice]

    @staticmethod
    def of(pages: Iterable[Page]) -> "PageSource":
        return PageSource([PageSlice(page, 0, page.pairs) for page in pages])

    @property
    def size(self) -> int:
        return sum((page.end - page.start) * (end - start) // page.pairs for page, start, end in self.slices)

    def batches(self) -> Iterator[tuple[Batch, Resume]]:
        for index, (page, start, end) in enumerate(self.slices):
            yield pair_batch(page.load()[start:end]), partial(self.after, index)

    def after(self, index: int, done: int, _: object) -> "Source":
        page, start, end = self.slices[index]
        return PageSource([PageSlice(page, start + done, end), *self.slices[index + 1 :]])

    def divide(self, parts: int) -> list["Source"]:
        return [PageSource([PageSlice(*span) for span in share]) for share in _share_out(self.slices, parts)]


class KeyRange(NamedTuple):
    """The groups of `runs` whose encoded keys are from `low` up to, but not including, `high`."""

    runs: list[Run]
    low: bytes = b""
    high: bytes | None = None

    @property
    def size(self) -> int:
        return sum(part.end - part.start for part in self.slices())

    def slices(self) -> list[RunSlice]:
        """The exact bytes of this range, in the order that breaks ties."""
        slices = (slice_run(run, self.low, self.high) for run in self.runs)
        return [part for part in slices if part.start < part.end]

    def batches(self) -> Iterator[tuple[Batch, Resume]]:
        yield group_batch(merge_groups(self.slices())), self.after

    def after(self, _: int, key: object) -> "Source":
        return self._replace(low=encode_key(key) + b"\0")

    def divide(self, parts: int) -> list["Source"]:
        bounds = [self.low, *cut_keys(self.runs, self.low, self.high, parts)]
        ranges: list[Source] = [KeyRange(self.runs, low, high) for low, high in pairwise(bounds)]
        return [*ranges, KeyRange(self.runs, bounds[-1], self.high)]


Source = TextSource | MemorySource | PageSource | KeyRange


def _share_out(spans: Sequence[tuple[Piece, int, int]], parts: int) -> list[list[tuple[Piece, int, int]]]:
    """Cut a sequence of (piece, start, end) into at most `parts` sequences of equal total length."""
    share = -(-sum(end - start for _, start, end in spans) // parts)
    shares: list[list[tuple[Piece, int, int]]] = []
    room = 0
    for piece, start, end in spans:
        while start < end:
            if room == 0:
                shares.append([])
                room = share
            taken = min(room, end - start)
            shares[-1].append((piece, start, start + taken))
            start, room = start + taken, room - taken
    return shares
