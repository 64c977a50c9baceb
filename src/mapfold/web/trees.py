"""A process and all that it started."""

from contextlib import suppress
from time import monotonic, sleep

import psutil

_PATIENCE = 5.0


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill_descendants(pid: int) -> None:
    """Again and again, since one may start another just before it dies."""
    deadline = monotonic() + _PATIENCE
    while monotonic() < deadline:
        alive = 0
        for process in _descendants(pid):
            with suppress(psutil.Error):
                alive += process.status() != psutil.STATUS_ZOMBIE
                process.kill()
        if not alive:
            return
        sleep(0.01)


def uses_more_memory(pid: int, limit: int) -> bool:
    sizes = {}
    for process in _descendants(pid):
        with suppress(psutil.Error, IndexError):
            # Once its first thread has ended, Linux shows a process's memory only under its other threads.
            if process.status() == psutil.STATUS_ZOMBIE and psutil.LINUX:
                process = psutil.Process(process.threads()[-1].id)
            sizes[process] = process.memory_info().rss
    if sum(sizes.values()) <= limit:
        return False
    # That sum counts a page once for each process that shares it. The exact one is slower to read.
    for process in sizes:
        with suppress(psutil.Error, AttributeError):
            sizes[process] = process.memory_full_info().pss
    return sum(sizes.values()) > limit
