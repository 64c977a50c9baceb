"""The lazy result of a job."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from mapfold.api.configuration import in_force
from mapfold.engines.driver import Report, driving
from mapfold.engines.options import Options
from mapfold.errors import UsageError, brief
from mapfold.plan.nodes import Node, Records
from mapfold.plan.stages import final_stage
from mapfold.storage.commit import commit, staging_folder
from mapfold.task.sinks import RecordSink, TextSink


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

    def save(self, folder: str | os.PathLike[str]) -> Report:
        """Run the job into a new folder of `key<TAB>value` lines, which appears whole or not at all."""
        output = os.fspath(folder)
        with staging_folder(output) as staging, driving(self._options()) as driver:
            commit(staging, driver.run(final_stage(self._plan), TextSink(staging)), output)
            return driver.report()

    def explain(self) -> str:
        """Print the job's stages, and how and why each would run. Gives the same text, and reads no input."""
        text = explanation(self)
        print(text)
        return _Shown(text)

    def __repr__(self) -> str:
        return f"<Dataset: {', '.join(str(stage.step) for stage in final_stage(self._plan).in_order())}>"

    def _options(self) -> Options:
        return Options(**{**self._settings, **in_force()})

    def _stream(self, options: Options) -> Iterator[tuple[Any, Any]]:
        with driving(options) as driver:
            pages = driver.run(final_stage(self._plan), RecordSink(driver.scratch))
            driver.stop_workers()
            for page in pages:
                yield from page.load()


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


def write_lines(dataset: Dataset, write: Callable[[bytes], object]) -> Report:
    """Run the job, and then pass to `write` the lines that `save` would write."""
    with driving(dataset._options()) as driver:
        for part in driver.run(final_stage(dataset._plan), TextSink(driver.scratch)):
            with open(part, "rb") as file:
                while data := file.read(1 << 20):
                    write(data)
        return driver.report()
