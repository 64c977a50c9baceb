"""SHOW and DESCRIBE, in Hive's layout."""

import re
from collections.abc import Iterable, Iterator, Mapping

from mapfold.languages.hive.commands.partitions import matching
from mapfold.languages.hive.datatypes import quoted_name, type_name
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions import aggregates, tables
from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.planning import windows
from mapfold.languages.hive.syntax.statements import Show
from mapfold.languages.hive.tables import Field, Table

_SERDES = {
    "text": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    "csv": "org.apache.hadoop.hive.serde2.OpenCSVSerde",
    "json": "org.apache.hadoop.hive.serde2.JsonSerDe",
    "regex": "org.apache.hadoop.hive.serde2.RegexSerDe",
    "parquet": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
}
_KINDS = {"managed": "MANAGED_TABLE", "external": "EXTERNAL_TABLE", "view": "VIRTUAL_VIEW"}
_GAP = "\t \t "


def show(namespace: Namespace, statement: Show) -> Iterable[str]:
    what, name, pattern, partition = statement
    if what in ("TABLES", "VIEWS", "DATABASE"):
        database = namespace.database_named(name and name.name, name and name.offset)
        if what == "DATABASE":
            return [f"{database.name}\t{database.comment or ''}\tfile:{database.location}"]
        kinds = namespace.table_kinds(database.name)
        return sorted(
            _like(pattern, (each for each, kind in kinds.items() if what == "TABLES" or kind == "view"))
        )
    if name is None:
        return sorted(
            _like(
                pattern,
                namespace.warehouse.catalogue.databases() if what == "DATABASES" else _functions(namespace),
            )
        )
    table = namespace.table(name)
    if what == "PARTITIONS":
        if not table.partition_columns:
            raise StatementError(f"{name} is not partitioned", name.offset)
        return matching(namespace, table, partition)
    if what == "COLUMNS":
        return map(_padded, _like(pattern, (field.name for field in table.all_columns)))
    if what == "TBLPROPERTIES":
        listing = [f"{key}\t{value}" for key, value in sorted(table.properties.items())]
        return (
            listing
            if pattern is None
            else [table.properties.get(pattern, f"{name} has no property {pattern}")]
        )
    if what == "CREATE TABLE":
        return _definition(table)
    if pattern is None:
        return _description(table, is_detailed=what == "FORMATTED")
    if not (fields := [field for field in table.all_columns if field.name == pattern]):
        raise StatementError(f"{name} has no column {pattern}", name.offset)
    return map(_field_line, fields)


def _functions(namespace: Namespace) -> set[str]:
    stored = (
        f"{namespace.database}.{name}" for name in namespace.warehouse.catalogue.functions(namespace.database)
    )
    return {
        *namespace.built_in_functions(),
        *aggregates.FUNCTIONS,
        *tables.FUNCTIONS,
        *windows.FUNCTIONS,
        *namespace.functions,
        *stored,
    }


def _like(pattern: str | None, names: Iterable[str]) -> Iterator[str]:
    """Hive 4's wildcards are % and _. Earlier releases' * and | work too."""
    wildcards = {"%": ".*", "*": ".*", "_": ".", "|": "|"}
    regex = "".join(
        wildcards.get(letter) or re.escape(letter) for letter in ("%" if pattern is None else pattern)
    )
    return (name for name in names if re.fullmatch(regex, name, re.IGNORECASE))


def _padded(*cells: str) -> str:
    return "\t".join(cell.ljust(20) for cell in cells)


def _field_line(field: Field) -> str:
    return _padded(field.name, type_name(field.type), field.comment or "")


def _description(table: Table, is_detailed: bool) -> Iterator[str]:
    heading = _padded("# col_name".ljust(22), "data_type", "comment")
    yield from (
        [heading, *map(_field_line, table.columns)] if is_detailed else map(_field_line, table.all_columns)
    )
    if table.partition_columns:
        yield from [
            _GAP,
            "# Partition Information" + _GAP,
            heading,
            *map(_field_line, table.partition_columns),
        ]
    if not is_detailed:
        return
    yield from [_GAP, "# Detailed Table Information" + _GAP, _padded("Database:", table.database)]
    yield _padded("Table Type:", _KINDS[table.kind])
    yield (
        _padded("Original Query:", table.query)
        if table.query
        else _padded("Location:", f"file:{table.location}")
    )
    parameters = {**table.properties, **({"comment": table.comment} if table.comment else {})}
    yield from ["Table Parameters:", *("\t" + _padded(*pair) for pair in sorted(parameters.items()))]
    if not table.query:
        yield from [
            _GAP,
            "# Storage Information" + _GAP,
            _padded("SerDe Library:", _SERDES[table.storage.format]),
        ]
        if table.buckets:
            yield _padded("Num Buckets:", str(table.buckets.files))
            yield _padded("Bucket Columns:", f"[{', '.join(table.buckets.columns)}]")
        yield from [
            "Storage Desc Params:",
            *("\t" + _padded(key, _string(value)[1:-1]) for key, value in table.storage.options.items()),
        ]


def _string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("\t", "\\t").replace("\n", "\\n")
    return "'" + re.sub(r"[\0-\x1f]|\$(?=\{)", lambda found: f"\\u{ord(found[0]):04x}", escaped) + "'"


def _name(name: str) -> str:
    return f"`{name}`" if name.isidentifier() else quoted_name(name)


def _bracketed(head: str, items: Iterable[str]) -> list[str]:
    listing = ",\n".join(f"  {item}" for item in items)
    return [f"{head}(\n{listing})"] if listing else []


def _columns(head: str, fields: Iterable[Field], has_types: bool = True) -> list[str]:
    def text(field: Field) -> str:
        comment = f" COMMENT {_string(field.comment)}" if field.comment else ""
        return _name(field.name) + f" {type_name(field.type)}" * has_types + comment

    return _bracketed(head, map(text, fields))


def _properties(head: str, properties: Mapping[str, str]) -> list[str]:
    return _bracketed(head, (f"{_string(key)}={_string(value)}" for key, value in sorted(properties.items())))


def _definition(table: Table) -> Iterator[str]:
    kind = {"managed": "TABLE", "external": "EXTERNAL TABLE", "view": "VIEW"}[table.kind]
    yield from _columns(
        f"CREATE {kind} {_name(table.database)}.{_name(table.name)}", table.columns, has_types=not table.query
    )
    if table.comment:
        yield f"COMMENT {_string(table.comment)}"
    if not table.query:
        yield from _columns("PARTITIONED BY ", table.partition_columns)
        if table.buckets:
            columns, order, files = table.buckets
            yield from _bracketed("CLUSTERED BY ", map(_name, columns))
            yield from _bracketed(
                "SORTED BY ", (_name(name) + " DESC" * descends for name, descends in order)
            )
            yield f"INTO {files} BUCKETS"
        yield f"ROW FORMAT SERDE\n  {_string(_SERDES[table.storage.format])}"
        yield from _properties("WITH SERDEPROPERTIES ", table.storage.options)
        yield f"STORED AS {'PARQUET' if table.storage.format == 'parquet' else 'TEXTFILE'}"
        yield f"LOCATION\n  {_string('file:' + table.location)}"
    yield from _properties("TBLPROPERTIES ", table.properties)
    if table.query:
        yield f"AS {table.query}"
