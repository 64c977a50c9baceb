"""Queries from Python."""

import os
import sys
from collections import namedtuple
from collections.abc import Mapping
from typing import Any

from mapfold.api.dataset import Dataset, from_records
from mapfold.errors import UsageError, brief
from mapfold.languages.hive.functions.python import builder_for
from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.session import Session
from mapfold.languages.hive.syntax.scripts import statements
from mapfold.languages.relational import running
from mapfold.languages.relational.datatypes import ANY
from mapfold.languages.relational.expressions import call
from mapfold.languages.relational.python_values import to_python
from mapfold.languages.scripts import Source


def run_query(script: str, names: dict[str, Any]) -> Dataset[Any]:
    if not isinstance(script, str):
        raise UsageError(f"expected the text of a query, but got {brief(script)}")
    folder = (
        os.fspath(names.pop("warehouse")) if isinstance(names.get("warehouse"), str | os.PathLike) else None
    )
    namespace = Namespace(folder)
    try:
        for name, value in names.items():
            if callable(value):
                namespace.functions[name.lower()] = builder_for(value)
            else:
                namespace.datasets[name.lower()] = _table(name, value)
        return _last_result(
            Session(namespace, lambda data: sys.stdout.write(data.decode(errors="replace"))), script
        )
    finally:
        namespace.close(keeps_files=True)


def _table(name: str, value: Any) -> Dataset[Any]:
    """Iterating a dict or a data frame would give only its keys or its columns."""
    if hasattr(value, "columns") and hasattr(value, "shape"):
        raise UsageError(f"{name} is a data frame: give its rows, as from pandas' to_dict('records')")
    return from_records(list(value.items()) if isinstance(value, Mapping) else value)


def _last_result(session: Session, script: str) -> Dataset[Any]:
    result = None
    for statement in statements(Source(script.removeprefix("\ufeff"), "<query>")):
        if result:
            raise result.source.error("only the last statement may be a query, since only its rows are given")
        result = session.execute(statement)
    if result is None:
        return from_records([])
    row = namedtuple("Row", [column.name for column in result.relation.columns], rename=True)  # type: ignore[misc]
    values = map(to_python, result.relation.columns)
    return running.lines(result.relation, call(row, ANY, *values, strict=False, pure=False))
