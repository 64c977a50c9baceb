"""JSON text."""

import json
import re
from functools import lru_cache
from typing import Any

from mapfold.errors import BadInputError, brief
from mapfold.languages.relational.library.numbers import double_text
from mapfold.plan.chains import row_logic
from mapfold.runtime.markers import outlined

# A key with -2, an index with no key, or -1 for every index.
Path = tuple[tuple[str, int], ...]
_KEY, _EVERY = -2, -1
_STEP = re.compile(r"\.([\w\- :\s]+)|\.?\[([0-9]+|\*)\]")


@lru_cache(maxsize=256)
def path_of(text: str) -> Path | None:
    """
    >>> path_of("$.a[0]"), path_of("a")
    ((('a', -2), ('', 0)), None)
    """
    if text[:1] != "$" or _STEP.sub("", text[1:]):
        return None
    steps = _STEP.findall(text[1:])
    return tuple((key, _KEY if key else _EVERY if index == "*" else int(index)) for key, index in steps)


@row_logic
def loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


@row_logic
def record(line: str) -> Any:
    """A line of a JSON table."""
    value = loaded(line)
    if not isinstance(value, dict):
        raise BadInputError(f"a line of a JSON table must be one object, not {brief(line)}")
    return value


@row_logic
@outlined
def dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@row_logic
def text_of(value: Any) -> str | None:
    """A string is itself, and anything else is JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return double_text(value)
    return dumped(value)


@row_logic
def member(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


@row_logic
def member_of_any_case(value: Any, key: str) -> Any:
    if not isinstance(value, dict):
        return None
    if key in value:
        return value[key]
    for name in value:
        if name.lower() == key:
            return value[name]
    return None


@row_logic
def items_of(value: Any) -> list[Any] | None:
    return list(value) if isinstance(value, list) else None


@row_logic
def members_of(value: Any) -> list[tuple[str, Any]] | None:
    return list(value.items()) if isinstance(value, dict) else None


def _from_each(items: list[Any], key: str) -> Any:
    found = []
    for item in items:
        if (value := member(item, key)) is not None:
            found += value if isinstance(value, list) else [value]
    return found or None


@row_logic
def at_path(value: Any, path: Path) -> Any:
    """A key of an array is that key of each item."""
    for key, index in path:
        if not isinstance(value, list):
            value = member(value, key) if index == _KEY else None
        elif index == _KEY:
            value = _from_each(value, key)
        elif index != _EVERY:
            value = value[index] if index < len(value) else None
        elif len(value) < 2:
            value = value[0] if value else None
    return value
