"""Rows as AQL shows them: in a table, or as JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from mapfold.storage.formatting import format_field, to_json

Row = Mapping[str, Any]

# A table takes its columns from its rows, so a long result is several.
_ROWS_PER_TABLE = 1000
# A longer cell is shown whole, but does not stretch the others.
_WIDEST_COLUMN = 100


def as_json(rows: Iterable[Row]) -> Iterator[str]:
    """The lines of one array, with a row on each."""
    held = None
    yield "["
    for row in rows:
        if held is not None:
            yield f"  {held},"
        held = to_json(row)
    if held is not None:
        yield f"  {held}"
    yield "]"


def as_tables(rows: Iterable[Row]) -> Iterator[str]:
    """
    >>> print(*as_tables([{"a": 1, "b": "x"}, {"b": [2]}]), sep="\\n")
    +---+-------------+
    | a | b           |
    +---+-------------+
    | 1 | "x"         |
    |   | LIST('[2]') |
    +---+-------------+
    2 rows in set
    """
    count, rest = 0, iter(rows)
    while page := list(islice(rest, _ROWS_PER_TABLE)):
        count += len(page)
        yield from _table(page)
    yield f"{count} row{'s' * (count != 1)} in set"


def _table(rows: Sequence[Row]) -> list[str]:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [list(map(format_field, names)), *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    rule = f"+{'+'.join('-' * (width + 2) for width in widths)}+"
    header, *body = (f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)
    return [rule, header, rule, *body, rule]


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return f"{'MAP' if isinstance(value, dict) else 'LIST'}('{to_json(value)}')"
    if isinstance(value, bytes):
        return value.hex(" ").upper()
    return "" if value is None else to_json(value)
