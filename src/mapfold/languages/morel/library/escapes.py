"""Characters as Standard ML and C write them in strings."""

import re

_NAMED = {"a": "\a", "b": "\b", "t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}
_NAMED_IN_C = {**_NAMED, "?": "?", "'": "'"}
_WRITTEN = {character: "\\" + name for name, character in _NAMED.items()}
_WRITTEN_IN_C = {character: "\\" + name for name, character in _NAMED_IN_C.items()}

_ESCAPE = r'\\(?:[abtnvfr"\\]|\^[@-_]|[0-9]{3}|u[0-9a-fA-F]{4})'
_GAPS = r"(?:\\[ \t-\r]+\\)*"
_C_CHARACTER = r"""[ -\[\]-~]|\\(?:[abtnvfr"\\?']|[0-7]{1,3}|x[0-9a-fA-F]+)"""


def written(text: str) -> str:
    r"""
    >>> print(written('a"\n\0\xe9'))
    a\"\n\^@\233
    """
    return "".join([_WRITTEN.get(character) or _written(character) for character in text])


def _written(character: str) -> str:
    code = ord(character)
    return "\\^" + chr(code + 64) if code < 32 else "\\" + str(code) if 127 <= code < 256 else character


def written_in_c(text: str) -> str:
    return "".join([_WRITTEN_IN_C.get(c) or (c if " " <= c <= "~" else f"\\{ord(c):03o}") for c in text])


def _code(escape: str) -> int:
    kind, rest = escape[1], escape[2:]
    if kind in _NAMED:
        return ord(_NAMED[kind])
    return ord(rest) - 64 if kind == "^" else int(rest, 16) if kind == "u" else int(escape[1:])


def of_literal(body: str) -> str | None:
    """The text between a literal's quotes, or None if an escape is illegal."""
    if "\\" not in body:
        return body
    # A backslash also joins its line to the next.
    pieces = re.split(rf"({_ESCAPE})|\\\s+\\(?![abtnvfr^0-9u])|\\\n[ \t]*|\\\s+\\", body)
    for position, piece in enumerate(pieces):
        if position % 2:
            if piece and piece[1].isdigit() and _code(piece) > 255:
                return None
            pieces[position] = chr(_code(piece)) if piece else ""
        elif "\\" in piece:
            return None
    return "".join(pieces)


def after_gaps(text: str, start: int) -> int:
    found = re.compile(_GAPS).match(text, start)
    return found.end() if found else start


def character_at(text: str, start: int = 0) -> tuple[str, int] | None:
    """The character that is written there, and where it ends."""
    found = re.compile(rf"{_GAPS}([ -\[\]-~]|{_ESCAPE}){_GAPS}").match(text, start)
    if not found:
        return None
    code = _code(found[1]) if len(found[1]) > 1 else ord(found[1])
    return (chr(code), found.end()) if code < 256 else None


def c_character_at(text: str, start: int = 0) -> tuple[str, int] | None:
    found = re.compile(_C_CHARACTER).match(text, start)
    if not found:
        return None
    body = found[0][1:]
    if not body or body in _NAMED_IN_C:
        return _NAMED_IN_C.get(body, found[0]), found.end()
    code = int(body[1:], 16) if body[0] == "x" else int(body, 8)
    return (chr(code), found.end()) if code < 256 else None
