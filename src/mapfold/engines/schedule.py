"""Which attempt runs next, and which attempts count. It knows nothing of where they run.

An engine takes attempts from a `Schedule` while it has room for them, and hands back each one's outcome.

- An attempt counts only if it gives a result, so a task's output and counters count once.
- If its worker dies, its input is tried again in two halves. What is sound then gets through, however
  often workers die, and a record that kills them is tried `attempts` times in all.
- A user's exception ends everything after it in the input. What comes before gets a moment more, so
  that the failure which is raised is the one that plain Python would meet first.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from time import monotonic
from typing import NamedTuple

from mapfold.engines.options import Options
from mapfold.errors import AttemptFailedError, RunDifferently, WorkerDiedError
from mapfold.plan.programs import Program
from mapfold.task.running import Result, Task
from mapfold.task.shuffle import NotCombinable
from mapfold.task.sources import Source

Position = tuple[int, ...]


class Attempt(NamedTuple):
    """`position` sorts as its input does. `number` is its index in `Schedule.attempts`."""

    position: Position
    number: int
    task: Task
    earlier_failures: int


class Schedule:
    """`on_retry` is told each failure that is tried again, and the ordinal of the coming attempt."""

    def __init__(
        self, tasks: Sequence[Task], options: Options, on_retry: Callable[[Exception, int], None]
    ) -> None:
        self.attempts: list[Attempt] = []
        self._options, self._on_retry = options, on_retry
        self._waiting: list[Attempt] = []
        self._running: dict[int, Attempt] = {}
        self._done: dict[Position, tuple[Attempt, Result]] = {}
        self._failure: tuple[Attempt, BaseException] | None = None
        self._may_skip = tasks[0].may_skip if tasks else None
        self._skipped = 0
        self._deadline = float("inf")
        for index, task in enumerate(tasks):
            self._add((index,), task)

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting) and self.is_wanted(self._waiting[0])

    @property
    def is_over(self) -> bool:
        return not self._is_unfinished() or monotonic() > self._deadline

    def is_wanted(self, attempt: Attempt) -> bool:
        """False once its outcome cannot matter, so that it may be stopped and forgotten."""
        return self._failure is None or attempt.position <= self._failure[0].position

    def start_next(self) -> Attempt:
        attempt = heappop(self._waiting)
        self._running[attempt.number] = attempt
        return attempt

    def settle(self, attempt: Attempt, outcome: Result | BaseException) -> None:
        del self._running[attempt.number]
        if not self.is_wanted(attempt):
            return
        if isinstance(outcome, RunDifferently | NotCombinable):
            raise outcome
        if isinstance(outcome, Result):
            self._take(attempt, outcome)
        elif isinstance(outcome, AttemptFailedError):
            self._retry(attempt, outcome)
        else:
            self._fail(attempt, outcome)
        if self._may_skip is not None and (self._skipped > self._may_skip or self._failure):
            self._hold_to_allowance(self._may_skip)

    def results(self) -> list[Result]:
        """Those that count, in input order. A task may have several. If one failed, that is raised."""
        if self._failure is None:
            return [self._done[position][1] for position in sorted(self._done)]
        error = self._failure[1]
        if self._is_unfinished():
            error.add_note("earlier input was still being read, so this may not be the first such failure")
        raise error

    def _is_unfinished(self) -> bool:
        return self.has_waiting or any(map(self.is_wanted, self._running.values()))

    def _add(self, position: Position, task: Task, earlier_failures: int = 0) -> None:
        self.attempts.append(Attempt(position, len(self.attempts), task, earlier_failures))
        heappush(self._waiting, self.attempts[-1])

    def _add_parts(self, whole: Attempt, parts: Iterable[Source], earlier_failures: int) -> None:
        for index, part in enumerate(parts):
            self._add((*whole.position, index), whole.task._replace(source=part), earlier_failures)

    def _take(self, attempt: Attempt, result: Result) -> None:
        self._done[attempt.position] = attempt, result
        self._skipped += len(result.skipped)
        if (rest := result.progress.rest) is not None and attempt.task.crew:
            self._add_parts(attempt, rest.divide(self._options.worker_count), 0)

    def _retry(self, attempt: Attempt, error: AttemptFailedError) -> None:
        task, failures = attempt.task, attempt.earlier_failures + 1
        if failures >= self._options.attempts:
            advice = "attempts= (--attempts) allows more"
            error.add_note(f"in the {task.step.role}, on attempt {failures} of {failures}: {advice}")
            raise self._failure[1] if self._failure else error
        self._on_retry(error, failures + 1)
        if task.may_divide and isinstance(error, WorkerDiedError):
            self._add_parts(attempt, task.source.divide(2), failures)
            return
        if isinstance(program := task.step.function, Program):
            task = task._replace(step=task.step._replace(function=program.retried()))
        self._add(attempt.position, task, failures)

    def _fail(self, attempt: Attempt, error: BaseException) -> None:
        self._deadline = min(self._deadline, monotonic() + self._options.grace)
        self._failure = attempt, error

    def _hold_to_allowance(self, left: int) -> None:
        """Each task may skip all that the job has left. Where together they skip more, the one that holds
        the first record too many runs again with its true allowance, and so fails on that very record.
        """
        for position in sorted(self._done):
            attempt, result = self._done[position]
            if not self.is_wanted(attempt):
                break
            if len(result.skipped) > left:
                del self._done[position]
                self._skipped -= len(result.skipped)
                self._add(position, attempt.task._replace(may_skip=left))
                return
            left -= len(result.skipped)
        if self._failure and not self._is_unfinished() and (self._failure[0].task.may_skip or 0) > left:
            failed, error = self._failure
            self._add(failed.position, failed.task._replace(may_skip=left))
            self._failure = self.attempts[-1], error


def run_in_turn(schedule: Schedule, run: Callable[[Task], Result]) -> list[Result]:
    """The simplest engine: one attempt at a time, in this process."""
    while schedule.has_waiting:
        attempt = schedule.start_next()
        outcome: Result | AttemptFailedError
        try:
            outcome = run(attempt.task)
        except AttemptFailedError as error:
            outcome = error
        schedule.settle(attempt, outcome)
    return schedule.results()
