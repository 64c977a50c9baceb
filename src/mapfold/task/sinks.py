"""Where a task's pairs go. A sink is a small description, and each attempt opens a file of its own."""

from typing import NamedTuple

from mapfold.plan.stages import Step
from mapfold.storage.formatting import PartFile
from mapfold.storage.records import RecordFile
from mapfold.storage.scratch import unique_path
from mapfold.task.shuffle import Grouper


class RunSink(NamedTuple):
    """Gives `Run`s. `observed` turns on early combining: see `Grouper`."""

    folder: str
    combiner: Step | None = None
    observed: int | None = None

    def open(self) -> Grouper:
        return Grouper(unique_path(self.folder, "runs"), self.observed)


class TextSink(NamedTuple):
    """Gives the path of a part file."""

    folder: str

    def open(self) -> PartFile:
        return PartFile(unique_path(self.folder, "text"))


class RecordSink(NamedTuple):
    """Gives `Page`s."""

    folder: str

    def open(self) -> RecordFile:
        return RecordFile(unique_path(self.folder, "records"))


Sink = RunSink | TextSink | RecordSink
Writer = Grouper | PartFile | RecordFile
