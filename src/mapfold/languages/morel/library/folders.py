"""`file`: a folder as a record of its tables, which are CSV files with headings such as `age:int`."""

import os
from collections.abc import Mapping
from typing import Any

from mapfold.api.reading import read_csv
from mapfold.errors import MissingInputError
from mapfold.languages.morel.library.distributed import Distributed
from mapfold.languages.morel.library.rows import reader_of
from mapfold.languages.morel.prelude import list_of
from mapfold.languages.morel.types import BOOL, INT, REAL, STRING, Type, record_of
from mapfold.plan.composing import each

_ENDINGS = (".csv", ".csv.gz")
_TYPES = {"bool": BOOL, "decimal": REAL, "double": REAL, "int": INT, "real": REAL}


def entry(path: str, decoding: Mapping[str, Any]) -> tuple[Any, Type]:
    """The value and type of a folder, or of the table whose name this is without its ending."""
    if os.path.isdir(path or "."):
        files = [name for name in os.listdir(path or ".") if name.endswith(_ENDINGS)]
        tables = {name.rpartition(".csv")[0]: _table(os.path.join(path, name), decoding) for name in files}
        record = record_of({name: of for name, (_, of) in tables.items()})
        return tuple(tables[name][0] for name in record.fields), record
    for ending in _ENDINGS:
        if os.path.isfile(path + ending):
            return _table(path + ending, decoding)
    raise MissingInputError(f"no folder or CSV file is named {path!r}")


def _table(path: str, decoding: Mapping[str, Any]) -> tuple[Distributed, Type]:
    headings = [heading for row in read_csv(path, header=False, **decoding).take(1) for heading in row]
    columns = {heading.partition(":")[0]: heading for heading in headings}
    row = record_of(
        {name: _TYPES.get(heading.partition(":")[2], STRING) for name, heading in columns.items()}
    )
    records = each(read_csv(path, **decoding)._plan, reader_of(row, "csv", columns))
    return Distributed(records, is_ordered=True), list_of(row)
