"""The `scan` and `fromString` functions, made from one that parses the start of a string."""

from collections.abc import Callable
from typing import Any

from mapfold.languages.morel.library.values import NONE, Function, Option

# A value, and how many characters spell it.
Parsed = tuple[Any, int] | None

READER = "('a -> (char * 'a) option)"
# No parser's result depends on a character that is further than this past what it takes.
_LOOKAHEAD = 32


def scan_type(of: str) -> str:
    return f"{READER} -> 'a -> ({of} * 'a) option"


def optional(parsed: Parsed) -> Option:
    return NONE if parsed is None else (1, parsed[0])


def scanned(parse: Callable[[str], Parsed], reader: Function, stream: Any) -> Option:
    """The stream may be endless, so it is read only as far as could matter."""
    characters: list[str] = []
    streams, has_ended = [stream], False
    while True:
        for _ in range(len(characters) + _LOOKAHEAD):
            item = reader(streams[-1])
            if has_ended := item[0] == 0:
                break
            characters.append(item[1][0])
            streams.append(item[1][1])
        text = "".join(characters)
        parsed = parse(text)
        if has_ended or len(text[parsed[1] if parsed else 0 :].lstrip()) >= _LOOKAHEAD:
            return (1, (parsed[0], streams[parsed[1]])) if parsed else NONE


def conversions(of: str, parse: Callable[[str], Parsed]) -> dict[str, tuple[str, Any]]:
    return {
        "scan": (scan_type(of), lambda reader, stream: scanned(parse, reader, stream)),
        "fromString": (f"string -> {of} option", lambda text: optional(parse(text))),
    }
