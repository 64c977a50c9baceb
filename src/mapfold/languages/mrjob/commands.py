"""Phases whose lines go through a command: `*_cmd` and `*_pre_filter`."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from mapfold.languages.mrjob import rows
from mapfold.languages.mrjob.phases import Phase
from mapfold.languages.mrjob.step import StepFailedException
from mapfold.runtime.counters import increment

_COUNTER = re.compile(rb"reporter:counter:([^,]*,[^,]*),(-?\d+)\s*")
_NOTHING_MATCHED = 1  # as grep has it


class Command:
    """One task's command. Its input waits in a file, so that neither side can block the other."""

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
        self._input.seek(0)
        with self._input, tempfile.TemporaryFile(dir=self._scratch) as errors:
            with self._start(errors) as process:
                yield from (line.removesuffix(b"\n") for line in process.stdout or ())
            self._pass_on(errors)
        if process.returncode not in (0, _NOTHING_MATCHED if self._is_filter else 0):
            raise self._failure(f"exited with status {process.returncode}")

    def _start(self, errors: IO[bytes]) -> subprocess.Popen[bytes]:
        """As on Hadoop, only a filter gets a shell."""
        command = self._phase.command or ""
        try:
            return subprocess.Popen(
                command if self._is_filter else shlex.split(command),
                shell=self._is_filter,
                stdin=self._input,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except (OSError, ValueError) as error:
            raise self._failure(f"could not start: {error}") from None

    def _failure(self, how: str) -> StepFailedException:
        return StepFailedException(f"step {self._phase.number + 1} failed: {self._phase.command!r} {how}")

    def _pass_on(self, errors: IO[bytes]) -> None:
        errors.seek(0)
        for line in errors:
            if counter := _COUNTER.fullmatch(line):
                increment(f"{self._phase.number},{counter[1].decode(errors='replace')}", int(counter[2]))
            elif not line.startswith(b"reporter:status:"):
                sys.stderr.write(line.decode(errors="replace"))
