"""The memory of a native merge: runs are mapped, and their pages let go as they are read."""

import ctypes
import mmap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from mapfold.compiler.execution import Callback, Execution, Fields, Memory, address_of
from mapfold.compiler.kernels import Kernel, compile_kernel
from mapfold.runtime.kernels import state
from mapfold.runtime.layout import ENTRY_HEADER_SIZE
from mapfold.storage import meter
from mapfold.storage.allowance import allowance
from mapfold.storage.merging import Group, groups_of, narrowed
from mapfold.storage.runs import READ_SIZE, Entry, RunFile, RunSlice, read_entries, unpack_entries

_MOST_RESIDENT = 16 << 20
_ARENA = 1 << 16
# Every group of a batch but its last lies within BATCH_BYTES, and no span is smaller than a header.
_LISTING_SIZE = (8 + state.SPAN) * (state.BATCH_BYTES // ENTRY_HEADER_SIZE + 2)


def merge_kernel() -> Kernel:
    return compile_kernel("mapfold.runtime.kernels.merging:merge")


class Merge:
    """Raises `MemoryError` if the runs cannot be mapped. A kernel calls `release` with what it has read."""

    def __init__(self, slices: Sequence[RunSlice]) -> None:
        self._cleanup = ExitStack()
        self._slices = self._cleanup.enter_context(narrowed(slices, _write_merged))
        self._pickled = any(part.run.pickled for part in self._slices)
        self._maps = {path: _map(path) for path in {part.run.path for part in self._slices}}
        self._bases = {path: address_of(pages) for path, pages in self._maps.items()}
        # Each cursor keeps a window resident, beyond what has been read.
        spare = allowance().merge - allowance().window * len(self._slices)
        self._most_resident = min(max(spare, allowance().merge // 4), _MOST_RESIDENT)
        self._resident = 0
        self.release = Callback(self._count_read)

    def listings(self) -> Iterator[tuple[int, int]]:
        """Where each batch of groups is listed, in a form for `kernels.group_source`."""
        listing = Memory(_LISTING_SIZE + state.SPAN * len(self._slices))
        with self._cleanup:
            for end in self._batches(listing):
                yield listing.address, end
                self._count_read(state.BATCH_BYTES)
                meter.advance(state.BATCH_BYTES)

    def group_at(self, address: int) -> tuple[Iterator[Group], int]:
        """A listed group for CPython, and the address of the next."""
        self.release.check()
        count = ctypes.c_int64.from_address(address).value
        bounds = (ctypes.c_int64 * (2 * count)).from_address(address + 8)
        entries = chain.from_iterable(map(self._entries_between, bounds[::2], bounds[1::2]))
        return groups_of(entries, self._pickled), address + 8 + state.SPAN * count

    def pieces(self) -> Iterator[memoryview]:
        """The bytes of all the entries, in order."""
        listing = Memory(_LISTING_SIZE + state.SPAN * len(self._slices))
        buffer = Memory(state.BATCH_BYTES)
        copying, request = Execution(merge_kernel(), _ARENA), Fields(state.REQUEST_SIZE)
        request[state.OPERATION] = state.COPY_GROUPS
        for end in self._batches(listing):
            request[state.SOURCE], request[state.SOURCE_END] = listing.address, end
            while request[state.SOURCE] < end:
                request[state.TARGET] = buffer.address
                copying.run(request.address)
                yield buffer.bytes[: request[state.TARGET] - buffer.address]
                self._count_read(request[state.TARGET] - buffer.address)

    def _batches(self, listing: Memory) -> Iterator[int]:
        merging = Execution(merge_kernel(), _ARENA + state.TREE_SIZE_PER_CURSOR * len(self._slices))
        cursors = Fields(state.CURSOR_SIZE * len(self._slices))
        for rank, (run, start, end) in enumerate(self._slices):
            base, at = self._bases[run.path], state.CURSOR_SIZE * rank
            cursors[at], cursors[at + 8] = base + start, base + end
        request = Fields(state.REQUEST_SIZE)
        request[state.OPERATION], request[state.PASSED] = state.LIST_GROUPS, self.release.address
        request[state.SOURCE] = cursors.address
        request[state.SOURCE_END] = cursors.address + state.CURSOR_SIZE * len(self._slices)
        while request[state.SOURCE_END] > cursors.address:
            request[state.TARGET] = listing.address
            if not merging.run(request.address):
                self.release.check()
            yield request[state.TARGET]

    def _entries_between(self, start: int, end: int) -> Iterable[Entry]:
        if end - start <= READ_SIZE:
            self._count_read(end - start)
            return unpack_entries(ctypes.string_at(start, end - start))
        for run, first, last in self._slices:
            if first <= (offset := start - self._bases[run.path]) < last:
                return read_entries(RunSlice(run, offset, offset + end - start))
        raise AssertionError("a span outside every run")

    def _count_read(self, size: int) -> None:
        self._resident += size
        if self._resident > self._most_resident and hasattr(mmap, "MADV_DONTNEED"):
            self._resident = 0
            for pages in self._maps.values():
                pages.madvise(mmap.MADV_DONTNEED)


def _write_merged(slices: Sequence[RunSlice], file: RunFile, pickled: bool) -> None:
    file.add_pieces(Merge(slices).pieces(), sum(part.run.entries for part in slices), pickled)


def _map(path: str) -> mmap.mmap:
    # Writable only because ctypes gives no address for a buffer that is not.
    try:
        with open(path, "r+b") as file:
            return mmap.mmap(file.fileno(), 0)
    except (OSError, OverflowError) as error:  # no address space or descriptor to spare
        raise MemoryError(f"cannot map {path}") from error
