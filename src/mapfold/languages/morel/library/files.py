"""`Mapfold`: files as collections."""

from typing import Any

from mapfold.api.dataset import Dataset, explanation
from mapfold.api.reading import read_text
from mapfold.languages.morel.library.catalog import Members, Special
from mapfold.languages.morel.library.distributed import Distributed, running_job
from mapfold.languages.morel.library.values import Function, Items, listed
from mapfold.languages.morel.types import ARROW, COLLECTION, Type, arguments_of, fields_of
from mapfold.plan.composing import each
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Node


def plan_of(items: Items) -> Node:
    return items.node if isinstance(items, Distributed) else Records(listed(items))


def _lines(_: Type, session: Any) -> Function:
    decoding = session.decoding
    return lambda path: Distributed(read_text(path, **decoding)._plan)


def _reading(format: str) -> tuple[str, Special]:
    def make(of: Type, session: Any) -> Function:
        from mapfold.languages.morel.library.rows import check_columns, reader_of, rows_of

        element = arguments_of(arguments_of(of, ARROW)[1], COLLECTION)[0]
        convert, decoding = reader_of(element, format), session.decoding

        def read(*arguments: str) -> Distributed:
            rows = rows_of(format, decoding, *arguments)
            if format != "jsonl":  # which often leaves out what is null
                check_columns(rows, element, arguments[0])
            return Distributed(each(rows._plan, convert))

        return (lambda path, table: read(path, table)) if format == "sqlite" else lambda path: read(path)

    return f"{'string * ' * (format == 'sqlite')}string -> 'a bag", Special(make)


def _saving(format: Any) -> tuple[str, Special]:
    def make(of: Type, session: Any) -> Function:
        from mapfold.languages.morel.library.rows import writer_of

        element = arguments_of(arguments_of(arguments_of(of, ARROW)[1], ARROW)[0], COLLECTION)[0]
        convert = writer_of(element, has_names=format != "text")
        is_table = format in ("csv", "parquet")
        columns = list(fields_of(element)) or ["value"] if is_table else None

        def save(folder: str, items: Items) -> tuple[()]:
            rows: Dataset[Any] = Dataset(each(plan_of(items), convert))
            with running_job():
                session.reports.append(
                    rows.save(folder, format=format, columns=columns, overwrite=session.overwrite)
                )
            return ()

        return save

    return "string -> 'a collection -> unit", Special(make)


STRUCTURES: dict[str, Members] = {
    "Mapfold": {
        **{format: _reading(format) for format in ("csv", "jsonl", "parquet", "sqlite")},
        **{f"save{format.title()}": _saving(format) for format in ("csv", "jsonl", "parquet")},
        "explain": ("'a collection -> string", lambda items: explanation(Dataset(plan_of(items)))),
        "lines": ("string -> string bag", Special(_lines)),
        "save": _saving("text"),
    }
}
