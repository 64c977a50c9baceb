"""TRANSFORM: rows through another program."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mapfold.languages.hive.errors import unsupported
from mapfold.languages.hive.formats.delimited import Delimited
from mapfold.languages.hive.formats.printing import json_text
from mapfold.languages.hive.tables import Field, Storage
from mapfold.languages.relational.datatypes import STRING, VOID
from mapfold.languages.relational.expressions import Column, Expression
from mapfold.languages.relational.relations import Pipe, Relation, project

if TYPE_CHECKING:
    from mapfold.languages.hive.namespace import Namespace


def transformed(
    namespace: "Namespace", rows: Relation, values: Sequence[Expression], clause: Mapping[str, Any]
) -> Relation:
    """`clause` is what the parser found: the `command`, its output's `fields`, and two row formats."""
    if clause["writes"] is None:
        values = [json_text(value, null_text=None) if value.type.is_nested else value for value in values]
    line, reading = Column("line", STRING), _syntax(clause["reads"])
    piped = Pipe(
        rows,
        _syntax(clause["writes"]).line(values),
        clause["command"],
        line,
        ".",
        tuple(namespace.files.items()),
    )
    fields = [field._replace(type=STRING) if field.type == VOID else field for field in clause["fields"]]
    if not fields:
        fields, reading = (
            [Field("key", STRING), Field("value", STRING)],
            reading._replace(last_takes_rest=True),
        )
    return project(piped, reading.fields_of(line, fields))


def _syntax(storage: Storage | None) -> Delimited:
    if storage and storage.format != "text":
        raise unsupported("TRANSFORM with this SerDe")
    return Delimited.of({"field.delim": "\t", **(storage.options if storage else {})})
