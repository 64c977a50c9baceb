"""The leaves of a plan."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol

from mapfold.errors import UsageError
from mapfold.storage.formats.lines import Lines
from mapfold.storage.formats.streams import Decoding
from mapfold.storage.paths import STANDARD_INPUT, File
from mapfold.storage.urls import checked

if TYPE_CHECKING:
    from mapfold.storage.formats.csv_heads import AfterHeader, Csv
    from mapfold.storage.formats.tables import Table


class Input:
    """Records from outside the plan."""

    # Whether a `Dataset`'s elements are this node's (key, value) pairs, or only their values.
    keyed = False

    def __init__(self, description: str, one_shot: bool) -> None:
        self.description = description
        self.is_one_shot = one_shot
        self._spent = False

    def claim(self) -> None:
        """Call before reading, so that a second pass over a stream raises instead of finding nothing."""
        if self._spent:
            raise UsageError(
                f"{self.description} is already spent: to read it twice, keep it in a list or a file"
            )
        self._spent = self.is_one_shot


class Files(Input):
    """The records of files, folders or globs, keyed by their file's path."""

    def __init__(self, patterns: str | Iterable[str]) -> None:
        self.patterns = (patterns,) if isinstance(patterns, str) else tuple(patterns)
        for pattern in self.patterns:
            checked(pattern)
        names = ("standard input" if pattern == STANDARD_INPUT else pattern for pattern in self.patterns)
        super().__init__(", ".join(names), STANDARD_INPUT in self.patterns)


class Text(Files):
    """Lines, or other records that tasks can find from any byte of a file."""

    def __init__(
        self,
        patterns: str | Iterable[str],
        syntax: "Lines | Csv | AfterHeader | None" = None,
        decoding: Decoding | None = None,
    ) -> None:
        super().__init__(patterns)
        self.syntax, self.decoding = syntax or Lines(), decoding or Decoding()


class WholeFiles(Files):
    keyed = True

    def __init__(self, patterns: Iterable[str], decoding: Decoding) -> None:
        super().__init__(patterns)
        self.decoding = decoding


class ParquetFiles(Files):
    """`opener` gives a file's rows, if they are not simply its columns."""

    def __init__(
        self,
        patterns: Iterable[str],
        columns: tuple[str, ...] | None,
        opener: "Callable[[File], Table] | None" = None,
    ) -> None:
        super().__init__(patterns)
        self.columns, self.opener = columns, opener


class Selection(Protocol):
    """Which rows of a database are read. `used` are the only columns that the job can look at."""

    def opened(self, file: File, used: Collection[str] | None, scratch: str) -> "Table": ...


class Databases(Files):
    def __init__(self, patterns: Iterable[str], selection: Selection) -> None:
        super().__init__(patterns)
        self.selection = selection


class Records(Input):
    """The items of an iterable, keyed by None."""

    def __init__(self, records: Iterable[Any]) -> None:
        super().__init__(f"the {type(records).__name__} of records", isinstance(records, Iterator))
        self.records = records

    def claim(self) -> None:
        # A generator shows that it has ended even if something else read it.
        self._spent |= getattr(self.records, "gi_frame", True) is None
        super().claim()
