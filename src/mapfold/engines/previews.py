"""What `explain` can tell of an input without using it up. At most it reads a header or a schema."""

from contextlib import suppress

from mapfold.engines.inputs import columns_read, file_sources
from mapfold.errors import MapfoldError
from mapfold.plan.inputs import Databases, Files, Input, Records, Text, WholeFiles
from mapfold.runtime.shapes import shape_of
from mapfold.storage.formats.lines import Kind, Lines
from mapfold.storage.paths import first_regular_file
from mapfold.task.native.choosing import Shapes, sampled_shapes
from mapfold.task.sources import PAIRS, VALUES, MemorySource

_TEXT = shape_of([""])
_ANY_ROW = shape_of([{"": field} for field in ("", 0, 0.0, None)])


def preview(node: Input, reader: object = None) -> tuple[Kind, Shapes | None]:
    """How a kernel would read the input, and its types if they are known."""
    if isinstance(node, Records):
        records = node.records
        if isinstance(records, list | tuple | range) and len(records) > 0:
            return VALUES, sampled_shapes(MemorySource(records))
        return VALUES, None
    if not isinstance(node, Files):
        return PAIRS, None
    if isinstance(node, Text) and isinstance(node.syntax, Lines):
        return node.syntax.kind, Shapes()
    if isinstance(node, WholeFiles):
        return PAIRS, Shapes(_TEXT, _TEXT)
    if not isinstance(node, Databases):  # whose query could take any time
        with suppress(MapfoldError, OSError):
            for source in file_sources(node, first_regular_file(node.patterns[0]), "", 1, reader):
                return source.kind, sampled_shapes(source)
    return PAIRS, Shapes(_TEXT, _ANY_ROW)


def describe(node: Input, reader: object) -> str:
    columns = columns_read(node, reader)
    if columns is None:
        return node.description
    read = f"only the columns {', '.join(sorted(columns))}" if columns else "no columns"
    return f"{node.description} ({read})"
