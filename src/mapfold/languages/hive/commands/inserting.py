"""INSERT and LOAD DATA."""

import os
import shutil
from contextlib import ExitStack, suppress

from sqlglot import exp

from mapfold.languages.hive.commands.partitions import partition_name, static_values
from mapfold.languages.hive.commands.writing import Destination, write_rows
from mapfold.languages.hive.conversions import cast, null
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.formats.files import require_readable
from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.planning.nodes import blaming
from mapfold.languages.hive.planning.queries import Planner
from mapfold.languages.hive.syntax import statements as s
from mapfold.languages.hive.tables import Field, Table
from mapfold.languages.hive.warehouse.changes import Change
from mapfold.languages.hive.warehouse.folders import (
    free_name,
    is_hidden,
    is_within,
    location_of,
    visible_entries,
)
from mapfold.languages.hive.warehouse.warehouse import Warehouse
from mapfold.languages.relational.expressions import Expression
from mapfold.languages.relational.relations import Relation, project
from mapfold.storage.commit import settle
from mapfold.storage.locations import is_folder, matching, open_bytes
from mapfold.storage.urls import is_url

Target = s.IntoTable | s.IntoDirectory


def insert(namespace: Namespace, statement: s.Insert) -> None:
    """Every branch reads the tables as they were, and all are changed together."""
    homes = [_home(namespace, target) for target, _ in statement.branches]
    with ExitStack() as stack:
        changes = {home: stack.enter_context(home.changing()) for home in dict.fromkeys(homes)}
        planner = Planner(namespace, namespace.database, shared={} if len(homes) > 1 else None)
        jobs = [
            _planned(planner, changes[home], *branch)
            for home, branch in zip(homes, statement.branches, strict=True)
        ]
        # A URL changes as soon as it is written, so it waits for whatever could still fail.
        for destination, rows in sorted(filter(None, jobs), key=lambda job: is_url(job[0].table.location)):
            write_rows(namespace, destination, rows)


def _home(namespace: Namespace, target: Target) -> Warehouse:
    if isinstance(target, s.IntoDirectory):
        return namespace.warehouse
    return namespace.warehouse_of(namespace.stored_table(target.table))


def _destination(namespace: Namespace, change: Change, target: s.IntoTable) -> Destination:
    table = namespace.stored_table(target.table)
    if is_url(table.location):
        settle(table.location)
    partitions = namespace.warehouse_of(table).partitions(table)
    return Destination(
        change, table, partitions, static_values(namespace, table, target.partition), target.overwrites
    )


def _planned(
    planner: Planner, change: Change, target: Target, query: exp.Expr
) -> tuple[Destination, Relation] | None:
    namespace = planner.namespace
    if isinstance(target, s.IntoDirectory):
        rows = planner.query(query)
        fields = tuple(Field(column.name, column.type) for column in rows.columns)
        table = Table("", "", "external", fields, storage=target.storage, location=location_of(target.path))
        require_readable(table._replace(columns=()))
        return Destination(change, table, {}, {}, overwrites=True), rows
    destination = _destination(namespace, change, target)
    table, static = destination.table, destination.static
    if target.if_not_exists and partition_name(table, static) in destination.partitions:
        return None
    fields = tuple(
        field
        for field in table.all_columns
        if field not in table.partition_columns or field.name not in static
    )
    if len(fields) > len(table.columns):
        _require_dynamic_partitions(namespace, has_static=bool(static))
    elif is_url(folder := destination.folder_of(partition_name(table, static))):
        settle(folder)
    given = [_field_named(fields, name) for name in target.columns] or list(fields)
    with blaming(query):
        is_values = isinstance(query, exp.Values)
        rows = planner.values(query, [field.type for field in given]) if is_values else planner.query(query)
        if len(rows.columns) != len(given) or len(set(given)) < len(given):
            names = ", ".join(dict.fromkeys(field.name for field in given))
            raise StatementError(
                f"{target.table} needs the columns {names}, but the query has {len(rows.columns)}"
            )
        values: dict[Field, Expression] = dict(zip(given, rows.columns, strict=True))
        return destination, project(
            rows, ((field.name, cast(values.get(field, null()), field.type)) for field in fields)
        )


def _field_named(fields: tuple[Field, ...], name: s.Name) -> Field:
    for field in fields:
        if field.name == name.name:
            return field
    raise StatementError(f"there is no column {name} to insert into", name.offset)


def _require_dynamic_partitions(namespace: Namespace, has_static: bool) -> None:
    if not namespace.settings.is_on("hive.exec.dynamic.partition"):
        raise StatementError("hive.exec.dynamic.partition is false, so each partition column needs a value")
    if namespace.settings.get("hive.exec.dynamic.partition.mode") == "strict" and not has_static:
        raise StatementError(
            "hive.exec.dynamic.partition.mode is strict, so one partition column needs a value"
        )


def load(namespace: Namespace, statement: s.Load) -> None:
    """A file that is moved is only removed once the table has it."""
    with _home(namespace, statement.target).changing() as change:
        destination = _destination(namespace, change, statement.target)
        name = partition_name(destination.table, destination.static)
        folder, files = destination.folder_of(name), _files_to_load(statement.path)
        is_moved = not (statement.is_local or is_url(statement.path))
        destination.prepare([name])
        for file in files:
            _require_loadable(file, destination.table, folder, not is_moved)
            staged = change.staging_path(folder)
            if is_moved:
                with suppress(OSError):
                    os.link(os.path.realpath(file), staged)
            if not os.path.exists(staged):
                with open_bytes(file) as stream, open(staged, "xb") as copy:
                    shutil.copyfileobj(stream, copy, 1 << 20)
            change.add(
                staged, os.path.join(folder, free_name(os.path.basename(file), change.names_in(folder)))
            )
    for file in files if is_moved else ():
        os.remove(file)


def _files_to_load(given: str) -> list[str]:
    path = location_of(given)
    matches = [each for each in matching(path) if each == path or not is_hidden(os.path.basename(each))]
    files = [file for each in matches for file in (visible_entries(each) if is_folder(each) else [each])]
    if not files:
        raise StatementError(f"no file matches {given!r}")
    return files


def _require_loadable(file: str, table: Table, folder: str, is_copied: bool) -> None:
    if is_folder(file) or not (is_url(file) or os.path.isfile(file)):
        raise StatementError(f"{file} is not a file: LOAD DATA takes files, or a folder of them")
    if not is_copied and is_within(os.path.realpath(file), os.path.realpath(folder)):
        raise StatementError(f"{file} is already in {table.name}")
    with open_bytes(file) as stream:
        start = stream.read(4)
    if start and (start == b"PAR1") != (table.storage.format == "parquet"):
        raise StatementError(
            f"{file} is not in the format of {table.name}, and LOAD DATA does not convert files"
        )
