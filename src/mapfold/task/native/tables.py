"""The memory of a native hash table, which grows to a limit and then drains. See `runtime.kernels.table`."""

from collections.abc import Callable

from mapfold.compiler.execution import Callback, Execution, Fields, Memory, address_of
from mapfold.compiler.kernels import Kernel, compile_kernel
from mapfold.runtime.kernels import state
from mapfold.runtime.layout import ENTRY_HEADER_SIZE, RUN_PADDING
from mapfold.runtime.summaries import tracked
from mapfold.storage.runs import index_stride
from mapfold.task.shuffle import NotCombinable

# Takes a run, its number of keys, and the offsets of the entries to index.
TakeRun = Callable[[memoryview, int, list[int]], None]

# The limit on the slots' bytes. Keys and values may each take half as much again.
SLOTS_LIMIT = 64 << 20

# The most address space that a table takes, in slots, stores and room to sort.
MOST_ROOM = 10 * SLOTS_LIMIT

_FIRST_SLOTS = 1024
_LEAST_ARENA = 1 << 20
_GROWTH = 4
_SORT_ROOM_PER_KEY = 32
_LONGEST_INT = 15
_WORTH_HUGE_PAGES = 1 << 20

# Long keys are appended once this many, or a tableful, have come and hardly any twice.
DISTINCT_KEYS = 200_000
_LEAST_SHARE_DISTINCT = 0.9
_DRAINS_BETWEEN_TRIES = 16
_LEAST_APPENDED_SIZE = 56


def table_kernel() -> Kernel:
    return compile_kernel("mapfold.runtime.kernels.draining:serve")


def _memory(size: int) -> Memory:
    return Memory(size, huge_pages=size >= _WORTH_HUGE_PAGES)


