"""Datasets from files. Nothing is read until a job runs, and a mapper's key is the record's file."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, overload

from mapfold.api.dataset import Dataset
from mapfold.errors import UsageError, brief
from mapfold.plan.inputs import Databases, ParquetFiles, Text, WholeFiles
from mapfold.storage.formats.lines import JsonLines, Lines
from mapfold.storage.formats.row_files import column_names
from mapfold.storage.formats.streams import INFER, Decoding

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]


@overload
def read_text(
    *paths: Paths,
    whole_files: Literal[False] = ...,
    encoding: str = ...,
    errors: str = ...,
    compression: str | None = ...,
) -> Dataset[str]: ...


@overload
def read_text(
    *paths: Paths,
    whole_files: Literal[True],
    encoding: str = ...,
    errors: str = ...,
    compression: str | None = ...,
) -> Dataset[tuple[str, str]]: ...


def read_text(
    *paths: Paths,
    whole_files: bool = False,
    encoding: str = "utf-8",
    errors: str = "strict",
    compression: str | None = INFER,
) -> Dataset[Any]:
    """The lines of files, folders or globs, without their endings. "-" is standard input.

    With `whole_files`, an element is a pair of a file's path and all its text, which must fit in memory.
    `encoding` and `errors` are as in `open`. A name that ends in .gz, .bz2, .xz or .zst is decompressed.
    """
    patterns, decoding = _patterns(paths), Decoding.checked(encoding, errors, compression)
    return Dataset(WholeFiles(patterns, decoding) if whole_files else Text(patterns, Lines(), decoding))


def read_jsonl(
    *paths: Paths, encoding: str = "utf-8", errors: str = "strict", compression: str | None = INFER
) -> Dataset[Any]:
    """What `json.loads` gives for each line that is not blank."""
    return Dataset(Text(_patterns(paths), JsonLines(), Decoding.checked(encoding, errors, compression)))


def read_csv(
    *paths: Paths,
    header: bool | Sequence[str] = True,
    types: Mapping[Any, Callable[[str], Any]] | None = None,
    delimiter: str | None = None,
    skip_rows: int = 0,
    skip_spaces: bool | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    compression: str | None = INFER,
) -> Dataset[Any]:
    """Each row as a dict of text, by its file's header. Rows with nothing in them are passed over.

    For a file with no header, `header` is a list of names, or False to get lists. `types` converts some
    columns, as in `{"year": int}`, and makes their empty fields None. `skip_rows` is how many lines stand
    above the header. The first rows decide the `delimiter`, and whether to `skip_spaces` after it.
    """
    from mapfold.storage.formats.csv_heads import Csv

    names = header if isinstance(header, bool) else column_names("header", header)
    options = Csv(names, delimiter, skip_spaces, skip_rows, types).checked()
    return Dataset(Text(_patterns(paths), options, Decoding.checked(encoding, errors, compression)))


def read_parquet(*paths: Paths, columns: Sequence[str] | None = None) -> Dataset[dict[str, Any]]:
    """Each row as a dict, with the file's types. Columns that the job cannot look at are not read."""
    return Dataset(ParquetFiles(_patterns(paths), _columns(columns)))


def read_sqlite(
    path: Paths,
    table: str | None = None,
    *,
    query: str | None = None,
    parameters: Sequence[Any] | Mapping[str, Any] = (),
    columns: Sequence[str] | None = None,
) -> Dataset[dict[str, Any]]:
    """Each row of a table, a view or a query as a dict. A database with one table needs neither.

    `table` and `columns` are names, never SQL. `parameters` fill the query's placeholders.
    """
    from mapfold.storage.formats.sqlite import Sqlite

    if table is not None and query is not None:
        raise UsageError("give a table or a query, not both")
    if parameters and query is None:
        raise UsageError("parameters need a query")
    return Dataset(Databases(_patterns([path]), Sqlite(table, query, parameters, _columns(columns))))


def _columns(columns: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if columns is None else column_names("columns", columns)


def _patterns(given: Sequence[Paths]) -> list[str]:
    paths: list[Any] = [
        path for each in given for path in (each if isinstance(each, list | tuple) else [each])
    ]
    if not paths:
        raise UsageError("give at least one file, folder or glob to read")
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"expected a path, but got {brief(path)}")
    return list(map(os.fspath, paths))
