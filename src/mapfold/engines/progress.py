"""Following a job's stages: for its report, for an observer, and as a line on the terminal.

It has no thread, which would stop workers from forking. The driver refreshes while it waits for workers,
and between the blocks of a task that it runs itself. Workers write how far they are into a small file.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from mapfold.engines.reports import Observer, StageReport
from mapfold.plan.programs import Program
from mapfold.plan.stages import Stage
from mapfold.storage import meter
from mapfold.storage.scratch import unique_path
from mapfold.task.running import Result
from mapfold.task.sources import Source

if TYPE_CHECKING:
    from mapfold.engines.status_line import StatusLine

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_DRAWS = 0.1
_SLOT_SIZE = 8


class Gauge(NamedTuple):
    """Where one attempt says how much it has read. With no `path`, nobody is looking."""

    path: str | None = None
    slot: int = 0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        done = 0

        def report(amount: int) -> None:
            nonlocal done
            done += amount
            # A full disk is for the task to report, if it matters.
            with suppress(OSError), open(self.path or "", "r+b", buffering=0) as file:
                file.seek(self.slot * _SLOT_SIZE)
                file.write(done.to_bytes(_SLOT_SIZE))

        with meter.listening(report if self.path else None):
            yield


class Gauges:
    """How much has been read by attempts that run elsewhere, each known by its number."""

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._sizes: dict[int, int] = {}
        self._ended = 0
        if path:
            open(path, "xb").close()

    def gauge(self, number: int) -> Gauge:
        return Gauge(self._path, number)

    def begin(self, number: int, source: Source) -> None:
        if self._path:
            self._sizes[number] = source.size

    def end(self, number: int, counts: bool) -> None:
        if self._path:
            self._ended += self._read([number]) if counts else 0
            del self._sizes[number]

    def total(self) -> int:
        return self._ended + self._read(list(self._sizes))

    def _read(self, numbers: list[int]) -> int:
        if not self._path:
            return 0
        done = 0
        with open(self._path, "rb") as file:
            for number in numbers:
                file.seek(number * _SLOT_SIZE)
                # A combiner reads its task's runs, which takes the gauge past the task's size.
                done += min(int.from_bytes(file.read(_SLOT_SIZE)), self._sizes[number])
        return done


class Progress:
    """One job's progress. The terminal shows it only if that `is_wanted`, and the job takes over a second."""

    def __init__(self, scratch: str, is_wanted: bool, observer: Observer | None = None) -> None:
        self.stages: list[StageReport] = []
        self._draws, self._observer = is_wanted and _has_terminal(), observer
        self.is_live = self._draws or observer is not None
        self._scratch = scratch
        self._first_draw, self._next_refresh = monotonic() + _QUIET_SECONDS, 0.0
        self._line: StatusLine | None = None
        # By identity. Each stage is held, so that no other can come to have its address.
        self._indexes: dict[int, tuple[int, Stage]] = {}
        self._index = self._done = 0
        self._started = 0.0
        self._gauges = Gauges()

    @contextmanager
    def stage(self, stage: Stage, size: int) -> Iterator[None]:
        """Follow a stage through this much input. One that runs in instalments has one report for all."""
        self._index, _ = self._indexes.setdefault(id(stage), (len(self.stages), stage))
        if self._index == len(self.stages):
            self.stages.append(
                StageReport(str(stage.step), is_program=isinstance(stage.step.function, Program))
            )
        self._done, self._started = self._current.bytes, monotonic() - self._current.seconds
        self._update(bytes=self._done + size, is_finished=False)
        self._notify()
        try:
            with meter.listening(self.advance if self.is_live else None):
                yield
        finally:
            self._erase()
        self._update(bytes_done=self._current.bytes, seconds=monotonic() - self._started, is_finished=True)
        self._notify()

    def count(self, results: Sequence[Result]) -> None:
        """These are the current stage's, and they count."""
        now = self._current
        counters = Counter(dict(now.counters))
        for result in results:
            counters.update(result.counters)
        self._update(
            records=now.records + sum(result.progress.records for result in results),
            native_records=now.native_records + sum(result.progress.native_records for result in results),
            skipped=now.skipped + sum(len(result.skipped) for result in results),
            tasks=now.tasks + len(results),
            counters=tuple(sorted(counters.items())),
        )

    def leave_unread(self, size: int) -> None:
        """The current stage stopped this far short of its input's end."""
        self._update(bytes=self._current.bytes - size)

    def retrying(self, error: Exception, attempt: int) -> None:
        self._update(retries=self._current.retries + 1)
        cause = str(error).partition("\n")[0].rstrip(":")
        self.warn(f"{cause}; starting attempt {attempt}")

    def warn(self, message: str) -> None:
        import logging

        self._erase()
        logging.getLogger("mapfold").warning("mapfold: %s", message)

    @contextmanager
    def watching(self) -> Iterator[Gauges]:
        """Gauges for some tasks that run elsewhere. If they fail, what they read does not count."""
        self._gauges = Gauges(unique_path(self._scratch, "gauges") if self.is_live else None)
        try:
            yield self._gauges
            self._done += self._gauges.total()
        finally:
            self._gauges = Gauges()

    def advance(self, amount: int) -> None:
        self._done += amount
        self.refresh()

    def refresh(self) -> None:
        if not self.is_live or (now := monotonic()) < self._next_refresh:
            return
        self._next_refresh = now + _SECONDS_BETWEEN_DRAWS
        done = min(self._done + self._gauges.total(), self._current.bytes)
        self._update(bytes_done=done, seconds=now - self._started)
        self._notify()
        if self._draws and now >= self._first_draw:
            self._draw(self._current)

    @property
    def _current(self) -> StageReport:
        return self.stages[self._index]

    def _update(self, **fields: object) -> None:
        self.stages[self._index] = self._current._replace(**fields)  # type: ignore[arg-type]

    def _notify(self) -> None:
        if self._observer:
            self._observer(tuple(self.stages))

    def _draw(self, stage: StageReport) -> None:
        if self._line is None:
            from mapfold.engines.status_line import StatusLine

            self._line = StatusLine()
        if _is_in_foreground():
            name = f"stage {self._index + 1}: {stage.name}"
            self._line.draw(name, stage.bytes_done, stage.bytes, stage.seconds)

    def _erase(self) -> None:
        if self._line:
            self._line.erase()


def _has_terminal() -> bool:
    with suppress(AttributeError, OSError, ValueError):
        return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return False


def _is_in_foreground() -> bool:
    """A job that was sent to the background must not write over the shell's prompt."""
    with suppress(AttributeError, OSError, ValueError):
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    return True
