"""A program's standard output, on its way to the task's sink."""

from typing import Any

from mapfold.compiler.execution import address_of
from mapfold.errors import AttemptFailedError, BadPairError, UsageError, brief
from mapfold.plan.programs import Program
from mapfold.runtime.intrinsics import PADDING
from mapfold.runtime.kernels import state
from mapfold.storage.formats.compression import OutputFile
from mapfold.storage.formatting import PartFile
from mapfold.storage.scratch import unique_path
from mapfold.storage.text import BLOCK_SIZE
from mapfold.task.native.outlets import outlet_for
from mapfold.task.programs.kernels import Pass, is_plain_text, taking_kernel
from mapfold.task.sinks import Sink, TextSink

_LONGEST_RECORD = 1 << 30
_SHOWN_BYTES = 80


class Taker:
    """A `Receiver` that gathers bytes, and has a kernel take the whole records among them."""

    def __init__(self, program: Program, sink: Sink) -> None:
        self._program, self._sink = program, sink
        self._writer = sink.open()
        self._buffer = bytearray(2 * BLOCK_SIZE + PADDING)
        self._held = 0
        self._native: Pass | None = None
        if program.writes.form != "bytes":
            self._native = Pass(taking_kernel(program, sink))
            self._outlet = outlet_for(self._native.sink, self._writer, False)
        elif not is_plain_text(sink):
            raise UsageError(f"what the program {program.name} writes can only be saved as it is")

    @property
    def pairs(self) -> int:
        return self._native.fields[state.RECORDS] if self._native else 0

    def room(self) -> memoryview:
        return memoryview(self._buffer)[self._held : -PADDING]

    def received(self, size: int) -> None:
        self._held += size
        if 2 * self._held >= len(self._buffer) - PADDING:
            self._take()

    def write(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        while rest:
            room = self.room()
            size = min(len(room), len(rest))
            room[:size], rest = rest[:size], rest[size:]
            self.received(size)

    def finish(self) -> list[Any]:
        self._take()
        if self._held:
            if self._program.writes.form == "frames":
                raise AttemptFailedError(f"the output of {self._program.name} ends in the middle of a pair")
            self.write(b"\n")
            self._take()
        if self._native:
            self._outlet.close()
        output: list[Any] = self._writer.finish()
        if output or not isinstance(sink := self._sink, TextSink):
            return output
        return OutputFile(unique_path(sink.folder, "empty"), sink.compression).finish(even_empty=True)

    def _take(self) -> None:
        buffer, held = self._buffer, self._held
        if self._native is None:
            assert isinstance(self._writer, PartFile)
            self._writer.add(memoryview(buffer)[:held])
            self._held = 0
            return
        start = address_of(buffer)
        is_done = self._native.run(start, start + held)
        taken = self._native.fields[state.CURSOR] - start
        if not is_done:
            self._outlet.callback.check()
            raise self._refusal(buffer[taken:held])
        self._held = held - taken
        buffer[: self._held] = buffer[taken:held]
        # Doubling keeps the cost of searching a long record again and again in proportion to it.
        if 4 * self._held > len(buffer):
            if self._held > _LONGEST_RECORD:
                raise BadPairError(f"the program {self._program.name} wrote a record of over 1 GB")
            self._buffer = buffer + bytes(len(buffer))

    def _refusal(self, rest: bytearray) -> BadPairError:
        shown = brief(bytes(rest[:_SHOWN_BYTES].partition(b"\n")[0]))
        fault = "is too long" if self._program.shuffles_for else "is not UTF-8"
        return BadPairError(f"the program {self._program.name} wrote a record that {fault}: {shown}")
