"""The types that only Hive has, and every type's name in Hive."""

from mapfold.languages.relational import datatypes
from mapfold.languages.relational.datatypes import DataType

MONTHS = DataType("interval_year_month")  # held as a number of months
DURATION = DataType("interval_day_time")  # held as nanoseconds
UNDECLARED_TYPES = (datatypes.VOID, datatypes.ANY, MONTHS, DURATION)
MOST_DIGITS = 38

SIMPLE_TYPES = {
    "boolean": datatypes.BOOLEAN,
    "tinyint": datatypes.TINYINT,
    "smallint": datatypes.SMALLINT,
    "int": datatypes.INT,
    "bigint": datatypes.BIGINT,
    "float": datatypes.FLOAT,
    "double": datatypes.DOUBLE,
    "string": datatypes.STRING,
    "binary": datatypes.BINARY,
    "date": datatypes.DATE,
    "timestamp": datatypes.TIMESTAMP,
}


class BoundedString(DataType):
    """VARCHAR(n) or CHAR(n). It equals STRING, since only storing and printing a value tell them apart.

    A CHAR is held without its trailing spaces.
    """

    length: int
    is_padded: bool


def bounded_string(length: int, is_padded: bool) -> BoundedString:
    type = BoundedString("string")
    type.length, type.is_padded = length, is_padded
    return type


def is_char(type: DataType) -> bool:
    return isinstance(type, BoundedString) and type.is_padded


def is_time(type: DataType) -> bool:
    return type.kind in ("date", "timestamp")


def type_name(type: DataType) -> str:
    """
    >>> type_name(datatypes.array(bounded_string(3, is_padded=False)))
    'array<varchar(3)>'
    """
    if isinstance(type, BoundedString):
        return f"{'char' if type.is_padded else 'varchar'}({type.length})"
    parts = list(map(type_name, type.parts))
    if type.kind == "struct":
        parts = [f"{quoted_name(name)}:{part}" for name, part in zip(type.names, parts, strict=True)]
    return f"{type.kind}<{','.join(parts)}>" if parts else str(type)


def quoted_name(name: str) -> str:
    return name if name.isidentifier() else f"`{name.replace('`', '``')}`"
