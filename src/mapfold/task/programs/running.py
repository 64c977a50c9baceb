"""Running one task of a program, and then its combiner."""

import os
import signal
import sys
from contextlib import closing, suppress
from typing import Any

from mapfold.errors import AttemptFailedError, UsageError
from mapfold.plan.programs import Program
from mapfold.plan.stages import Step
from mapfold.runtime.counters import increment
from mapfold.task.native.merge import merge_kernel
from mapfold.task.native.tables import table_kernel
from mapfold.task.programs.feeding import Feeder, feeding_kernel
from mapfold.task.programs.folders import working_folder
from mapfold.task.programs.kernels import taking_kernel
from mapfold.task.programs.messages import Messages
from mapfold.task.programs.process import Hung, Process, StoppedReading
from mapfold.task.programs.taking import Taker
from mapfold.task.sinks import RunSink, Sink
from mapfold.task.sources import KeyRange, Source

_SHOWN_LINES = 40


def prepare(program: Program, source: Source, sink: Sink) -> None:
    """Compile once, for all the workers of a stage."""
    feeding_kernel(program, source)
    if program.writes.form != "bytes":
        taking_kernel(program, sink)
    if isinstance(source, KeyRange):
        merge_kernel()
    if isinstance(sink, RunSink):
        table_kernel()
        if sink.combiner and isinstance(sink.combiner.function, Program):
            prepare(sink.combiner.function, KeyRange([]), sink._replace(combiner=None))


def run_program(source: Source, step: Step, sink: Sink) -> tuple[list[Any], int]:
    """Gives the sink's output, and the number of records or groups that the program was sent."""
    program = step.function
    assert isinstance(program, Program)
    if not isinstance(sink, RunSink):
        return _run(program, step.role, source, sink)
    plain = RunSink(sink.folder)
    runs, records = _run(program, step.role, source, plain)
    if not (runs and sink.combiner):
        return runs, records
    combiner = sink.combiner.function
    assert isinstance(combiner, Program)
    combiner = combiner._replace(assignment=program.assignment)
    combined, _ = _run(combiner, "combiner", KeyRange(runs), plain)
    for path in {run.path for run in runs}:
        os.unlink(path)
    return combined, records


def _run(program: Program, role: str, source: Source, sink: Sink) -> tuple[list[Any], int]:
    taker = Taker(program, sink)
    if program.command:
        is_heard = not program.is_mute_without_input or source.size > 0
        records = _converse(program, role, source, taker if is_heard else None)
    else:
        feeder = Feeder(program, taker.write)
        feeder.feed(source)
        records = feeder.records
    output = taker.finish()
    for name, amount in zip(program.counts, (records, taker.pairs), strict=False):
        increment(name, amount)
    return output, records


def _converse(program: Program, role: str, source: Source, taker: Taker | None) -> int:
    environment = program.environment(program.assignment) if program.environment else {}
    messages = Messages()
    with working_folder(program) as (folder, command):
        try:
            process = Process(command, folder, environment, taker, messages, program.timeout)
        except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
            raise UsageError(f"the {role} {program.name} cannot start: {_why(error, command[0])}") from None
        feeder = Feeder(program, process.send)
        with closing(process):
            try:
                with suppress(StoppedReading):
                    feeder.feed(source)
                status = process.wait()
                fault = None if program.success in (None, status) else _fault(status)
            except Hung:
                fault = f"neither read nor wrote for {program.timeout:g} seconds, and was stopped"
    said = messages.finish()
    if folder:  # It is gone, and its files are known by their own names.
        said = said.replace(folder + os.sep, "")
    if fault:
        raise AttemptFailedError(_failure(program, role, fault, said))
    if process.has_left_others:
        said += f"mapfold: the {role} {program.name} left processes running, whose later output is not read\n"
    sys.stderr.write(said)
    sys.stderr.flush()
    return feeder.records


def _why(error: OSError, first: str) -> str:
    if not isinstance(error, FileNotFoundError):
        return f"{error.strerror}: {first!r}"
    if os.path.isabs(first) and os.path.exists(first):
        return "the interpreter that its first line names is missing"
    return f"{first!r} is not among the job's files, nor on the PATH"


def _fault(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}" + ("" if status else " before its work was done")


def _failure(program: Program, role: str, fault: str, said: str) -> str:
    lines = (program.explain_failure(said) if program.explain_failure else said).splitlines()
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES // 4 : -3 * _SHOWN_LINES // 4] = ["..."]
    split = program.assignment.split
    place = f", while it read {split.file.name}" if split and role == "mapper" else ""
    shown = ["  Its standard error:", *(f"    {line[:1000]}" for line in lines)] if lines else []
    return "\n".join([f"the {role} {program.name} {fault}{place}", *shown])
