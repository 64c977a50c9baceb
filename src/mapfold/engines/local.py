"""Worker processes on this machine: forked where that is safe, and spawned elsewhere."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mapfold.engines.options import Options
from mapfold.engines.progress import Gauge, Progress
from mapfold.task.running import Result, Task

if TYPE_CHECKING:
    from mapfold.engines.spawning import SpawnedWorkers


class CannotShip(Exception):
    """A task holds something that does not pickle, so only the calling process can run it."""


class LocalEngine:
    def __init__(self, options: Options, scratch: str) -> None:
        self.progress = Progress(scratch, options.shows_progress)
        self._options = options
        self._spawned: SpawnedWorkers | None = None

    def run(self, tasks: Sequence[Task]) -> list[Result]:
        """Give each task's result, in order. The first failure stops every worker, and is raised."""
        with self.progress.watching(tasks) as gauges:
            return self._run(list(zip(tasks, gauges, strict=True)))

    def _run(self, tasks: Sequence[tuple[Task, Gauge]]) -> list[Result]:
        if self._options.may_fork and _fork_is_safe():
            from mapfold.engines.forking import run_forked

            return run_forked(tasks, self._options.worker_count, self.progress)
        from mapfold.engines.spawning import SpawnedWorkers

        self._spawned = self._spawned or SpawnedWorkers(self._options.worker_count)
        try:
            return self._spawned.run(tasks, self.progress)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._spawned:
            self._spawned.stop()
            self._spawned = None


def _fork_is_safe() -> bool:
    # A lock held by another thread, Python's or a library's, would stay locked in the child.
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False
