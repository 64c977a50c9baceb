"""Outlets stand between a kernel and the task's writer, and keep its pairs in order with CPython's."""

from collections.abc import Iterable
from typing import Any

from mapfold.compiler.execution import Callback, Fields, Memory
from mapfold.runtime.counters import Tally
from mapfold.runtime.kernels import state
from mapfold.runtime.summaries import SUM
from mapfold.storage.allowance import allowance
from mapfold.storage.formats.row_files import RowFile
from mapfold.storage.formatting import PartFile
from mapfold.storage.keys import encode_key
from mapfold.storage.merging import key_of, values_of
from mapfold.storage.records import RecordFile
from mapfold.storage.runs import pack_entry, unpack_entries
from mapfold.storage.values import dump_items, store
from mapfold.task.native.tables import Table
from mapfold.task.shuffle import Grouper, NotCombinable, check_size
from mapfold.task.sinks import Writer

_BUFFER_SIZE = 256 << 10
_REPLAYED_SIZE = 1 << 20


class TableOutlet:
    def __init__(self, fields: Fields, grouper: Grouper, summarises: bool) -> None:
        grouper.drain()
        if not summarises:
            grouper.stop_combining()
        self._grouper = grouper
        self._observed = grouper.observed
        self._pickled = False
        observed = state.EVERY_VALUE if self._observed is None else self._observed
        self._table = Table(fields, observed, self._take_run, allowance().table)
        self.callback = self._table.callback

    def write(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        packed = bytearray()
        for key, value in pairs:
            encoded, stored = encode_key(key), store(value)
            self._pickled |= type(stored) is bytes
            spelling = b"" if type(key) is str else dump_items([store(key)])
            item = dump_items([stored])
            check_size(max(len(encoded), len(item)))
            packed += pack_entry(encoded, spelling, item, 1)
            if len(packed) > _REPLAYED_SIZE:
                self._add(packed)
                packed = bytearray()
        if packed:
            self._add(packed)

    def close(self) -> None:
        self._table.drain()
        self._table.close()

    def _add(self, packed: bytearray) -> None:
        if not self._table.add_entries(packed):
            raise MemoryError("a key or value of over 1 GB") if self._observed is None else NotCombinable

    def _take_run(self, run: memoryview, keys: int, index: memoryview, is_spill: bool) -> None:
        self._grouper.has_combined |= self._observed is not None
        file = self._grouper.file
        before = file.size
        file.add(run, keys, index, self._pickled)
        allowance().spilled_bytes += is_spill * (file.size - before)


class BufferOutlet:
    def __init__(self, fields: Fields, writer: PartFile | RowFile | RecordFile) -> None:
        self._fields, self._writer = fields, writer
        self._buffer = Memory(_BUFFER_SIZE)
        self.callback = Callback(self._flush)
        fields[state.CALLBACK], fields[state.OUT] = self.callback.address, self._buffer.address
        self._flush(0)

    def write(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        self._flush(0)
        self._writer.write(pairs)

    def close(self) -> None:
        self._flush(0)

    def _flush(self, needed: int) -> None:
        fields = self._fields
        if data := self._buffer.bytes[: fields[state.OUT] - self._buffer.address]:
            if isinstance(self._writer, PartFile):
                self._writer.add(data)
            else:
                self._writer.add(data, fields[state.OUT_PAIRS])
        if needed > self._buffer.size:
            self._buffer = Memory(needed)
        fields[state.OUT], fields[state.OUT_END] = (
            self._buffer.address,
            self._buffer.address + self._buffer.size,
        )
        fields[state.OUT_PAIRS] = 0


Outlet = TableOutlet | BufferOutlet


def outlet_for(fields: Fields, writer: Writer, summarises: bool) -> Outlet:
    return (
        TableOutlet(fields, writer, summarises)
        if isinstance(writer, Grouper)
        else BufferOutlet(fields, writer)
    )


def counter_table(fields: Fields, tally: Tally) -> Table:
    """A table of sums that drains into the task's counters."""

    def take_run(run: memoryview, _keys: int, _index: memoryview, _is_spill: bool) -> None:
        for entry in unpack_entries(bytes(run)):
            name = key_of(entry)
            tally.counters[name] = tally.counters.get(name, 0) + sum(values_of(entry, pickled=False))

    return Table(fields, SUM, take_run, allowance().table // 8)
