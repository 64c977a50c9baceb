"""Leaving out bad records: those that do not parse, and the records and keys on which a function raises.

Each gives no pairs and adds to no counter.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any, NamedTuple

from mapfold.errors import AttemptFailedError, NeedsRestart, brief, frames_of
from mapfold.plan.nodes import UserFunction
from mapfold.runtime.counters import Tally
from mapfold.storage import text
from mapfold.storage.formats.lines import BadBoundary
from mapfold.storage.spilling_list import SpillingList
from mapfold.storage.values import ATOMS
from mapfold.task.sources import Batch

_LONGEST_ERROR = 500
_FEW_PAIRS = 32
_STORAGE = os.path.dirname(text.__file__)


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
        self._increments: dict[str, int] = {}
        self._taken_back: set[str] = set()
        self._starts: tuple[text.Block | None, list[int]] = None, []

    def add(self, name: str, amount: int) -> None:
        self._increments[name] = self._increments.get(name, 0) + amount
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
                return _held(iter(result))
            except Exception as error:
                if not _is_records_fault(error):
                    raise
                if len(self._found) >= self._allowance:
                    error.add_note("skip_bad_records allows no more bad records")
                    raise
                if has_emitted:
                    raise NeedsRestart from None
                self._found.append(self._noted(batch, index(), key, value, _described(error)))
                self._take_back_increments()
                return None

        return call

    def skips(self, batch: Batch) -> bool:
        """Leave out the batch, if it is a record that does not parse and there is room for it."""
        if batch.fault is None or batch.block is None or len(self._found) >= self._allowance:
            return False
        record = batch.block.record(0)
        shown = record.text().rstrip("\r\n")
        if isinstance(batch.fault, BadBoundary) and ("\n" in shown or "\r" in shown):
            return False
        fault = batch.fault.args[1].removesuffix(f": {brief(shown)}")
        self._found.append(_InText(record.file, record.offset, brief(shown), f"BadInputError: {fault}"))
        return True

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
        for name, amount in self._increments.items():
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


def _held(pairs: Iterator[Any]) -> Iterator[Any]:
    """All the pairs, as they were when yielded. A few that cannot change need no copy."""
    few: list[Any] = []
    for pair in pairs:
        if len(few) == _FEW_PAIRS or type(pair) is not tuple or not ATOMS.issuperset(map(type, pair)):
            return iter(SpillingList(chain(few, [pair], pairs)))
        few.append(pair)
    return iter(few)


def _is_records_fault(error: Exception) -> bool:
    """Not if memory or a disk has failed, or if a key or a value has been refused."""
    *_, last = frames_of(error)
    is_storages = last.tb_frame.f_code.co_filename.startswith(_STORAGE)
    return not is_storages and not isinstance(error, MemoryError | AttemptFailedError)


def _described(error: Exception) -> str:
    with suppress(Exception):
        if message := str(error):
            return f"{type(error).__name__}: {message[:_LONGEST_ERROR]}"
    return type(error).__name__
