"""The driver's stand-ins for runs and pages that a cluster holds: one for each task's whole output."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from mapfold.engines.cluster import parcels
from mapfold.engines.cluster.backend import Backend, Handle, Want
from mapfold.engines.cluster.parcels import Chunk, Keys, Pairs
from mapfold.engines.cluster.working import Summary
from mapfold.engines.worker import outcome_of
from mapfold.errors import ClusterError
from mapfold.storage.records import Page, leading_pages
from mapfold.storage.runs import Run
from mapfold.storage.scratch import scratch_folder
from mapfold.task.sources import KeyRange, PageSlice, PageSource, Source

_CHUNKS_AT_ONCE = 32

# However many workers there are, a shuffle gets more reducers than this only for each further so many bytes.
_FEW_RANGES = 64
_LEAST_RANGE = 1 << 20


class Held(NamedTuple):
    """A parcel. `scratch` is the setting, for when it is brought here after its job has ended."""

    backend: Backend
    handle: Handle
    stamp: object = None
    copy: Sequence[Chunk] = ()
    scratch: str | None = None

    def want(self, selection: Keys | Pairs) -> Want:
        return Want(self.handle, self.stamp, selection)

    def download(self, folder: str) -> list[Any]:
        """Its runs, pages or parts, in a new file in this folder."""
        [manifest] = parcels.unpacked(self.copy or self._chunks(), folder).values()
        if (failure := parcels.failure_in(manifest, self.stamp)) is not None:
            raise outcome_of(failure)  # type: ignore[misc]
        return list(manifest.items)

    @contextmanager
    def downloaded(self) -> Iterator[list[Any]]:
        with scratch_folder(self.scratch) as folder:
            yield self.download(folder)

    def _chunks(self) -> Iterator[Chunk]:
        if not self.backend.is_open:
            raise ClusterError(f"the cached records were on a {self.backend.name} cluster that is now closed")
        start, tag = 0, None
        while True:
            chunks = self.backend.fetch(self.handle, start, start + _CHUNKS_AT_ONCE)
            if start and (not chunks or chunks[0][0] != tag):
                start = 0  # It was lost meanwhile, and made again.
                continue
            yield from chunks
            if any(offset == parcels.MANIFEST for _, offset, _ in chunks):
                return
            start, tag = start + len(chunks), chunks[0][0]


class HeldPage(Page):
    """The first `pairs` of a parcel's pages."""

    held: Held

    @staticmethod
    def of(held: Held, size: int, pairs: int) -> "HeldPage":
        page = HeldPage("", 0, size, pairs, True)
        page.held = held
        return page

    def load(self) -> Iterator[tuple[Any, Any]]:  # type: ignore[override]
        with self.held.downloaded() as pages:
            for page in leading_pages(pages, self.pairs):
                yield from page.load()

    def leading(self, count: int) -> "HeldPage":
        return HeldPage.of(self.held, -(-self.end * count // self.pairs), count)


def pages_here(source: PageSource, folder: str, sparing: Backend | None = None) -> PageSource:
    """The source, with its held pages downloaded, except those that one backend holds."""
    slices: list[PageSlice] = []
    for whole, start, end in source.slices:
        if not isinstance(whole, HeldPage) or whole.held.backend is sparing:
            slices.append(PageSlice(whole, start, end))
            continue
        for page in whole.held.download(folder):
            if max(start, 0) < min(end, page.pairs):
                slices.append(PageSlice(page, max(start, 0), min(end, page.pairs)))
            start, end = start - page.pairs, end - page.pairs
    return source._replace(slices=slices)


class HeldRun(Run):
    """All the runs of a parcel."""

    held: Held
    summary: Summary

    @staticmethod
    def of(held: Held, summary: Summary) -> "HeldRun":
        run = HeldRun("", 0, summary.size, 0, 0, True)
        run.held, run.summary = held, summary
        return run


class HeldRuns(list[HeldRun]):
    """A shuffle's runs, with their sampled keys in order."""

    def __init__(self, runs: Iterable[HeldRun]) -> None:
        super().__init__(runs)
        samples = sorted(sample for run in self for sample in run.summary.samples)
        self.keys = [key for key, _ in samples]
        # For each of those keys, and for the end, about how many bytes come before it.
        self.passed = list(accumulate((weight for _, weight in samples), initial=0.0))

    def partition_bounds(self) -> list[bytes]:
        return sorted({bound for run in self for bound in run.summary.partition_bounds})


class HeldRange(KeyRange):
    runs: HeldRuns  # type: ignore[assignment]

    @property
    def size(self) -> int:
        """An estimate, and never zero."""
        first, last = self._samples()
        return 1 + int(self.runs.passed[last] - self.runs.passed[first])

    def divide(self, parts: int) -> list[Source]:
        (first, last), keys, passed = self._samples(), self.runs.keys, self.runs.passed
        parts = min(parts, max(_FEW_RANGES, self.size // _LEAST_RANGE))
        step = (passed[last] - passed[first]) / parts
        places = (
            bisect_left(passed, passed[first] + step * number, first, last) for number in range(1, parts)
        )
        cuts = sorted({keys[place] for place in places if place < last and keys[place] > keys[first]})
        return [
            self._replace(low=low or b"", high=high) for low, high in pairwise([self.low, *cuts, self.high])
        ]

    def _samples(self) -> tuple[int, int]:
        keys = self.runs.keys
        return bisect_left(keys, self.low), len(keys) if self.high is None else bisect_left(keys, self.high)
