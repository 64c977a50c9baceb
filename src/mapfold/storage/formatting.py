"""Output with a record a line: `key<TAB>value`, a bare value, or JSON."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from mapfold.errors import BadKeyError, BadPairError, brief
from mapfold.storage.formats.compression import OutputFile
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
        if is_nested(value):
            return to_json(value)
        value = scalar_text(value)
    text: str = value
    if "\\" in text or not text.isprintable():
        return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")
    return text


def scalar_text(value: object) -> str:
    if isinstance(value, Iterator):
        raise BadPairError(f"{brief(value)} is an iterator, which cannot be written: make it a list")
    return str(value)


def is_nested(value: object) -> bool:
    return isinstance(value, (tuple, list, dict, set, frozenset)) or is_dataclass(value)


def is_dataclass(value: object) -> bool:
    return hasattr(type(value), "__dataclass_fields__")


@cache
def _json_encoder() -> Callable[[object], str]:
    import json

    return json.JSONEncoder(ensure_ascii=False, default=stand_in).encode


def to_json(value: object) -> str:
    try:
        return _json_encoder()(value)
    except TypeError:
        return _json_encoder()(_with_text_keys(value))


def stand_in(value: Any) -> Any:
    """A list, a dict or text, for a value of a type that JSON lacks."""
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value, key=encode_key)
        except BadKeyError:
            return sorted(value, key=format_field)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    return scalar_text(value)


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
    return _with_text_keys(stand_in(value))


def _value_line(value: Any) -> str:
    """Text stays as it is, so that lines which were read are saved unchanged."""
    if type(value) is str:
        return value.replace("\n", "\\n").replace("\r", "\\r")
    if isinstance(value, tuple) and len(value) == 2:
        return f"{format_field(value[0])}\t{format_field(value[1])}"
    return format_field(value)


def _raw_line(value: str | bytes) -> str:
    return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value


# What each kind of part file, other than "pairs", makes of a key and a value.
_LINES: dict[str, Callable[[Any, Any], str]] = {
    "values": lambda _, value: _value_line(value),
    "raw": lambda _, value: _raw_line(value),
    "json pairs": lambda key, value: to_json((key, value)),
    "json values": lambda _, value: to_json(value),
}


class PartFile:
    """One task's lines. A task that writes none makes no file. `runtime.kernels.sinks` has the same kinds."""

    def __init__(self, path: str, kind: str = "pairs", compression: str | None = None) -> None:
        self._file = OutputFile(path, compression)
        self._line_of = _LINES.get(kind)
        # UTF-8 has no lone surrogates. Their escapes are unambiguous where backslashes are doubled.
        self._errors = "surrogateescape" if kind == "raw" else "backslashreplace"
        self._lines: list[str] = []
        self._held = 0

    def write(self, pairs: Iterable[Any]) -> None:
        line_of = self._line_of
        for pair in pairs:
            key, value = pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair)
            if line_of:
                line = line_of(key, value) + "\n"
            else:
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
        self._file.write(data)

    def finish(self) -> list[str]:
        self._flush()
        return self._file.finish()

    def _flush(self) -> None:
        self._file.write("".join(self._lines).encode("utf-8", self._errors))
        self._lines.clear()
        self._held = 0
