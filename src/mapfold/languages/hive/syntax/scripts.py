"""Cutting a script into statements, and putting variables into them, without losing their places."""

import re
from collections.abc import Callable, Iterator

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.scripts import Source

_PIECE = re.compile(
    r"""(?P<quoted>'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*`)
      | (?P<comment>--[^\n]*|/\*.*?\*/)
      | (?P<unclosed>['"`].*|/\*.*)
      | (?P<end>;)""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{([^}$ ]+)\}")
_DEEPEST = 40  # variables within variables, as in Hive
_LONGEST = 100_000_000


def statements(script: Source) -> Iterator[Source]:
    """Each has spaces for its comments. The last needs no semicolon.

    >>> [each.text for each in statements(Source("SELECT ';'; -- it's\\n;SELECT 2"))]
    ["SELECT ';'", 'SELECT 2']
    """
    bare, start = _without_comments(script), 0
    for end in [*(piece.start() for piece in _PIECE.finditer(bare.text) if piece["end"]), len(bare.text)]:
        if text := bare.text[start:end].strip():
            first = bare.text.index(text[0], start)
            yield bare.part(first, first + len(text))
        start = end + 1


def is_complete(text: str) -> bool:
    """Whether a prompt should stop waiting for more lines."""
    bare = _without_comments(Source(text)).text.rstrip()
    return not bare or (bare.endswith(";") and unclosed_at(bare) is None)


def unclosed_at(text: str) -> int | None:
    """Where a quote or a comment begins that has no end."""
    return next((piece.start() for piece in _PIECE.finditer(text) if piece["unclosed"]), None)


def _without_comments(script: Source) -> Source:
    return script.edited((*piece.span(), " ") for piece in _PIECE.finditer(script.text) if piece["comment"])


def substituted(statement: Source, value_of: Callable[[str], str | None]) -> Source:
    """Replace each `${name}`. An unknown one stays, as in Hive, unless it names one of Hive's namespaces."""
    for _ in range(_DEEPEST):
        uses = list(_VARIABLE.finditer(statement.text))
        known = [(*use.span(), value) for use in uses if (value := value_of(use[1])) is not None]
        if not known:
            for use in uses:
                if use[1].startswith(("hivevar:", "hiveconf:", "env:", "system:")):
                    raise statement.error(str(undefined_variable(use[0])), use.start())
            return statement
        if sum(len(value) for _, _, value in known) > _LONGEST:
            break
        statement = statement.edited(known)
    raise statement.error("this variable is defined in terms of itself", uses[0].start())


def undefined_variable(spelling: str, offset: int | None = None) -> StatementError:
    return StatementError(f"the variable {spelling} is not defined: use SET, --hivevar or --hiveconf", offset)
