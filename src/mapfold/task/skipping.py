"""Leaving out the records on which a mapper raises. Such a record gives no pairs and adds to no counter."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from mapfold.errors import AttemptFailedError, NeedsInterpreter, brief
from mapfold.plan.nodes import UserFunction
from mapfold.runtime.counters import Tally
from mapfold.storage import text
from mapfold.storage.values import ATOMS
from mapfold.task.sources import Batch

_LONGEST_ERROR = 500


class Skipped(NamedTuple):
    """A record that was left out. `where` shows it and its place, and `error` the exception's class and text.

    `file` is None for a record that is not from one, and `line` if its file has no lines.
    """

    file: str | None
    line: int | None
    where: str
    error: str

    def __str__(self) -> str:
        return f"{self.where}: {self.error}"


class _InText(NamedTuple):
    """Finding a line's number means reading the file up to it, so all are found together at the end."""

    file: text.TextFile
    offset: int
    record: str
    error: str


class Skipper(Tally):
    """The tally of a task that may skip `allowance` records. `keys_are_files` is true of tables' rows."""

    def __init__(self, allowance: int, keys_are_files: bool) -> None:
        super().__init__()
        self._allowance, self._keys_are_files = allowance, keys_are_files
        self._found: list[Skipped | _InText] = []
        self._increments: list[tuple[str, int]] = []
        self._taken_back: set[str] = set()
        self._starts: tuple[text.Block | None, list[int]] = None, []

    def add(self, name: str, amount: int) -> None:
        self._increments.append((name, amount))
        super().add(name, amount)

    def guarded(
        self, function: UserFunction, batch: Batch, index: Callable[[], int], has_emitted: bool
    ) -> UserFunction:
        """The function, holding back each record's pairs until there can be no exception.

        `index` gives the record's place in the batch. If native code `has_emitted` some, it is too late.
        """

        def call(key: Any, value: Any) -> Any:
            self._increments.clear()
            try:
                result = function(key, value)
                if result is None or type(result) in (list, tuple) or not isinstance(result, Iterable):
                    return result
                return iter([_copy(pair) for pair in result])
            except (MemoryError, AttemptFailedError):  # Neither is the record's fault.
                raise
            except Exception as error:
                if len(self._found) >= self._allowance:
                    error.add_note("skip_bad_records allows no more bad records")
                    raise
                if has_emitted:
                    raise NeedsInterpreter from None
                self._found.append(self._noted(batch, index(), key, value, _described(error)))
                self._take_back_increments()
                return None

        return call

    def finish(self) -> list[Skipped]:
        for name in self._taken_back:
            if not self.counters[name]:
                del self.counters[name]
        in_text = [each for each in self._found if isinstance(each, _InText)]
        if not in_text:
            return [each for each in self._found if isinstance(each, Skipped)]
        skipped = []
        for records in _by_file(in_text):
            file = records[0].file
            lines = text.line_numbers(file, [each.offset for each in records])
            for each, line in zip(records, lines, strict=True):
                skipped.append(
                    Skipped(file.name, line, f"{file.name}, line {line}: {each.record}", each.error)
                )
        return skipped

    def _noted(self, batch: Batch, index: int, key: Any, value: Any, error: str) -> Skipped | _InText:
        if (block := batch.block) is None:
            return Skipped(
                key if self._keys_are_files else None, None, batch.locate(index, key, value), error
            )
        if self._starts[0] is not block:
            spans = block.file.syntax.spans(block.buffer, block.start, block.end)
            self._starts = block, [start for start, _ in spans]
        return _InText(block.file, block.offset + self._starts[1][index] - block.start, brief(value), error)

    def _take_back_increments(self) -> None:
        # Those that a replay dropped were made by native code, and have counted too.
        for name, amount in self._increments:
            self.counters[name] = self.counters.get(name, 0) - amount
            self._taken_back.add(name)


def _by_file(records: list[_InText]) -> list[list[_InText]]:
    """Stretches of one file, with rising offsets. A job may read a file twice."""
    stretches = [[records[0]]]
    for earlier, later in pairwise(records):
        if later.file.path != earlier.file.path or later.offset <= earlier.offset:
            stretches.append([])
        stretches[-1].append(later)
    return stretches


def _copy(item: Any) -> Any:
    """The function may change what it has yielded. What cannot be copied is for the sink to judge."""
    if type(item) in ATOMS:
        return item
    if type(item) is tuple:
        return item if ATOMS.issuperset(map(type, item)) else tuple(map(_copy, item))
    from copy import deepcopy

    with suppress(Exception):
        return deepcopy(item)
    return item


def _described(error: Exception) -> str:
    with suppress(Exception):
        if message := str(error):
            return f"{type(error).__name__}: {message[:_LONGEST_ERROR]}"
    return type(error).__name__
