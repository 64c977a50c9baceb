"""Calling a user's function in CPython: its pairs are checked, and a failure says which record it was."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from time import monotonic
from types import GeneratorType
from typing import Any

from mapfold.errors import BadPairError, brief
from mapfold.plan.stages import Step
from mapfold.runtime.counters import Tally
from mapfold.storage.pairs import NotAPair, as_pair
from mapfold.task.shuffle import NotCombinable
from mapfold.task.sources import Batch

Write = Callable[[Iterable[Any]], None]


class Calls:
    """One pass of a function over a batch. It stops after the record during which `deadline` passes."""

    def __init__(self, step: Step, batch: Batch, deadline: float | None = None) -> None:
        self._step = step
        self._batch = batch
        self._deadline = deadline
        self.started = 0
        self.record: tuple[Any, Any] = (None, None)
        self.stopped_early = False
        self._result: object = None

    def feed(self, write: Write) -> None:
        """Hand what the function yields to `write`, which checks each item with `as_pair`.

        It gets each one before the function goes on, and so can copy it.
        """
        try:
            try:
                write(chain.from_iterable(self._results()))
            except NotAPair as refusal:
                raise self._not_pairs(self._origin_of(*refusal.args)) from None
        except NotCombinable:
            raise
        except Exception as error:
            if self.started:
                error.add_note(
                    f"in the {self._step.role}, on {self._batch.locate(self.started - 1, *self.record)}"
                )
            raise

    def _results(self) -> Iterator[Iterator[Any]]:
        # Not `starmap`, which would take a StopIteration from the function for the end of the records.
        function, deadline = self._step.function, self._deadline
        assert callable(function)
        for record in self._batch.records:
            self.started += 1
            key, value = self.record = record
            result = self._result = function(key, value)
            if type(result) is GeneratorType:
                yield result
            elif result is not None:
                try:
                    items = iter(result)
                except TypeError:
                    raise self._not_pairs(f"returned {brief(result)}") from None
                yield items
            if deadline is not None and monotonic() >= deadline:
                self.stopped_early = True
                return

    def _origin_of(self, item: object) -> str:
        if isinstance(self._result, Iterator):
            return f"yielded {brief(item)}, which is not a pair"
        return f"returned {brief(self._result)}, in which {brief(item)} is not a pair"

    def _not_pairs(self, what: str) -> BadPairError:
        return BadPairError(
            f"the {self._step.role} {what}: yield (key, value) pairs, or return a list of them or None"
        )


def write_extra(step: Step, pairs: Iterable[Any] | None, write: Write, when: str) -> None:
    """Write pairs that come from no record. `when` is for the note on a failure."""
    batch = Batch([(None, None)], lambda *_: when)
    Calls(step._replace(function=lambda *_: pairs), batch).feed(write)


def replay(step: Step, batch: Batch, write: Write, tally: Tally, pairs: int, increments: int) -> object:
    """Run one record or group, less the `pairs` and `increments` that have already counted. Gives its key."""
    tally.skip = increments
    calls = Calls(step, batch)
    try:
        calls.feed(lambda items: write(islice(map(as_pair, items), pairs, None)))
    finally:
        tally.skip = 0
    return calls.record[0]