class Table:
    def __init__(self, fields: Fields, observed: int, take_run: TakeRun) -> None:
        self.callback = Callback(self._make_room)
        self._fields, self._take_run = fields, take_run
        self._is_summary = observed != state.EVERY_VALUE
        # A kernel's arena cannot be shared with a call made while it waits.
        self._adding = Execution(table_kernel(), _LEAST_ARENA)
        self._draining = Execution(table_kernel(), _LEAST_ARENA + SLOTS_LIMIT // 2)
        self._slot_size = 64 if self._is_summary and tracked(observed).bit_count() > 1 else 32
        fields[state.CALLBACK] = self.callback.address
        fields[state.OBSERVED] = observed
        fields[state.SLOT_SIZE] = self._slot_size
        self._appending_drains = 0
        self._use_slots(_memory(_FIRST_SLOTS * self._slot_size))
        self._use_stores(SLOTS_LIMIT // 2)
        self._workspace = Memory(1)
        self._queue = Memory(state.QUEUE_LENGTH * state.QUEUED_SIZE)
        fields[state.QUEUE] = fields[state.QUEUE_TOP] = self._queue.address

    def add_entries(self, packed: bytearray) -> bool:
        """Add entries of one value each. False if a summary cannot take one of them."""
        self._empty_queue()  # so that a key which waits there keeps its spelling
        if self._fields[state.KEY_COUNT] >= self._fields[state.KEY_LIMIT]:
            self._make_room(0)
        size = len(packed)
        packed += bytes(RUN_PADDING)
        request = self._request(state.ADD_ENTRIES, address_of(packed), size)
        added = self._adding.run(request.address)
        self.callback.check()
        return added

    def drain(self) -> None:
        fields = self._fields
        self._empty_queue()
        if fields[state.OVERFLOWED]:
            raise NotCombinable
        keys = fields[state.KEY_COUNT]
        if not keys:
            return
        key_bytes = 16 * keys + fields[state.KEYS_TOP] - fields[state.KEYS]
        bound = ENTRY_HEADER_SIZE * keys + key_bytes + fields[state.OUT] - fields[state.LOG]
        stride = index_stride(bound)
        if self._is_summary:
            bound = 4 * (bound + _LONGEST_INT * keys)
        index_at = _SORT_ROOM_PER_KEY * (keys + 1)
        run_at = index_at + 8 * (bound // stride + 2)
        if self._workspace.size < run_at + bound:
            self._workspace = _memory((run_at + bound) * 5 // 4)
        start = self._workspace.address
        request = self._request(state.DRAIN, start, 0)
        request[state.INDEX], request[state.TARGET], request[state.STRIDE] = (
            start + index_at,
            start + run_at,
            stride,
        )
        self._serve(request)
        written = self._workspace.bytes
        offsets = written[index_at : request[state.INDEX] - start].cast("q").tolist()
        self._take_run(written[run_at : request[state.TARGET] - start], keys, offsets)
        fields[state.KEY_COUNT] = fields[state.LONG_LOOKUPS] = fields[state.LONG_KEYS] = 0
        fields[state.APPENDED_TOP] = fields[state.APPENDED]

    def close(self) -> None:
        """Free the memory now: a cycle through `take_run` would keep it until a collection."""
        vars(self).clear()

    def _empty_queue(self) -> None:
        if self._fields[state.QUEUE_TOP] != self._queue.address:
            self._serve(self._request(state.EMPTY_QUEUE, 0, 0))

    def _make_room(self, needed: int) -> None:
        fields = self._fields
        has_room = needed <= min(
            fields[state.KEYS_END] - fields[state.KEYS_TOP], fields[state.OUT_END] - fields[state.OUT]
        )
        should_append = self._has_distinct_long_keys(least=DISTINCT_KEYS if has_room else 0)
        if has_room and self._slots.size < SLOTS_LIMIT and not should_append:
            old = self._slots
            self._use_slots(_memory(min(old.size * _GROWTH, SLOTS_LIMIT)))
            self._serve(self._request(state.REHASH, old.address, old.size))
            return
        self.drain()
        if should_append:
            self._appending_drains = _DRAINS_BETWEEN_TRIES
            self._use_slots(_memory(_FIRST_SLOTS * self._slot_size))
            self._use_stores(max(SLOTS_LIMIT, 2 * needed))  # in place of the slots
            return
        self._slots.clear(self._slots.size)
        self._use_slots(self._slots)
        self._appending_drains -= 1
        if needed > self._keys.size or self._appending_drains == 0:
            self._use_stores(max(SLOTS_LIMIT // 2, 2 * needed))
        fields[state.KEYS_TOP], fields[state.OUT] = self._keys.address, self._log.address

    def _has_distinct_long_keys(self, least: int) -> bool:
        fields = self._fields
        most_keys, most_lookups = (
            fields[state.KEY_COUNT] / 2,
            _LEAST_SHARE_DISTINCT * fields[state.LONG_LOOKUPS],
        )
        return fields[state.LONG_KEYS] > max(least, most_keys, most_lookups)

    def _use_slots(self, slots: Memory) -> None:
        self._slots, fields = slots, self._fields
        fields[state.SLOTS], fields[state.SLOTS_MASK] = slots.address, slots.size - self._slot_size
        # A collision costs a wrong guess at a branch, so stay sparse while there is room to.
        eighths_full = 5 if slots.size >= SLOTS_LIMIT else 4 if slots.size > 4 << 20 else 2
        appended = (fields[state.APPENDED_TOP] - fields[state.APPENDED]) // state.ITEM
        fields[state.KEY_LIMIT] = appended + slots.size // self._slot_size * eighths_full // 8

    def _use_stores(self, size: int) -> None:
        self._keys, self._log, fields = _memory(size), _memory(size), self._fields
        fields[state.KEYS] = fields[state.KEYS_TOP] = self._keys.address
        fields[state.LOG] = fields[state.OUT] = self._log.address
        fields[state.KEYS_END], fields[state.OUT_END] = self._keys.address + size, self._log.address + size
        self._items = (
            _memory(size // _LEAST_APPENDED_SIZE * state.ITEM) if self._appending_drains > 0 else None
        )
        fields[state.APPENDED] = fields[state.APPENDED_TOP] = self._items.address if self._items else 0

    def _request(self, operation: int, source: int, size: int) -> Fields:
        request = Fields(state.REQUEST_SIZE)
        request[state.OPERATION], request[state.TABLE] = operation, self._fields.address
        request[state.SOURCE], request[state.SOURCE_END] = source, source + size
        return request

    def _serve(self, request: Fields) -> None:
        if not self._draining.run(request.address):
            # Stand-ins for ints near the limit can overflow.
            raise NotCombinable if self._is_summary else MemoryError("no room to sort a table")
