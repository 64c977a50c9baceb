"""Files as records for the store."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mapfold.api.checking import choice
from mapfold.api.reading import read_csv, read_jsonl
from mapfold.errors import UsageError

_SUFFIX = r"(?i)\.(csv|tsv|jsonl|ndjson|json)(\.(gz|bz2|xz|zst))?$"
# Only spellings that a number would keep: 007 and +44 are text.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


def records_in(path: str, format: str | None) -> Iterable[Any]:
    """The records of a file, folder or glob. Without a `format`, its name must tell."""
    if format is None:
        if not (suffix := re.search(_SUFFIX, path)):
            raise UsageError(f"the name {path!r} does not tell its format: give one, jsonl or csv")
        format = "csv" if suffix[1].lower().endswith("sv") else "jsonl"
    return (
        read_jsonl(path)
        if choice("format", format, ("jsonl", "csv")) == "jsonl"
        else _typed(read_csv(path).cache())
    )


def _typed(rows: Iterable[dict[str, str]]) -> Iterator[dict[str, Any]]:
    """A column of nothing but integers, or numbers, gets that type. An empty field gives no bin."""
    types: dict[str, Callable[[str], Any]] = {}
    for row in rows:
        for name, text in row.items():
            so_far = types.get(name, int)
            if text and so_far is not str:
                is_whole = so_far is int and _INTEGER.fullmatch(text)
                types[name] = int if is_whole else float if _FRACTION.fullmatch(text) else str
    for row in rows:
        yield {name: types[name](text) for name, text in row.items() if text}
