"""Workers forked for one stage. They inherit its tasks and compiled code, and are sent only task numbers."""

import fcntl
import os
import select
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from mapfold.engines.progress import Gauge, Progress
from mapfold.engines.worker import attempt, flush_output, prepare, result_of
from mapfold.errors import WorkerDiedError
from mapfold.storage import pickling
from mapfold.task.running import Result, Task

assert sys.platform == "linux"

_NUMBER_SIZE = 8


def run_forked(tasks: Sequence[tuple[Task, Gauge]], count: int, progress: Progress) -> list[Result]:
    workers: dict[int, _Worker] = {}
    results: dict[int, Result] = {}
    waiting = iter(range(len(tasks)))
    poller = select.poll()
    milliseconds = progress.longest_wait and 1000 * progress.longest_wait
    flush_output()
    try:
        for _ in range(min(count, len(tasks))):
            worker = _Worker(tasks, list(workers.values()))
            workers[worker.outcomes] = worker
            poller.register(worker.outcomes, select.POLLIN)
            worker.assign(next(waiting))
        while len(results) < len(tasks):
            progress.refresh()
            for descriptor, _ in poller.poll(milliseconds):
                worker = workers[descriptor]
                results[worker.task] = result_of(worker.receive())
                if (number := next(waiting, None)) is None:
                    poller.unregister(descriptor)
                    worker.kill()
                else:
                    worker.assign(number)
    finally:
        for worker in workers.values():
            worker.kill()
        for worker in workers.values():
            worker.reap()
            worker.close_pipes()
    return [results[number] for number in range(len(tasks))]


class _Worker:
    def __init__(self, tasks: Sequence[tuple[Task, Gauge]], siblings: Sequence["_Worker"]) -> None:
        orders, self._orders = os.pipe()
        self.outcomes, outcomes = os.pipe()
        lifeline, self._lifeline = os.pipe()
        self.task = -1
        self._status: int | None = None
        driver = os.getpid()
        self._pid = os.fork()
        if self._pid == 0:
            _serve(tasks, orders, outcomes, lifeline, driver, [self, *siblings])
        for descriptor in (orders, outcomes, lifeline):
            os.close(descriptor)

    def assign(self, task: int) -> None:
        self.task = task
        with suppress(BrokenPipeError):  # `receive` will say how it died.
            os.write(self._orders, task.to_bytes(_NUMBER_SIZE))

    def receive(self) -> bytes:
        try:
            return _read(self.outcomes, int.from_bytes(_read(self.outcomes, _NUMBER_SIZE)))
        except EOFError:
            self.kill()
            status = self.reap()
        how = (
            f"was killed by signal {-status} ({signal.strsignal(-status)})"
            if status < 0
            else f"exited with status {status}"
        )
        hint = ", which often means that memory ran out" if status == -signal.SIGKILL else ""
        raise WorkerDiedError(f"a worker died: it {how}{hint}")

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def reap(self) -> int:
        if self._status is None:
            self._status = 0
            with suppress(ChildProcessError):  # The program may be ignoring SIGCHLD.
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def close_pipes(self) -> None:
        for descriptor in (self._orders, self.outcomes, self._lifeline):
            os.close(descriptor)


def _serve(
    tasks: Sequence[tuple[Task, Gauge]],
    orders: int,
    outcomes: int,
    lifeline: int,
    driver: int,
    inherited: Sequence[_Worker],
) -> NoReturn:
    try:
        prepare()
        for worker in inherited:
            worker.close_pipes()
        _die_with_driver(lifeline)
        pickling.inherit()
        with open(outcomes, "wb") as replies:
            while os.getppid() == driver:
                task, gauge = tasks[int.from_bytes(_read(orders, _NUMBER_SIZE))]
                with gauge.reporting():
                    outcome = attempt(task)
                replies.write(len(outcome).to_bytes(_NUMBER_SIZE) + outcome)
                replies.flush()
    finally:
        os._exit(1)


def _die_with_driver(lifeline: int) -> None:
    """Have the kernel kill this process when the pipe's other end closes, whatever code it is in."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _read(descriptor: int, size: int) -> bytes:
    pieces = []
    while size:
        piece = os.read(descriptor, min(size, 1 << 20))
        if not piece:
            raise EOFError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
