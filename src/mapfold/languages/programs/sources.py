"""Users' source files, and the shims that are built with them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.scripts import read_source

# Seconds that a program may go without reading or writing, as in Hadoop.
DEFAULT_TIMEOUT = 600.0

# A literal or a comment, in the languages that spell them as C does.
_NOT_CODE = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|//[^\n]*|/\*.*?\*/"""


class Source(NamedTuple):
    """A program's text. `name` is what messages call it, and its suffix tells its language."""

    name: str
    text: str

    @staticmethod
    def of(given: "Source | str | os.PathLike[str]") -> "Source":
        """A source as it is, or that of a path."""
        if isinstance(given, Source):
            return given
        return Source(name := os.fspath(given), read_source(name).text)

    @property
    def code(self) -> str:
        """The text of a C-like language with its comments and literals blanked, for searching.

        >>> Source("a.c", 'f("x") // g').code
        'f(   )     '
        """
        return re.sub(_NOT_CODE, lambda found: re.sub(r".", " ", found[0]), self.text, flags=re.DOTALL)

    def named_in(self, message: str, file: str) -> str:
        """A tool's message about the copy of this source that it knew as `file`."""
        return re.sub(rf"(?<![\w/.-])(?:[\w.-]+/)?{re.escape(file)}\b", lambda _: self.name, message)


def checked_timeout(seconds: float) -> float:
    if not seconds > 0:
        raise UsageError(f"timeout must be more than zero seconds, not {seconds}")
    return seconds


def shims(module_file: str, *names: str) -> dict[str, bytes]:
    """Files of the `shims` folder beside a module, by name."""
    return {name: (Path(module_file).parent / "shims" / name).read_bytes() for name in names}
