"""All-or-nothing output: what may be replaced, which parts count, and who wins a race.

How a store stages parts and publishes them is up to its `Destination`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from mapfold.errors import OutputExistsError, UsageError
from mapfold.storage.local_output import LocalFolder
from mapfold.storage.locations import Outgoing
from mapfold.storage.urls import is_url

SUCCESS = "_SUCCESS"
PART_NAME = "part-{:05}"

# What jobs write, here or in Hadoop, Pig or Spark, and what a file manager leaves in a folder that it shows.
_JOBS_FILE = (
    r"_SUCCESS|((part|mr-out)-\d+|\w+-[mr]-\d{5,})([.-][\w.-]+)?"
    r"|\.(_SUCCESS|part-[\w.-]+)\.crc|\.pig_(schema|header)|\.DS_Store"
)

# A function may judge what is there. Whatever another job commits after that is not replaced.
Overwrite = bool | Callable[[], bool]


class Destination(Protocol):
    def contents(self) -> list[str] | None:
        """The names in it, with a slash after a folder's. None if absent, and [""] if it is no folder."""

    def version(self) -> object:
        """A value that changes whenever it is published, or None if it holds no finished output."""

    def staging(self) -> AbstractContextManager[str]:
        """Where tasks write their parts, out of readers' sight. Leaving removes what was not published."""

    def publish(self, staging: str, names: Mapping[str, str], replacing: object) -> bool:
        """Make these parts the output, each under its new name, unless the version is no longer `replacing`.

        Any other file in `staging` is from an attempt that does not count.
        """


class Output:
    """An output that is being written. Tasks put their parts in `staging`."""

    def __init__(self, path: str, overwrite: Overwrite) -> None:
        self.staging = ""
        self.destination = _destination_of(path)
        self._version = self.destination.version()
        self._path, self._overwrite = path, overwrite() if callable(overwrite) else overwrite
        self._refuse_what_is_there()

    def commit(self, parts: Sequence[str], name: str = PART_NAME) -> None:
        """Publish `parts`, in order. `name` is a format for each one's number."""
        self.publish({part: name.format(number) for number, part in enumerate(parts)})

    def publish(self, names: Mapping[str, str]) -> None:
        """Publish each of these staged files under its new name, which may have folders in it."""
        for name in names.values():
            if {"", ".", "..", SUCCESS} & set(name.split("/")):
                raise UsageError(f"{name!r} cannot be the name of a file in the output")
        if (version := self.destination.version()) in (self._version, None):
            self._refuse_what_is_there()
            if self.destination.publish(self.staging, names, version):
                return
        raise OutputExistsError(
            f"the output {self._path!r} already exists: another job finished it while this one ran"
        )

    def _refuse_what_is_there(self) -> None:
        names = self.destination.contents()
        if names is None:
            return
        if not self._overwrite:
            raise OutputExistsError(
                f"the output {self._path!r} already exists: remove it, choose another folder, "
                "or replace it with overwrite=True (--overwrite)"
            )
        if reason := _reason_to_keep(names):
            raise OutputExistsError(
                f"{self._path!r} already exists and is not a job's output, so it is not overwritten: {reason}"
            )


@contextmanager
def output_folder(path: str, overwrite: Overwrite = False) -> Iterator[Output]:
    """Whatever stands in the way is refused at once. Leaving without a `commit` changes nothing."""
    output = Output(path, overwrite)
    with output.destination.staging() as output.staging:
        yield output


def settle(path: str) -> None:
    """Undo a killed commit now. It is for a job that must list its own output before it begins to write."""
    _destination_of(path).version()


def mark_finished(url: str) -> None:
    """Make a folder within a committed output an output of its own, which a later job may replace."""
    Outgoing(f"{url}/{SUCCESS}").send()


def _destination_of(path: str) -> Destination:
    if is_url(path):
        from mapfold.storage.remote.stores import destination_at

        return destination_at(path)
    if not path:
        raise UsageError("the output folder's name is empty")
    return LocalFolder(path, SUCCESS)


def _reason_to_keep(names: list[str]) -> str | None:
    import re

    if names == [""]:
        return "it is not a folder that can be read"
    if foreign := sorted(name for name in names if not re.fullmatch(_JOBS_FILE, name)):
        return f"it holds {foreign[0]!r}"
    return f"it has no {SUCCESS}" if names and SUCCESS not in names else None
