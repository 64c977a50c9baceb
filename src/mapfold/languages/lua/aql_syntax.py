"""AQL's words and values. A statement ends where its grammar does, so semicolons are optional."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from mapfold.errors import UsageError

Item = TypeVar("Item")

_TOKEN = re.compile(
    r"""(?P<blank>\s+|(?:--|\#)[^\n]*)
      | (?P<text>'(?:\\.|''|[^'\\])*'|"(?:\\.|""|[^"\\])*")
      | (?P<number>[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?![\w$]))
      | (?P<word>[\w$]+(?:-[\w$]+)*)
      | (?P<unclosed>['"].*)
      | (?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_JSON_FORMS = {"JSON": object, "LIST": list, "MAP": dict}


class Unfinished(UsageError):
    """The text ends inside a statement."""


class Token(NamedTuple):
    kind: str
    text: str
    offset: int


class Tokens:
    """A script, read from left to right."""

    def __init__(self, script: str, name: str) -> None:
        self._script, self._name = script, name
        found = (Token(each.lastgroup or "", each[0], each.start()) for each in _TOKEN.finditer(script))
        self._rest = (token for token in found if token.kind != "blank")
        self._end = Token("end", "", len(script.rstrip()))
        self.next = next(self._rest, self._end)

    def place(self, token: Token) -> str:
        return f"{self._name}, line {self._script.count(chr(10), 0, token.offset) + 1}"

    def take(self) -> Token:
        token, self.next = self.next, next(self._rest, self._end)
        return token

    def refusal(self, wanted: str) -> UsageError:
        place = self.place(self.next)
        if self.next.kind == "unclosed":
            return Unfinished(f"{place}: this quote is never closed")
        if self.next.kind == "end":
            return Unfinished(f"{place}: expected {wanted}, but the text ends")
        return UsageError(f"{place}: expected {wanted}, but found {self.next.text[:40]}")

    def accept(self, *words: str) -> str | None:
        """Take the next token if it is one of these keywords or marks."""
        return self.take().text.upper() if self.next.text.upper() in words else None

    def expect(self, *words: str) -> str:
        if word := self.accept(*words):
            return word
        raise self.refusal(" or ".join(filter(None, [", ".join(words[:-1]), words[-1]])))

    def listed(self, read: Callable[[], Item]) -> list[Item]:
        items = [read()]
        while self.accept(","):
            items.append(read())
        return items

    def bracketed(self, read: Callable[[], Item]) -> list[Item]:
        self.expect("(")
        if self.accept(")"):
            return []
        items = self.listed(read)
        self.expect(",", ")")
        return items

    def text(self) -> str:
        if self.next.kind != "text":
            raise self.refusal("text in quotes")
        quoted = self.take().text
        return re.sub(
            rf"\\(.)|{quoted[0] * 2}",
            lambda found: _ESCAPES.get(found[1], found[0]) if found[1] else quoted[0],
            quoted[1:-1],
        )

    def name(self) -> str:
        if self.next.kind == "text":
            return self.text()
        if self.next.kind != "word" and not self.next.text.isdigit():
            raise self.refusal("a name")
        return self.take().text

    def dotted_name(self) -> str:
        name = self.name()
        return f"{name}.{self.dotted_name()}" if self.accept(".") else name

    def value(self) -> Any:
        if self.next.kind == "number":
            if len(self.next.text) > 400:
                raise self.refusal("a shorter number")
            number = self.take().text
            return int(number) if number.lstrip("+-").isdigit() else float(number)
        if self.next.kind == "text":
            is_json = self.next.text[1:6] in ("JSON[", "JSON{")
            return self._json(object, skipped=len("JSON")) if is_json else self.text()
        if constant := self.accept(*_CONSTANTS):
            return _CONSTANTS[constant]
        if form := self.accept(*_JSON_FORMS):
            self.expect("(")
            value = self._json(_JSON_FORMS[form])
            self.expect(")")
            return value
        raise self.refusal("a value")

    def _json(self, wanted: type, skipped: int = 0) -> Any:
        token = self.next
        text = self.text()
        # In single quotes, backslashes are left for JSON to read.
        text = token.text[1:-1].replace("''", "'") if token.text[0] == "'" else text
        try:
            value = json.loads(text[skipped:])
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{self.place(token)}: this is not JSON: {error}") from None
        if not isinstance(value, wanted):
            raise UsageError(
                f"{self.place(token)}: expected JSON for a {'map' if wanted is dict else 'list'}"
            )
        return value

    def where(self) -> tuple[Any, ...] | None:
        """`(bin, value)` or `(bin, low, high)`, if there is a WHERE clause."""
        if not self.accept("WHERE"):
            return None
        bin = self.name()
        if self.expect("=", "BETWEEN") == "=":
            return bin, self.value()
        low = self.value()
        self.expect("AND")
        return bin, low, self.value()
