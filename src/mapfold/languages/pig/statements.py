"""Cutting text into statements. Pig Latin ends at a semicolon or a block, and a command at a line's end."""

import re
from collections.abc import Iterator

from mapfold.languages.scripts import Source

STRING = r"'(?:\\.|[^'\\])*'"
COMMENT = r"--[^\n]*|/\*.*?\*/"

COMMANDS = frozenset(
    "aliases cat cd clear copyfromlocal copytolocal cp describe dump exec explain fs help history illustrate "
    "kill ls mkdir mv pwd quit register rm rmf run set sh \\d \\de \\e \\i \\q".split()
)

_GAP = re.compile(rf"(?:[\s;]+|{COMMENT})*", re.DOTALL)
_FIRST_WORD = re.compile(r"(\\?\w+)\b(?!\s*[=,(])")
_COMMAND = re.compile(rf"""(?:{STRING}|"[^"\n]*"|(?!\s--|\s/\*\s)[^;\n])*""")
_SHELL_COMMAND = re.compile(rf"""(?:{STRING}|"[^"\n]*"|[^;\n])*""")
_MARK = re.compile(rf"{STRING}|`[^`]*`|{COMMENT}|/\*|['`;{{}}]|\bgenerate\b", re.DOTALL | re.IGNORECASE)


def command_of(text: str, start: int = 0) -> str | None:
    """The name of the command that begins here, if one does."""
    word = _FIRST_WORD.match(text, start)
    return word[1].lower() if word and word[1].lower() in COMMANDS else None


def end_of(text: str, start: int) -> int | None:
    """Where the statement that begins here ends, before any semicolon. None if it goes on past the text."""
    if command := command_of(text, start):
        return _end(_SHELL_COMMAND if command == "sh" else _COMMAND, text, start)
    depth, is_block = 0, False
    for mark in _MARK.finditer(text, start):
        if mark[0] in ("'", "`", "/*"):
            return None
        if mark[0] == ";" and depth <= 0:
            return mark.start()
        # Other braces hold a bag or its schema.
        is_block |= depth > 0 and mark[0].lower() in (";", "generate")
        depth += (mark[0] == "{") - (mark[0] == "}")
        if is_block and not depth:
            return mark.end()
    return None


def _spans(text: str) -> Iterator[tuple[int, int | None]]:
    end: int | None = 0
    while end is not None and (start := _end(_GAP, text, end)) < len(text):
        yield start, (end := end_of(text, start))


def statements(source: Source) -> list[Source]:
    """The last needs no semicolon."""
    text = source.text
    return [source.part(start, len(text.rstrip()) if end is None else end) for start, end in _spans(text)]


def is_complete(text: str) -> bool:
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)
    return all(end is not None for _, end in _spans(text))


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match is not None
    return match.end()
