"""The leaves of a plan."""

from collections.abc import Iterable, Iterator
from typing import Any

from mapfold.errors import UsageError
from mapfold.storage.paths import STANDARD_INPUT


class Input:
    """Records from outside the plan."""

    # Whether a `Dataset`'s elements are this node's (key, value) pairs, or only their values.
    keyed = False

    def __init__(self, description: str, one_shot: bool) -> None:
        self.description = description
        self._one_shot = one_shot
        self._spent = False

    def claim(self) -> None:
        """Call before reading, so that a second pass over a stream raises instead of finding nothing."""
        if self._spent:
            raise UsageError(
                f"{self.description} is already spent: to read it twice, keep it in a list or a file"
            )
        self._spent = self._one_shot


class Text(Input):
    """The lines of a file, a folder or a glob, keyed by their file's path."""

    def __init__(self, pattern: str) -> None:
        is_stream = pattern == STANDARD_INPUT
        super().__init__("standard input" if is_stream else pattern, is_stream)
        self.pattern = pattern


class Records(Input):
    """The items of an iterable, keyed by None."""

    def __init__(self, records: Iterable[Any]) -> None:
        super().__init__(f"the {type(records).__name__} of records", isinstance(records, Iterator))
        self.records = records

    def claim(self) -> None:
        # A generator shows that it has ended even if something else read it.
        self._spent |= getattr(self.records, "gi_frame", True) is None
        super().claim()
