"""The lazy result of a job."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mapfold.api import saving
from mapfold.api.configuration import in_force
from mapfold.engines.driver import Report, driving
from mapfold.engines.options import Options
from mapfold.errors import UsageError, brief
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Node
from mapfold.plan.stages import final_stage
from mapfold.task.sinks import RecordSink


class Dataset:
    """Records that are computed each time they are iterated or saved. Jobs and `from_records` make these."""

    def __init__(self, plan: Node, inherited: Mapping[str, Any] | None = None) -> None:
        self._plan = plan
        self._settings = {**(inherited or {}), **in_force()}

    def __iter__(self) -> Iterator[Any]:
        """Run the job and stream its (key, value) pairs. They wait on disk, not in memory."""
        if isinstance(self._plan, Records):
            self._plan.claim()
            return iter(self._plan.records)
        return self._stream(self._options())

    def save(self, folder: str | os.PathLike[str], **options: Any) -> Report:
        """Run the job into a new folder of `key<TAB>value` lines, which appears whole or not at all."""
        return saving.save(self._plan, self._options(), folder, **options)

    def explain(self) -> str:
        """Print the job's stages, and how and why each would run. Gives the same text, and reads no input."""
        text = explanation(self)
        print(text)
        return _Shown(text)

    def __repr__(self) -> str:
        return f"<Dataset: {', '.join(str(stage.step) for stage in final_stage(self._plan).in_order())}>"

    def _options(self) -> Options:
        return Options(**{**self._settings, **in_force()})

    def _stream(self, options: Options) -> Iterator[Any]:
        with driving(options) as driver:
            pages = driver.run(final_stage(self._plan), RecordSink(driver.scratch))
            driver.stop_workers()
            for page in pages:
                yield from page.load() if self._plan.keyed else (value for _, value in page.load())


class _Shown(str):
    """Text that has been printed, and that an interactive prompt should not show again."""

    def __repr__(self) -> str:
        return ""


def from_records(records: Iterable[Any]) -> Dataset:
    """Take these as records, even if they look like paths. A mapper gets each with the key None.

    >>> list(from_records(["README.md"]))
    ['README.md']
    """
    if isinstance(records, Dataset):
        return records
    if isinstance(records, str | bytes) or not (
        isinstance(records, Iterable) or hasattr(records, "__getitem__")
    ):
        raise UsageError(f"expected an iterable of records, such as a list, but got {brief(records)}")
    return Dataset(Records(records))


def explanation(dataset: Dataset) -> str:
    from mapfold.engines.explaining import explain

    return explain(final_stage(dataset._plan), dataset._options())
