"""CLUSTERED BY: which file of a table or a partition a row is written to."""

from mapfold.languages.hive.errors import StatementError, unsupported
from mapfold.languages.hive.functions.buckets import bucket_of, murmur_hash
from mapfold.languages.hive.tables import Buckets, Table
from mapfold.languages.relational.datatypes import STRING
from mapfold.languages.relational.expressions import Column, Expression, SortKey, call
from mapfold.languages.relational.relations import Relation, Sort


def bucketed(table: Table, buckets: Buckets, rows: Relation) -> tuple[Relation, Expression]:
    """The rows in each bucket's order, and a row's bucket as text."""
    columns = dict(zip((field.name for field in table.columns), rows.columns, strict=False))
    keys = tuple(SortKey(columns[name], descends, not descends) for name, descends in buckets.order)
    bucket = bucket_of(buckets.files, *(columns[name] for name in buckets.columns))
    return Sort(rows, keys) if keys else rows, call(str, STRING, bucket)


def require_sound(table: Table) -> None:
    if not (buckets := table.buckets):
        return
    types = {field.name: field.type for field in table.columns}
    for name in (*buckets.columns, *dict(buckets.order)):
        if name not in types:
            raise StatementError(f"the buckets of {table.name} need a column called {name}")
    murmur_hash(*(Column(name, types[name]) for name in buckets.columns))
    if (version := table.properties.get("bucketing_version", "2")) != "2":
        raise unsupported(f"the property bucketing_version={version}")
