"""What every worker does, however it was started, and how its outcome reaches the driver."""

import gc
import signal
import sys
from contextlib import suppress

from mapfold.storage import pickling
from mapfold.task.running import Result, Task, run_in_worker


def prepare() -> None:
    # Ctrl-C reaches the whole process group, and the driver answers for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A task's table is many long-lived lists, which the default thresholds would scan again and again.
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def attempt(task: Task) -> bytes:
    """Run a task, and give its outcome for `result_of`."""
    try:
        return pickling.dumps(run_in_worker(task))
    except BaseException as error:
        from mapfold.engines.failures import pack

        return pickling.dumps(pack(error))
    finally:
        flush_output()


def result_of(outcome: bytes) -> Result:
    """The task's result. If it failed, its exception is raised here."""
    result = pickling.loads(outcome)
    if isinstance(result, Result):
        return result
    raise result.rebuild()
