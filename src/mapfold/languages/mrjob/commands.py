"""Phases whose lines go through a command: `*_cmd` and `*_pre_filter`."""

import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import IO, Any

from mapfold.languages.mrjob import rows
from mapfold.languages.mrjob.phases import Phase
from mapfold.languages.mrjob.step import StepFailedException
from mapfold.storage.text import BLOCK_SIZE
from mapfold.task.programs.messages import Messages
from mapfold.task.programs.process import Process, StoppedReading

_NOTHING_MATCHED = 1  # as grep has it


class Command:
    """One task's command. Its input and output wait in files, since a session takes lines first."""

    def __init__(self, phase: Phase, sorts_values: bool, scratch: str | None) -> None:
        self._phase, self._scratch = phase, scratch
        self._is_filter = not phase.part("_cmd")
        self._sorts = sorts_values and phase.step.has("combiner")
        self._input = tempfile.TemporaryFile(dir=scratch)

    def take(self, _: Any, value: Any) -> None:
        """A mapper's line, or a reducer's lines."""
        if self._phase.role == "mapper":
            value = [rows.encoded(value) if isinstance(value, str) else value]
        self._input.writelines(line + b"\n" for line in (sorted(value) if self._sorts else value))

    def output(self) -> Iterator[bytes]:
        messages = Messages(f"{self._phase.number},")
        self._input.seek(0)
        with self._input, tempfile.TemporaryFile(dir=self._scratch) as output:
            with closing(self._start(_Spool(output), messages)) as process:
                with suppress(StoppedReading):
                    while block := self._input.read(BLOCK_SIZE):
                        process.send(block)
                status = process.wait()
            sys.stderr.write(messages.finish())
            if status not in (0, _NOTHING_MATCHED if self._is_filter else 0):
                raise self._failure(f"exited with status {status}")
            output.seek(0)
            yield from (line.removesuffix(b"\n") for line in output)

    def _start(self, output: "_Spool", messages: Messages) -> Process:
        """As on Hadoop, only a filter gets a shell."""
        command = self._phase.command or ""
        try:
            words = ["/bin/sh", "-c", command] if self._is_filter else shlex.split(command)
            return Process(words, None, {}, output, messages, None)
        except (OSError, ValueError) as error:
            raise self._failure(f"could not start: {error}") from None

    def _failure(self, how: str) -> StepFailedException:
        return StepFailedException(f"step {self._phase.number + 1} failed: {self._phase.command!r} {how}")


class _Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._buffer = file, memoryview(bytearray(BLOCK_SIZE))

    def room(self) -> memoryview:
        return self._buffer

    def received(self, size: int) -> None:
        self._file.write(self._buffer[:size])
