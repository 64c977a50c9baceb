"""Text output: one `key<TAB>value` line a pair."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from mapfold.errors import BadKeyError, BadPairError, brief
from mapfold.storage.keys import encode_key
from mapfold.storage.pairs import as_pair

_FLUSH_SIZE = 256 << 10


def format_field(value: Any) -> str:
    r"""A key or a value as text that holds no tab or line end.

    >>> print(format_field("a\tb"), format_field(None), format_field(("é", {2, 1}, None)))
    a\tb None ["é", [1, 2], null]
    """
    kind = type(value)
    if kind is int or kind is float:
        return repr(value)
    if kind is not str:
        if isinstance(value, (tuple, list, dict, set, frozenset)) or _is_dataclass(value):
            return _to_json(value)
        value = _scalar_text(value)
    text: str = value
    if "\\" in text or not text.isprintable():
        return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")
    return text


def _scalar_text(value: object) -> str:
    if isinstance(value, Iterator):
        raise BadPairError(f"{brief(value)} is an iterator, which cannot be written: make it a list")
    return str(value)


def _is_dataclass(value: object) -> bool:
    return hasattr(type(value), "__dataclass_fields__")


@cache
def _json_encoder() -> Callable[[object], str]:
    import json

    return json.JSONEncoder(ensure_ascii=False, default=_json_stand_in).encode


def _to_json(value: object) -> str:
    try:
        return _json_encoder()(value)
    except TypeError:
        return _json_encoder()(_with_text_keys(value))


def _json_stand_in(value: Any) -> object:
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value, key=encode_key)
        except BadKeyError:
            return sorted(value, key=format_field)
    if _is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    return _scalar_text(value)


def _with_text_keys(value: Any) -> object:
    """`value` with the dict keys that JSON refuses, such as tuples and dates, written as fields."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {
            key if key is None or isinstance(key, (str, int, float)) else format_field(key): _with_text_keys(
                item
            )
            for key, item in value.items()
        }
    if isinstance(value, (tuple, list)):
        return [_with_text_keys(item) for item in value]
    return _with_text_keys(_json_stand_in(value))


class PartFile:
    """One task's lines. A task that writes none makes no file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lines: list[str] = []
        self._held = 0
        self._exists = False

    def write(self, pairs: Iterable[Any]) -> None:
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            # The commonest fields are their own text, which spares two calls a line.
            if type(key) is not str or "\\" in key or not key.isprintable():
                key = format_field(key)
            line = f"{key}\t{value if type(value) is int else format_field(value)}\n"
            self._lines.append(line)
            self._held += len(line)
            if self._held >= _FLUSH_SIZE:
                self._flush()

    def add(self, data: bytes | memoryview) -> None:
        """Append lines that are already formatted."""
        self._flush()
        self._append(data)

    def finish(self) -> list[str]:
        self._flush()
        return [self.path] if self._exists else []

    def _flush(self) -> None:
        # UTF-8 has no lone surrogates. Their escapes are unambiguous, since backslashes are doubled.
        self._append("".join(self._lines).encode("utf-8", "backslashreplace"))
        self._lines.clear()
        self._held = 0

    def _append(self, data: bytes | memoryview) -> None:
        if data:
            with open(self.path, "ab") as file:
                file.write(data)
            self._exists = True
