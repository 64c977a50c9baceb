"""Users' source files, and the shims that are built with them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mapfold.errors import BadInputError, MissingInputError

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
        name = os.fspath(given)
        if not os.path.isfile(name):
            raise MissingInputError(f"no such source file: {name!r}")
        try:
            return Source(name, Path(name).read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BadInputError(f"{name}, line {line}: this is not UTF-8 text: save it as UTF-8") from None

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


def shims(module_file: str, *names: str) -> dict[str, bytes]:
    """Files of the `shims` folder beside a module, by name."""
    return {name: (Path(module_file).parent / "shims" / name).read_bytes() for name in names}
