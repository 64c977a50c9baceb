"""A line of progress on the terminal, for a job that takes over a second.

It has no thread, which would stop workers from forking. The driver redraws while it waits for workers,
and between the blocks of a task that it runs itself. Workers write how far they are into a small file.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from mapfold.storage import meter
from mapfold.storage.scratch import unique_path
from mapfold.task.running import Task
from mapfold.task.sources import Source

if TYPE_CHECKING:
    from mapfold.engines.status_line import StatusLine

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_DRAWS = 0.1
_SLOT_SIZE = 8


class Gauge(NamedTuple):
    """Where one task says how much it has read. With no `path`, nobody is looking."""

    path: str | None = None
    slot: int = 0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        if self.path is None:
            yield
            return
        done = 0

        def report(amount: int) -> None:
            nonlocal done
            done += amount
            file.seek(self.slot * _SLOT_SIZE)
            file.write(done.to_bytes(_SLOT_SIZE))

        with open(self.path, "r+b", buffering=0) as file, meter.listening(report):
            yield


class Progress:
    """One job's progress. Off a terminal it does nothing."""

    def __init__(self, scratch: str, is_wanted: bool) -> None:
        self._is_on = is_wanted and _has_terminal()
        self._scratch = scratch
        self._next_draw = monotonic() + _QUIET_SECONDS
        self._line: StatusLine | None = None
        self._stages = self._size = self._done = 0
        self._name, self._started = "", 0.0
        self._gauges, self._task_sizes = "", list[int]()

    @property
    def longest_wait(self) -> float | None:
        """How many seconds may pass between calls of `refresh`."""
        return _SECONDS_BETWEEN_DRAWS if self._is_on else None

    @contextmanager
    def stage(self, name: str, sources: Sequence[Source]) -> Iterator[None]:
        """Follow a stage through its input. Leaving erases the line, so that output starts clean."""
        self._stages += 1
        self._name, self._started = f"stage {self._stages}: {name}", monotonic()
        self._size, self._done = sum(source.size for source in sources if self._is_on), 0
        try:
            with meter.listening(self._advance if self._is_on else None):
                yield
        finally:
            if self._line:
                self._line.erase()

    @contextmanager
    def watching(self, tasks: Sequence[Task]) -> Iterator[list[Gauge]]:
        """A gauge for each of some tasks that run elsewhere. If they fail, what they read does not count."""
        if not self._is_on:
            yield [Gauge()] * len(tasks)
            return
        path, sizes = unique_path(self._scratch, "gauges"), [task.source.size for task in tasks]
        with open(path, "xb") as file:
            file.write(bytes(_SLOT_SIZE * len(sizes)))
        self._gauges, self._task_sizes = path, sizes
        try:
            yield [Gauge(path, slot) for slot in range(len(sizes))]
            self._done += self._done_elsewhere()
        finally:
            self._task_sizes = []

    def _advance(self, amount: int) -> None:
        self._done += amount
        self.refresh()

    def refresh(self) -> None:
        if not self._is_on or (now := monotonic()) < self._next_draw:
            return
        self._next_draw = now + _SECONDS_BETWEEN_DRAWS
        if self._line is None:
            from mapfold.engines.status_line import StatusLine

            self._line = StatusLine()
        if _is_in_foreground():
            done = min(self._done + self._done_elsewhere(), self._size)
            self._line.draw(self._name, done, self._size, now - self._started)

    def _done_elsewhere(self) -> int:
        if not self._task_sizes:
            return 0
        with open(self._gauges, "rb") as file:
            # A combiner reads its task's runs, which takes the gauge past the task's size.
            return sum(min(int.from_bytes(file.read(_SLOT_SIZE)), size) for size in self._task_sizes)


def _has_terminal() -> bool:
    with suppress(AttributeError, OSError, ValueError):
        return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return False


def _is_in_foreground() -> bool:
    """A job that was sent to the background must not write over the shell's prompt."""
    with suppress(AttributeError, OSError, ValueError):
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    return True
