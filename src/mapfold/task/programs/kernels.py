"""Loading the kernels of `runtime.kernels.piping`, which are compiled for a program's formats."""

from mapfold.compiler.execution import SMALL_ARENA_SIZE, Execution, Fields
from mapfold.compiler.kernels import Kernel, compile_kernel
from mapfold.errors import UsageError
from mapfold.plan.programs import Arrangement, Program, Reads
from mapfold.runtime.kernels import state
from mapfold.task.sinks import Sink, TextSink


def spelling_kernel(source: str, reads: Reads, arrangement: Arrangement) -> Kernel:
    # Undoing an arrangement takes only its outline, so one kernel serves many.
    prefix_size, _, _, _, order_parts, _ = _layout(arrangement)
    outline = (prefix_size, 0, "", (), ((),) if order_parts else (), b"")
    return _kernel("spell", (source,), tuple(reads), outline)


def taking_kernel(program: Program, sink: Sink) -> Kernel:
    if program.shuffles_for:
        return _kernel("take", tuple(program.writes), "arranged", _layout(program.shuffles_for))
    return _kernel("take", tuple(program.writes), "joined" if is_plain_text(sink) else sink.kind, ())


def is_plain_text(sink: Sink) -> bool:
    return isinstance(sink, TextSink) and sink.style != "jsonl"


class Pass:
    """A kernel with its memory. `sink` is the block for its outlet."""

    def __init__(self, kernel: Kernel) -> None:
        self.fields = Fields(state.SIZE)
        self.sink = Fields(state.COUNTERS - state.SINK, self.fields, state.SINK)
        self._execution = Execution(kernel, SMALL_ARENA_SIZE)

    def run(self, start: int, end: int) -> bool:
        self.fields[state.CURSOR], self.fields[state.END] = start, end
        return self._execution.run(self.fields.address)


def _layout(wanted: Arrangement) -> tuple[int, int, str, object, object, bytes]:
    """As `runtime.kernels.arranging` takes it."""
    prefix_size = 0 if wanted.partitioner == "prefix" else wanted.prefix_size
    parts = (tuple(map(tuple, each)) for each in (wanted.partition_parts, wanted.order_parts))
    return prefix_size, wanted.partitions or 1, wanted.partitioner, next(parts), next(parts), wanted.separator


def _kernel(name: str, *constants: object) -> Kernel:
    kernel = compile_kernel(f"mapfold.runtime.kernels.piping:{name}", None, *constants)
    if kernel.code is None:
        raise UsageError(f"outside programs need native code, which cannot be made here: {kernel.gaps[0]}")
    return kernel
