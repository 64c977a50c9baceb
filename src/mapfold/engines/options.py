"""What a run may use."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from mapfold.engines.budget import workers_within

if TYPE_CHECKING:
    from mapfold.engines.reports import Observer, Report
    from mapfold.plan.nodes import Node


class Options(NamedTuple):
    """The public settings, then tuning that only tests change."""

    workers: int | None = None
    scratch: str | None = None
    native: bool | Literal["auto"] = "auto"
    # In bytes, for all of a job's processes together. None follows the machine.
    memory: int | None = None
    attempts: int = 4
    skip_bad_records: int = 0
    shows_progress: bool = True
    observer: "Observer | None" = None
    # Told of each plan that a driver is given, and of the report of a job that ends well.
    on_plan: "Callable[[Node], object] | None" = None
    on_report: "Callable[[Report], object] | None" = None
    # None is this machine. On a cluster, `memory` is for each of the `workers`.
    engine: object = None
    # For a cluster's tasks: each name in their working folder with its path here, and further variables.
    ship: tuple[tuple[str, str], ...] = ()
    environment: Mapping[str, str] = {}

    # The most input for one task. Large tasks combine more, and leave fewer runs to merge.
    split_size: int = 512 << 20
    # A stage with more input than this goes straight to workers.
    small_size: int = 8 << 20
    # Seconds that a job may spend in the calling process before workers take over.
    patience: float = 0.15
    # A ceiling on a join's broadcast side, and the stored size up to which it is a plain dict.
    broadcast_size: int = 1 << 40
    dict_size: int = 1 << 20
    # Seconds that a failure waits for one in earlier input.
    grace: float = 1.0
    may_fork: bool = True
    # About how many pieces a task of a cluster's shuffle sends or receives.
    fan: int = 32

    @property
    def is_on_cluster(self) -> bool:
        return self.engine is not None and self.engine != "local"

    @property
    def worker_count(self) -> int:
        if self.is_on_cluster:
            return self.workers or 1
        return workers_within(self.memory, self.workers or _core_count())


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
