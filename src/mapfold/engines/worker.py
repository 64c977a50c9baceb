"""What every worker does, however it was started, and how its outcome reaches the driver."""

import faulthandler
import gc
import os
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper
from typing import Any, Protocol

from mapfold.engines.schedule import Attempt
from mapfold.errors import WorkerDiedError
from mapfold.storage import pickling
from mapfold.task.running import Result, Task, run_in_worker


class Worker(ABC):
    """The driver's end of one process, which runs one attempt at a time."""

    @abstractmethod
    def receive(self) -> bytes:
        """What `attempt` gave in the worker, or else `EOFError`."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    def reap(self) -> int | None:
        """Wait for its end. Gives its exit status, or minus its signal, if that can be known."""

    def outcome(self) -> Result | BaseException:
        try:
            data = self.receive()
        except EOFError:
            return self.death()
        return outcome_of(data)

    def death(self) -> WorkerDiedError:
        self.kill()
        status = self.reap()
        if status is None:
            return WorkerDiedError("a worker died")
        if status >= 0:
            return WorkerDiedError(f"a worker died: it exited with status {status}")
        hint = ", which often means that memory ran out" if -status == 9 else ""
        return WorkerDiedError(
            f"a worker died: it was killed by signal {-status} ({signal.strsignal(-status)}){hint}"
        )


class Workers(Protocol):
    """Processes of one kind."""

    def assign(self, attempt: Attempt) -> Worker:
        """Start the attempt on an idle worker, or on a new one."""

    def wait(self, busy: Sequence[Any], seconds: float) -> Sequence[Worker]:
        """Those that have an outcome, as soon as any has."""

    def release(self, worker: Any, is_needed: bool) -> None:
        """The worker has given its outcome. It `is_needed` if more attempts are waiting."""

    def end_round(self) -> None:
        """Stop whatever is still running."""


def prepare(lifeline: int) -> None:
    """`lifeline` reads a pipe whose other end only the driver holds."""
    if sys.platform == "linux":
        import fcntl

        # The kernel kills this process when that end closes, whatever code it is in.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    # Ctrl-C reaches the whole process group, and the driver answers for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(OSError, RuntimeError):
        faulthandler.enable(2, all_threads=False)
    for stream in (sys.stdout, sys.stderr):
        # A line at a time, so that workers' lines do not mix, and a worker that is killed loses none.
        if isinstance(stream, TextIOWrapper):
            with suppress(OSError, ValueError):
                stream.reconfigure(line_buffering=True, write_through=False)
    # A task's table is many long-lived lists, which the default thresholds would scan again and again.
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def attempt(task: Task) -> bytes:
    """Run a task, and give its outcome for `outcome_of`."""
    try:
        return pickling.dumps(run_in_worker(task))
    except BaseException as error:
        from mapfold.engines.failures import pack

        return pickling.dumps(pack(error))
    finally:
        flush_output()


def outcome_of(data: bytes) -> Result | BaseException:
    """The task's result, or the exception that it raised."""
    outcome = pickling.loads(data)
    return outcome if isinstance(outcome, Result) else outcome.rebuild()
