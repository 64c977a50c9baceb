"""The memory of a filter of a join side's keys. See `runtime.kernels.filtering`."""

import struct
from types import SimpleNamespace
from typing import Any

from mapfold.compiler.execution import Execution, Fields, Memory, address_of
from mapfold.compiler.kernels import Kernel, compile_kernel
from mapfold.runtime.intrinsics import PADDING
from mapfold.runtime.kernels import state
from mapfold.storage.runs import Run
from mapfold.storage.scratch import read_range

_ARENA = 1 << 16
_READ_SIZE = 1 << 20
_WORD = 8


def filter_kernel() -> Kernel:
    return compile_kernel("mapfold.runtime.kernels.filtering:add_keys")


class KeyFilter:
    """A `plan.nodes.KeyFilter` of the keys in `runs`, in `size` bytes, which is a power of two."""

    def __init__(self, runs: list[Run], size: int, place: SimpleNamespace | None = None) -> None:
        self._runs, self._size = runs, size
        self._block = Memory(state.FILTER_HEADER + size, huge_pages=size > _READ_SIZE)
        struct.pack_into("<q", self._block.bytes, 0, size - _WORD)
        self.place = place or SimpleNamespace()
        self.place.address = self._block.address
        execution = Execution(filter_kernel(), _ARENA)
        for run in runs:
            self._add(run, execution)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process builds its own, and corrects the address in its copy of `place`.
        return KeyFilter, (self._runs, self._size, self.place)

    def _add(self, run: Run, execution: Execution) -> None:
        request = Fields(state.REQUEST_SIZE)
        request[state.TABLE] = self._block.address
        offset, size = run.start, _READ_SIZE
        while offset < run.end:
            data = bytearray(read_range(run.path, offset, min(offset + size, run.end)) + bytes(PADDING))
            request[state.SOURCE] = start = address_of(data)
            request[state.SOURCE_END] = start + len(data) - PADDING
            if not execution.run(request.address):
                raise MemoryError("no room to build a join's filter")
            used = request[state.SOURCE] - start
            offset, size = offset + used, _READ_SIZE if used else 2 * size
