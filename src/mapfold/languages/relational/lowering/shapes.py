"""What kernels are told about stored rows. A sample of the rows themselves would miss rare NULLs."""

from collections.abc import Iterable

from mapfold.languages.relational.datatypes import ANY, BOOLEAN, VOID, DataType
from mapfold.languages.relational.expressions import Expression
from mapfold.runtime.shapes import LONGEST_FIXED_TUPLE, Shape, widened

_NULL: Shape = (("none",),)


def shape_of_type(type: DataType) -> Shape:
    """What only the running query can tell is left to the sample."""
    parts = [shape_of_type(part) for part in type.parts]
    if type in (ANY, VOID) or len(parts) > LONGEST_FIXED_TUPLE:
        return _NULL
    scalar = "str" if type.is_text else "float" if type.is_floating else "bool" if type == BOOLEAN else "int"
    name = {"array": "list", "map": "dict", "struct": "tuple"}.get(type.kind, scalar)
    return widened(_NULL, ((name, *parts),))


def shape_of_packed(shapes: Iterable[Shape]) -> Shape:
    """As `code.packed` nests them."""
    parts = list(shapes)
    if len(parts) <= LONGEST_FIXED_TUPLE:
        return (("tuple", *parts),)
    starts = range(0, len(parts), LONGEST_FIXED_TUPLE)
    return shape_of_packed(shape_of_packed(parts[at : at + LONGEST_FIXED_TUPLE]) for at in starts)


def shape_of_row(values: Iterable[Expression]) -> Shape:
    return shape_of_packed(shape_of_type(each.type) for each in values)
