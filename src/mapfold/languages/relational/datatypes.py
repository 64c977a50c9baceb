"""Data types, and how their values are held while a query runs. NULL is None in every type.

    BOOLEAN                bool
    TINYINT ... BIGINT     int, in the type's range
    FLOAT, DOUBLE          float; a FLOAT has been rounded to 32 bits
    decimal(p, s)          int: the number times 10 ** s
    STRING                 str
    BINARY                 str: the bytes as UTF-8, with surrogate escapes for those that are not
    DATE                   int: days since 1970-01-01
    TIMESTAMP              int: nanoseconds since 1970-01-01 00:00, in no time zone
    array(item)            list; a bag is an array of structs
    mapping(key, value)    dict
    struct(fields)         tuple
    VOID                   only None
    ANY                    any of the above, for a value whose type is known only as it runs

Functions never change a list or dict that they are given.
"""

from collections.abc import Iterable
from typing import NamedTuple

_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}


class DataType(NamedTuple):
    """`parts` are an array's item, a map's key and value, or a struct's fields, which `names` names."""

    kind: str
    parts: tuple["DataType", ...] = ()
    names: tuple[str, ...] = ()
    precision: int = 0
    scale: int = 0

    @property
    def is_integer(self) -> bool:
        return self.kind in _BITS

    @property
    def is_floating(self) -> bool:
        return self.kind in ("float", "double")

    @property
    def is_decimal(self) -> bool:
        return self.kind == "decimal"

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.is_floating or self.is_decimal

    @property
    def is_text(self) -> bool:
        return self.kind in ("string", "binary")

    @property
    def is_nested(self) -> bool:
        return self.kind in ("array", "map", "struct")

    @property
    def bits(self) -> int:
        return _BITS[self.kind]

    def __str__(self) -> str:
        """
        >>> print(array(struct([("price", decimal(5, 2))])))
        array<struct<price:decimal(5,2)>>
        """
        if self.is_decimal:
            return f"decimal({self.precision},{self.scale})"
        if self.kind == "struct":
            return f"struct<{','.join(map('{}:{}'.format, self.names, self.parts))}>"
        return f"{self.kind}<{','.join(map(str, self.parts))}>" if self.parts else self.kind


VOID, ANY, BOOLEAN = DataType("void"), DataType("any"), DataType("boolean")
TINYINT, SMALLINT, INT, BIGINT = map(DataType, _BITS)
FLOAT, DOUBLE = DataType("float"), DataType("double")
STRING, BINARY = DataType("string"), DataType("binary")
DATE, TIMESTAMP = DataType("date"), DataType("timestamp")


def decimal(precision: int, scale: int) -> DataType:
    return DataType("decimal", precision=precision, scale=scale)


def array(item: DataType) -> DataType:
    return DataType("array", (item,))


def mapping(key: DataType, value: DataType) -> DataType:
    return DataType("map", (key, value))


def struct(fields: Iterable[tuple[str, DataType]]) -> DataType:
    pairs = tuple(fields)
    return DataType("struct", tuple(part for _, part in pairs), tuple(name for name, _ in pairs))
