"""Part files that a sink cannot write: those in subfolders, and Parquet with a declared schema."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from mapfold.api.dataset import Dataset
from mapfold.engines.driver import Report, driving
from mapfold.errors import BadInputError, brief
from mapfold.languages.relational.datatypes import DataType
from mapfold.languages.relational.expressions import Column
from mapfold.languages.relational.library.outside import to_decimal
from mapfold.languages.relational.parquet import arrow_type
from mapfold.plan.nodes import Map, Streaming
from mapfold.storage.commit import PART_NAME, Overwrite, output_folder
from mapfold.storage.formats.compression import SUFFIXES
from mapfold.storage.formats.extras import import_pyarrow
from mapfold.storage.formatting import PartFile
from mapfold.storage.locations import Outgoing
from mapfold.storage.scratch import unique_path

_ROWS_AT_ONCE = 1 << 15

Rows = Iterator[Sequence[Any]]


class TextFormat(NamedTuple):
    compression: str | None
    header: str | None = None

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.compression] if self.compression else ""

    def write(self, path: str, rows: Rows) -> None:
        file = PartFile(path, "raw", self.compression)
        file.write(rows if self.header is None else chain([("", self.header)], rows))
        file.finish()


class ParquetFormat(NamedTuple):
    names: tuple[str, ...]
    types: tuple[DataType, ...]
    suffix: str = ".parquet"

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "ParquetFormat":
        return cls(tuple(column.name for column in columns), tuple(column.type for column in columns))

    def write(self, path: str, rows: Rows) -> None:
        arrow = import_pyarrow()
        schema = arrow.schema(zip(self.names, map(arrow_type, self.types), strict=True))
        file = Outgoing(path)
        with import_pyarrow("pyarrow.parquet").ParquetWriter(file.local, schema) as writer:
            while batch := list(islice(rows, _ROWS_AT_ONCE)):
                columns = zip(islice(zip(*batch, strict=True), 1, None), self.types, strict=True)
                plain = [
                    [_for_arrow(value, type) for value in values] if _differs(type) else values
                    for values, type in columns
                ]
                writer.write_table(arrow.table(list(map(arrow.array, plain, schema.types)), schema=schema))
        file.send()


def _differs(type: DataType) -> bool:
    return type.kind in ("decimal", "timestamp", "binary", "map") or any(map(_differs, type.parts))


def _for_arrow(value: Any, type: DataType) -> Any:
    if value is None or not _differs(type):
        return value
    match type.kind:
        case "decimal":
            return to_decimal(value, type.scale)
        case "timestamp":
            if value % 1000:
                raise BadInputError("Parquet is written with microseconds, and a timestamp has nanoseconds")
            return value // 1000
        case "binary":
            return value.encode("utf-8", "surrogateescape")
        case "array":
            return [_for_arrow(item, type.parts[0]) for item in value]
        case "map":
            return [tuple(map(_for_arrow, entry, type.parts)) for entry in value.items()]
    return tuple(map(_for_arrow, value, type.parts))


def save_parts(
    rows: Dataset[Any],
    folder: str | os.PathLike[str],
    overwrite: Overwrite,
    format: TextFormat | ParquetFormat,
) -> Report:
    """Each row starts with its subfolder. A task has one file open at a time."""
    with output_folder(os.fspath(folder), overwrite) as output, driving(rows._options()) as driver:
        staging = output.staging

        def write(pairs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[str, str]]:
            for subfolder, own in groupby(map(itemgetter(1), pairs), itemgetter(0)):
                if subfolder is None or os.path.isabs(subfolder) or ".." in subfolder.split("/"):
                    raise BadInputError(f"{brief(subfolder)} cannot be the folder of a partition")
                format.write(path := unique_path(staging, "part"), own)
                yield path, subfolder

        parts = driver.store(Map((rows._plan,), Streaming(write, "write"))).load()
        output.publish(
            {
                path: os.path.join(subfolder, PART_NAME.format(number) + format.suffix)
                for number, (path, subfolder) in enumerate(parts)
            }
        )
        return driver.report()
