"""Workers in fresh interpreters, through loky, which needs no `__main__` guard. They last for one job."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from mapfold.engines.failures import pack
from mapfold.engines.local import CannotShip
from mapfold.engines.progress import Gauge, Progress
from mapfold.engines.worker import attempt, flush_output, prepare, result_of
from mapfold.errors import WorkerDiedError
from mapfold.storage import pickling
from mapfold.task.running import Result, Task


class SpawnedWorkers:
    def __init__(self, count: int) -> None:
        self._lifeline = Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, initializer=_start, initargs=(self._lifeline[0],))

    def run(self, tasks: Sequence[tuple[Task, Gauge]], progress: Progress) -> list[Result]:
        try:
            shipments = [(*pickling.dumps_with_code(task), gauge) for task, gauge in tasks]
        except Exception as error:
            raise CannotShip from error
        flush_output()
        try:
            futures = [self._pool.submit(_attempt_shipped, *shipment) for shipment in shipments]
            results, pending = {}, set(futures)
            while pending:
                progress.refresh()
                finished, pending = wait(pending, progress.longest_wait, FIRST_COMPLETED)
                results.update({future: result_of(future.result()) for future in finished})
        except BrokenProcessPool as error:
            raise WorkerDiedError(
                "a worker died: it crashed, exited, or was killed for lack of memory"
            ) from error
        return [results[future] for future in futures]

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _start(lifeline: Any) -> None:
    prepare()
    threading.Thread(target=_die_with_driver, args=(lifeline,), daemon=True).start()


def _die_with_driver(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _attempt_shipped(data: bytes, definitions: dict[int, bytes], gauge: Gauge) -> bytes:
    pickling.adopt(definitions)
    try:
        task = pickling.loads(data)
    except Exception:
        return pickling.dumps(pack(CannotShip()))
    with gauge.reporting():
        return attempt(task)
