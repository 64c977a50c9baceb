"""Booleans, arrays and maps."""

from collections.abc import Iterator
from typing import Any

from mapfold.plan.chains import row_logic


@row_logic
def either(condition: bool, if_true: Any, if_false: Any) -> Any:
    return if_true if condition else if_false


@row_logic
def parse_boolean(text: str) -> bool | None:
    word = text.lower()
    return True if word == "true" else False if word == "false" else None


@row_logic
def is_not_false(text: str) -> bool:
    return text.lower() not in ("", "0", "false", "no", "off")


@row_logic
def item_at(items: list[Any], index: int) -> Any:
    return items[index] if 0 <= index < len(items) else None


@row_logic
def value_for(mapping: dict[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@row_logic
def entries(mapping: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    yield from mapping.items()


@row_logic
def is_among(value: Any, members: frozenset[Any]) -> bool:
    return value in members


@row_logic
def count_up(stop: int) -> Iterator[int]:
    yield from range(stop)


@row_logic
def first_of(pair: tuple[Any, Any]) -> Any:
    return pair[0]


@row_logic
def in_order(keyed: list[tuple[str, Any]], distinct: bool) -> list[Any]:
    """The items of (key, item) pairs."""
    keyed.sort(key=first_of)
    return [item for at, (key, item) in enumerate(keyed) if not (distinct and at and keyed[at - 1][0] == key)]
