"""One field of a file as a Morel value. A field is text, or whatever JSON, SQLite or Parquet holds."""

from typing import Any, NoReturn

from mapfold.errors import BadInputError, brief
from mapfold.languages.morel.library.values import single
from mapfold.storage.formatting import format_field

_TRUTHS = ("true", "True", "TRUE")
_FALSEHOODS = ("false", "False", "FALSE")


def refuse(cell: Any, column: str, wanted: str) -> NoReturn:
    found = "no value" if cell is None or cell == "" else brief(cell)
    raise BadInputError(f"{column} has {found}, which is not of type {wanted}: annotate the rows' type")


def as_int(cell: Any, column: str) -> int:
    if isinstance(cell, str) or (isinstance(cell, int) and not isinstance(cell, bool)):
        try:
            number = int(cell)
            if -0x80000000 <= number <= 0x7FFFFFFF:
                return number
        except ValueError:
            pass
    refuse(cell, column, "int")


def as_real(cell: Any, column: str) -> float:
    if cell is not None and not isinstance(cell, (bool, list, dict)):
        try:
            return single(float(cell))
        except (ValueError, TypeError, OverflowError):
            pass
    refuse(cell, column, "real")


def as_string(cell: Any, column: str) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or isinstance(cell, (list, dict, bytes)):
        refuse(cell, column, "string")
    return ("true" if cell else "false") if isinstance(cell, bool) else str(cell)


def as_char(cell: Any, column: str) -> str:
    return cell if isinstance(cell, str) and len(cell) == 1 else refuse(cell, column, "char")


def as_bool(cell: Any, column: str) -> bool:
    if isinstance(cell, str) and (cell in _TRUTHS or cell in _FALSEHOODS):
        return cell in _TRUTHS
    if isinstance(cell, (int, str)) and cell in (0, 1, "0", "1"):
        return cell in (1, "1")
    refuse(cell, column, "bool")


def as_items(cell: Any, column: str) -> list[Any]:
    return cell if isinstance(cell, list) else refuse(cell, column, "list")


def as_fields(cell: Any, column: str) -> dict[str, Any]:
    return cell if isinstance(cell, dict) else refuse(cell, column, "record")


def field_text(value: Any) -> str:
    """`format_field`, whose everyday cases compile here."""
    if type(value) is int or type(value) is float:
        return str(value)
    if isinstance(value, str) and value.isprintable() and "\\" not in value:
        return value
    return format_field(value)
