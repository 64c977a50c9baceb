"""The flags of `mapfold run` that stand for the options of the `read_*` functions and of `save`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module
from typing import Any

from mapfold.api import reading
from mapfold.api.dataset import Dataset
from mapfold.api.saving import FORMATS
from mapfold.errors import UsageError
from mapfold.storage.formats.compression import SUFFIXES

_DECODING = ("encoding", "errors", "input_compression")
# Each format's reader, and the flags that it takes.
_READERS: dict[str, tuple[Callable[..., Dataset[Any]], tuple[str, ...]]] = {
    "text": (reading.read_text, (*_DECODING, "whole_files")),
    "csv": (
        reading.read_csv,
        (*_DECODING, "no_header", "names", "types", "delimiter", "skip_rows", "skip_spaces"),
    ),
    "jsonl": (reading.read_jsonl, _DECODING),
    "parquet": (reading.read_parquet, ("columns",)),
    "sqlite": (reading.read_sqlite, ("table", "query", "columns")),
}
_TYPE_MODULES = {
    **dict.fromkeys(["str", "int", "float", "bool"], "builtins"),
    **dict.fromkeys(["date", "time", "datetime"], "datetime"),
    "Decimal": "decimal",
}


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    switch: dict[str, Any] = {"action": "store_const", "const": True}
    add("--input-format", choices=_READERS, default="text", help="what a record is (default: a line of text)")
    add("--encoding", metavar="NAME", help="as in Python's open (default: utf-8)")
    add("--errors", metavar="HANDLER", help="as in Python's open, such as replace")
    add("--input-compression", choices=[*SUFFIXES, "none"], help="default: by each file's name")
    add("--whole-files", **switch, help="text: a record is all of a file")
    add("--no-header", **switch, help="csv: there is no header, and rows are lists")
    add("--names", type=_listed, metavar="A,B", help="csv: there is no header, and these are the columns")
    add("--types", type=_listed, metavar="A=int,B=float", help=f"csv: convert to {', '.join(_TYPE_MODULES)}")
    add("--delimiter", metavar="CHAR", help=r"csv: such as ';' or '\t' (default: by the first rows)")
    add("--skip-rows", type=int, metavar="N", help="csv: lines above the header")
    add("--skip-spaces", **switch, help="csv: drop spaces after a delimiter")
    add("--columns", type=_listed, metavar="A,B", help="parquet, sqlite: read only these")
    add("--table", metavar="NAME", help="sqlite: a table or view")
    add("--query", metavar="SQL", help="sqlite: a query")
    add = parser.add_argument_group("output").add_argument
    add("--format", "--output-format", choices=FORMATS, default="text", help="default: key<TAB>value lines")
    add("--compression", choices=SUFFIXES, help="compress the output")
    add("--output-columns", type=_listed, metavar="A,B", help="csv, parquet: names in place of key,value")
    add("--no-output-header", action="store_true", help="csv: write no header")


def input_of(options: Namespace, paths: list[str]) -> Dataset[Any]:
    read, flags = _READERS[options.input_format]
    values = vars(options)
    given = {flag: values[flag] for _, each in _READERS.values() for flag in each if values[flag] is not None}
    for flag in given:
        if flag not in flags:
            formats = " or ".join(name for name, (_, each) in _READERS.items() if flag in each)
            raise UsageError(f"--{flag.replace('_', '-')} needs --input-format {formats}")
    if compression := given.pop("input_compression", None):
        given["compression"] = None if compression == "none" else compression
    if options.no_header or options.names:
        given.pop("no_header", None)
        given["header"] = given.pop("names", False)
    if options.delimiter == r"\t":
        given["delimiter"] = "\t"
    if options.types:
        given["types"] = dict(_typed(entry, given.get("header") is False) for entry in options.types)
    return read(paths, **given)


def formatting_of(options: Namespace) -> dict[str, Any]:
    return {
        "format": options.format,
        "compression": options.compression,
        "columns": options.output_columns,
        "header": not options.no_output_header,
    }


def _listed(text: str) -> list[str]:
    """A name that holds a comma is quoted, as in a header."""
    import csv

    return next(csv.reader([text]))


def _typed(entry: str, by_position: bool) -> tuple[str | int, Any]:
    column, _, name = entry.rpartition("=")
    if not column or name not in _TYPE_MODULES:
        raise UsageError(f"--types takes COLUMN=TYPE with one of {', '.join(_TYPE_MODULES)}, not {entry!r}")
    kind = getattr(import_module(_TYPE_MODULES[name]), name)
    return int(column) if by_position and column.isdecimal() else column, kind
