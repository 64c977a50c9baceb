"""Calling a user's function in CPython: its pairs are checked, and a failure says which record it was."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from time import monotonic
from typing import Any

from mapfold.errors import BadPairError, brief
from mapfold.plan.stages import Step
from mapfold.runtime.counters import Tally
from mapfold.task.shuffle import NotCombinable
from mapfold.task.sources import Batch

Write = Callable[[Iterable[tuple[Any, Any]]], None]


class Calls:
    """One pass of a function over a batch. It stops after the record during which `deadline` passes."""

    def __init__(self, step: Step, batch: Batch, deadline: float | None = None) -> None:
        self._step = step
        self._batch = batch
        self._deadline = deadline
        self.started = 0
        self.record: tuple[Any, Any] = (None, None)
        self.stopped_early = False

    def feed(self, write: Write, skip_pairs: int = 0) -> None:
        """Hand the pairs to `write`. It gets each one before the function goes on, and so can copy it."""
        pairs = self._pairs()
        try:
            write(islice(pairs, skip_pairs, None) if skip_pairs else pairs)
        except NotCombinable:
            raise
        except Exception as error:
            if self.started:
                error.add_note(
                    f"in the {self._step.role}, on {self._batch.locate(self.started - 1, *self.record)}"
                )
            raise

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        function, deadline = self._step.function, self._deadline
        for record in self._batch.records:
            self.started += 1
            key, value = self.record = record
            result = function(key, value)
            if result is not None:
                try:
                    pairs = iter(result)
                except TypeError:
                    raise self._not_pairs(f"returned {brief(result)}") from None
                for pair in pairs:
                    if type(pair) is not tuple or len(pair) != 2:
                        pair = self._as_pair(pair, result)
                    yield pair
            if deadline is not None and monotonic() >= deadline:
                self.stopped_early = True
                return

    def _as_pair(self, item: object, result: object) -> tuple[Any, Any]:
        if isinstance(item, tuple | list) and len(item) == 2:
            return item[0], item[1]
        if isinstance(result, Iterator):
            raise self._not_pairs(f"yielded {brief(item)}, which is not a pair")
        raise self._not_pairs(f"returned {brief(result)}, in which {brief(item)} is not a pair")

    def _not_pairs(self, what: str) -> BadPairError:
        return BadPairError(
            f"the {self._step.role} {what}: yield (key, value) pairs, or return a list of them or None"
        )


def replay(step: Step, batch: Batch, write: Write, tally: Tally, pairs: int, increments: int) -> object:
    """Run one record or group, less the `pairs` and `increments` that have already counted. Gives its key."""
    tally.skip = increments
    calls = Calls(step, batch)
    try:
        calls.feed(write, pairs)
    finally:
        tally.skip = 0
    return calls.record[0]
