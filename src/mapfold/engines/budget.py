"""Dividing a job's memory among its workers and the sides that its joins broadcast."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from mapfold.errors import UsageError

# What a worker takes before it holds any data, and the least that makes one more worth having.
_WORKER_SIZE = 32 << 20
_LEAST_PER_WORKER = 96 << 20
_LEAST_SHARE = 256 << 10
# Less than this is surely a number that lacks its unit.
_LEAST_MEMORY = 64_000
# An index finds its entries by 32-bit offsets.
_LARGEST_BROADCAST = 3 << 30
_UNKNOWN_MACHINE = 4 << 30


class Budget:
    """`memory` and `workers` are the settings. `share` is what each task may use from now on."""

    def __init__(self, memory: int | None, workers: int) -> None:
        self.total = memory or default_memory()
        if self.total < _LEAST_MEMORY:
            raise UsageError(
                f"memory is {self.total} bytes, which is too little: give a size such as '256MB'"
            )
        self.workers = workers_within(self.total, workers)
        self._broadcast = 0

    @property
    def share(self) -> int:
        each = (self.total - self._broadcast) // self.workers
        return max(each - _WORKER_SIZE, each // 2, _LEAST_SHARE)

    @property
    def broadcast_room(self) -> int:
        """The size of the largest side that can still be broadcast. Together they get half the budget."""
        return min((self.total // 2 - self._broadcast) // self._copies, _LARGEST_BROADCAST)

    def note_broadcast(self, size: int) -> None:
        self._broadcast = min(self._broadcast + size * self._copies, self.total // 2)

    @property
    def _copies(self) -> int:
        # Forked workers share the driver's, but whether they can be forked is not known in advance.
        return self.workers + 1


def workers_within(memory: int | None, wanted: int) -> int:
    """
    >>> workers_within(256 << 20, 64), workers_within(1 << 20, 64), workers_within(8 << 30, 4)
    (2, 1, 4)
    """
    return max(1, min(wanted, (memory or default_memory()) // _LEAST_PER_WORKER))


@cache
def default_memory() -> int:
    """Half of what the machine has, or of what this process's container may use."""
    return min([_physical_memory(), *container_limits()]) // 2


def _physical_memory() -> int:
    with suppress(AttributeError, ValueError, OSError):
        if (pages := os.sysconf("SC_PHYS_PAGES")) > 0:
            return pages * os.sysconf("SC_PAGE_SIZE")
    return _UNKNOWN_MACHINE


def container_limits(membership: str = "/proc/self/cgroup", root: str = "/sys/fs/cgroup") -> Iterator[int]:
    """The memory limits of this process's control groups, of either version, and of those above them.

    A container may see its own group as the root, under a path that is the host's. Going up finds it.
    """
    for line in _text_of(membership).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            folder, names = root, ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            folder, names = os.path.join(root, "memory"), ["memory.limit_in_bytes"]
        else:
            continue
        steps = [step for step in group.split("/") if step]
        for depth in range(len(steps) + 1):
            limits = (_text_of(os.path.join(folder, *steps[:depth], name)).strip() for name in names)
            yield from (int(limit) for limit in limits if limit.isdecimal())


def _text_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
