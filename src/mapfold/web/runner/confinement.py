"""What a job's process does to itself before any of the user's code runs."""

import os
import resource
import sys
from contextlib import suppress
from typing import NoReturn

from mapfold.web.runner.orders import Order

_PR_SET_CHILD_SUBREAPER = 36


def confine(order: Order) -> None:
    """Pages come before tests, and tests before jobs. Short of memory, the kernel is to kill a job first."""
    os.nice(2 if order.is_test else 6)
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")
    for name, wanted in {"RLIMIT_CORE": 0, **(order.limits or {})}.items():
        _, hard = resource.getrlimit(getattr(resource, name))
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(getattr(resource, name), (limit, limit))


def fork_under_keeper() -> None:
    """Return in a child. The parent stays to kill all that the job started, when it or the server ends."""
    if sys.platform == "linux":
        import ctypes

        # A process whose parent has gone then becomes the keeper's child, and so cannot slip away.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if job := os.fork():
        _keep(job)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _keep(job: int) -> NoReturn:
    from threading import Thread

    from mapfold.web.trees import kill_descendants

    def watch_server() -> None:
        os.read(0, 1)  # The server writes no more, so this returns only when it has gone.
        kill_descendants(os.getpid())

    Thread(target=watch_server, daemon=True).start()
    while (ended := os.wait())[0] != job:
        pass
    kill_descendants(os.getpid())
    status = os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)
