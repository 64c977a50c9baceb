"""Following a job in any language. They all lower to one plan, so this is written once."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

from mapfold.api.configuration import override
from mapfold.api.dataset import Dataset, explanation
from mapfold.engines.reports import Report, StageReport
from mapfold.plan.chains import Chain
from mapfold.plan.nodes import Node, Reduce
from mapfold.plan.walking import nodes_of
from mapfold.storage.formatting import format_field
from mapfold.web.runner.channel import Channel

_MOST_ROWS, _MOST_VALUES, _LONGEST_FIELD, _MOST_TEXT = 500, 50, 300, 200_000
_MOST_STAGES, _MOST_COUNTERS = 200, 500
# A job on less than this usually ends sooner than its functions could be compiled.
_SMALL_INPUT = 1 << 20

Pairs = Iterable[tuple[Any, Any]]


class Watcher:
    """Tells the server of a job's stages, counters and plan, and of a test's data around a shuffle."""

    def __init__(self, channel: Channel, is_test: bool, input_size: int) -> None:
        self._channel, self._is_test = channel, is_test
        self._is_worth_compiling = input_size > _SMALL_INPUT
        self._needs_trace = is_test
        self._earlier: list[StageReport] = []
        self._earlier_counters: Counter[str] = Counter()
        self._shown_counters: dict[str, int] = {}
        self._plans: list[str] = []
        # How a front end's users would write the keys and the counters that it gives to the engine.
        self.key_as_written: Callable[[Any], Any] = lambda key: key
        self.counter_as_written: Callable[[str], str | None] = lambda name: name

    def watching(self) -> AbstractContextManager[None]:
        return override(observer=self._observe, on_plan=self._planned, on_report=self._reported)

    def trace(self, mapped: Pairs, shuffled: Pairs) -> None:
        """Show these, if this is a test. They run in a copy of this process, and leave no mark on the job."""
        if not self._needs_trace:
            return
        self._needs_trace = False
        if copy := os.fork():
            os.waitpid(copy, 0)
            return
        try:
            # The job itself is about to print the same things, and to meet any failure.
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            with override(observer=None, on_plan=None, on_report=None):
                key_of = self.key_as_written
                self._channel.update(map=phase((key_of(key), value) for key, value in mapped))
                self._channel.update(shuffle=phase((key_of(key), *values) for key, values in shuffled))
        finally:
            os._exit(0)

    def skip_trace(self) -> None:
        self._needs_trace = False

    def _planned(self, plan: Node) -> None:
        if self._needs_trace and (first := _first_shuffle(plan)):
            mapped: Dataset[Any] = Dataset(first.parents[0]).union(*map(Dataset, first.parents[1:]))
            self.trace(mapped, mapped.group_by_key())
        elif not self._is_test and sum(map(len, self._plans)) < _MOST_TEXT:
            # Whatever cannot be explained, the job itself reports.
            with suppress(Exception):
                self._plans.append(explanation(Dataset(plan), self._is_worth_compiling)[:_MOST_TEXT])
                self._channel.update(plan="\n\n".join(self._plans))

    def _observe(self, stages: Sequence[StageReport]) -> None:
        fields = ("bytes", "bytes_done", "records", "seconds", "tier", "is_finished")
        self._channel.update(
            stages=[
                {"name": _cut(stage.name), **{name: getattr(stage, name) for name in fields}}
                for stage in [*self._earlier, *stages][-_MOST_STAGES:]
            ]
        )
        counters = dict(sorted(self._counters_after(stages).items())[:_MOST_COUNTERS])
        if counters != self._shown_counters:
            self._shown_counters = counters
            self._channel.update(counters=counters)

    def _reported(self, report: Report) -> None:
        self._earlier = [*self._earlier, *report.stages][-_MOST_STAGES:]
        self._earlier_counters = self._counters_after(report.stages)

    def _counters_after(self, stages: Sequence[StageReport]) -> Counter[str]:
        """A script may run several plans, and its counters are the sums of them all."""
        counters = self._earlier_counters.copy()
        for stage in stages:
            for name, count in stage.counters:
                if shown := self.counter_as_written(name):
                    counters[_cut(shown)] += count
        return counters


def _first_shuffle(plan: Node) -> Reduce | None:
    """The first that groups. One that only sorts has keys of the engine's own, which nobody could read."""
    for node in nodes_of(plan):
        if isinstance(node, Reduce):
            function = node.reducer.function() if isinstance(node.reducer, Chain) else node.reducer
            if not re.match(r"sort(_by|_values)?\b", getattr(function, "__name__", "")):
                return node
    return None


def phase(rows: Iterable[Sequence[Any]]) -> dict[str, Any]:
    """A `models.Phase`: as many of the first rows as a page can show, and the number of them all."""
    kept: list[list[str]] = []
    total = size = 0
    for row in rows:
        total += 1
        if len(kept) < _MOST_ROWS and size < _MOST_TEXT:
            kept.append([_cut(_text(field)) for field in row[: 1 + _MOST_VALUES]])
            if (more := len(row) - 1 - _MOST_VALUES) > 0:
                kept[-1].append(f"and {more:,} more")
            size += sum(map(len, kept[-1]))
    return {"rows": kept, "total": total}


def _text(field: Any) -> str:
    if isinstance(field, bytes):
        return field.decode(errors="backslashreplace")
    return field if isinstance(field, str) else format_field(field)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else text[:_LONGEST_FIELD] + "…"
