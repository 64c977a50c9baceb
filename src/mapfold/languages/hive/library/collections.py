"""Arrays and maps."""

import re
from typing import Any

from mapfold.languages.relational.library.keys import frozen
from mapfold.languages.relational.library.patterns import every_piece
from mapfold.plan.chains import row_logic


@row_logic
def keys(mapping: dict[Any, Any] | None) -> list[Any]:
    return [] if mapping is None else list(mapping)


@row_logic
def values(mapping: dict[Any, Any] | None) -> list[Any]:
    return [] if mapping is None else list(mapping.values())


@row_logic
def from_entries(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """The first of equal keys counts, and a NULL key does not."""
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if key is not None and key not in mapping:
            mapping[key] = value
    return mapping


@row_logic
def text_as_map(text: str | None, between: str, within: str) -> dict[str, str | None]:
    """Both delimiters are patterns."""
    mapping: dict[str, str | None] = {}
    if text is None:
        return mapping
    pairs = list(every_piece(text, between, -1))
    while text and pairs and not pairs[-1]:
        pairs.pop()
    for pair in pairs:
        found = re.search(within, pair)
        if found is None:
            mapping[pair] = None
        else:
            mapping[pair[: found.start()]] = pair[found.end() :]
    return mapping


@row_logic
def contains(items: list[Any] | None, wanted: Any) -> bool:
    return items is not None and wanted is not None and wanted in items


@row_logic
def distinct_items(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


@row_logic
def distinct_nested_items(items: list[Any]) -> list[Any]:
    return list({frozen(item): item for item in items}.values())


@row_logic
def chained(first: list[Any], second: list[Any]) -> list[Any]:
    return [*first, *second]


@row_logic
def among(items: list[Any], others: list[Any], is_wanted: bool) -> list[Any]:
    return [item for item in items if (item in others) == is_wanted]


@row_logic
def sliced(items: list[Any], start: int, length: int) -> list[Any]:
    return (
        items[start : start + length] if start >= 0 and length >= 0 and start + length <= len(items) else []
    )


@row_logic
def joined_items(items: list[str | None], separator: str, for_null: str) -> str:
    return separator.join(
        [for_null if item is None else item for item in items if item is not None or for_null]
    )
