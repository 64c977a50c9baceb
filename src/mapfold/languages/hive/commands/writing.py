"""Running a query into a table's files."""

import os
import shutil
from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from mapfold.languages.hive.commands.partitions import declare, partition_name
from mapfold.languages.hive.errors import StatementError, unsupported
from mapfold.languages.hive.formats.delimited import Delimited
from mapfold.languages.hive.formats.files import header_lines, line_for
from mapfold.languages.hive.formats.printing import joined, scalar_text
from mapfold.languages.hive.library.delimited import folder_name
from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.tables import Table
from mapfold.languages.hive.warehouse.changes import Change
from mapfold.languages.hive.warehouse.folders import data_files, partitions_under, under
from mapfold.languages.relational import running
from mapfold.languages.relational.datatypes import STRING
from mapfold.languages.relational.expressions import Expression, Literal, call
from mapfold.languages.relational.operators import literal
from mapfold.languages.relational.relations import Relation
from mapfold.storage.urls import is_url


class Destination(NamedTuple):
    """A table, or a directory as a table with no name. `static` has the values that PARTITION gives."""

    change: Change
    table: Table
    partitions: Mapping[str, str]
    static: Mapping[str, Literal]
    overwrites: bool

    def folder_of(self, partition: str) -> str:
        return self.partitions.get(partition) or under(self.table.location, partition)

    def prepare(self, partitions: list[str]) -> None:
        """Declare those that get files, and empty them if they are overwritten. A plain table's is ''."""
        if self.table.partition_columns:
            found = self.partitions if self.table.finds_partitions else {}
            declare(self.change, self.table, {**found, **{name: self.folder_of(name) for name in partitions}})
        for folder in map(self.folder_of, partitions):
            self.change.make_folder(folder)
            if self.overwrites and not is_url(folder):
                self.change.clear(folder)


def write_rows(namespace: Namespace, destination: Destination, rows: Relation) -> None:
    """`rows` has the table's columns, and then its dynamic partition columns."""
    change, table = destination.change, destination.table
    keys = [field.name for field in table.partition_columns]
    if len(destination.static) == len(keys):
        name = partition_name(table, destination.static)
        destination.prepare([name])
        if is_url(folder := destination.folder_of(name)):
            return _save_at_url(namespace, table, rows, folder, None, destination.overwrites)
        staged = {name: change.staging_path(folder)}
        _save(namespace, table, rows, staged[name], None)
    else:
        dynamic = iter(rows.columns[len(table.columns) :])
        values = (scalar_text(destination.static.get(key) or next(dynamic)) for key in keys)
        folders = [
            call(folder_name, STRING, literal(key), value, strict=False)
            for key, value in zip(keys, values, strict=True)
        ]
        if is_url(table.location):
            _save_at_url(namespace, table, rows, table.location, joined("/", folders), may_replace=False)
            return destination.prepare(list(partitions_under(table.location, keys)))
        _save(namespace, table, rows, root := change.staging_path(table.location), joined("/", folders))
        staged = partitions_under(root, keys)
        if len(staged) > (most := int(namespace.settings.get("hive.exec.max.dynamic.partitions") or 0)):
            raise StatementError(
                f"this makes {len(staged)} partitions, and hive.exec.max.dynamic.partitions is {most}"
            )
        destination.prepare(list(staged))
    for name, source in staged.items():
        folder = destination.folder_of(name)
        for file, stem in zip(data_files(source), _free_stems(change.names_in(folder)), strict=False):
            change.add(_under_header(table, file), os.path.join(folder, stem + os.path.splitext(file)[1]))


def _free_stems(taken: set[str]) -> Iterator[str]:
    """Hive's names for files, after those that are there."""
    numbers = (int(name[:6]) for name in taken if name[:6].isdecimal() and name[6:8] == "_0")
    return (f"{number:06}_0" for number in count(max(numbers, default=-1) + 1))


def _save_at_url(
    namespace: Namespace,
    table: Table,
    rows: Relation,
    url: str,
    subfolder: Expression | None,
    may_replace: bool,
) -> None:
    """A store commits a folder whole, so files cannot be added to those that it has."""
    if table.storage.format != "parquet" and header_lines(table.effective_storage):
        raise unsupported("writing a table that has header lines to a URL")
    if not may_replace and any(data_files(url)):
        raise unsupported(
            f"adding to the files at {url}", None, "use INSERT OVERWRITE, for the table or for one partition"
        )
    _save(namespace, table, rows, url, subfolder)


def _save(
    namespace: Namespace, table: Table, rows: Relation, folder: str, subfolder: Expression | None
) -> None:
    storage, columns = table.effective_storage, rows.columns[: len(table.columns)]
    if storage.format == "parquet":
        running.save_parquet(rows, folder, subfolder, is_url(folder), columns)
        return
    if (compression := namespace.settings.compression) and header_lines(storage):
        raise unsupported("compressing a table that has header lines")
    running.save_text(
        rows,
        line_for(storage, columns, is_checked=bool(table.name)),
        folder,
        subfolder,
        compression,
        is_url(folder),
    )


def _under_header(table: Table, path: str) -> str:
    """A table that skips the first lines of each file must not lose rows to that."""
    storage = table.effective_storage
    if storage.format == "parquet" or not (lines := header_lines(storage)):
        return path
    separator = (
        storage.options.get("separatorChar", ",")
        if storage.format == "csv"
        else Delimited.of(storage.options).separators[0]
    )
    with open(path, "rb") as rows, open(f"{path}-headed", "xb") as file:
        file.write((separator.join(field.name for field in table.columns) + "\n" * lines).encode())
        shutil.copyfileobj(rows, file)
    os.remove(path)
    return file.name
