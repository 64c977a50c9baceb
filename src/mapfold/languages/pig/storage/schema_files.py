"""`.pig_schema`, the JSON file in which Pig keeps a folder's schema."""

import json
import os
from collections.abc import Iterable
from io import BufferedReader
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.pig.schemas import BYTEARRAY, Field, Type, bag_of, map_of, open_tuple, tuple_of
from mapfold.storage import locations

_CODES = {
    "boolean": 5,
    "int": 10,
    "long": 15,
    "float": 20,
    "double": 25,
    "datetime": 30,
    "bytearray": 50,
    "chararray": 55,
    "biginteger": 65,
    "bigdecimal": 70,
    "map": 100,
    "tuple": 110,
    "bag": 120,
}
_KINDS = {1: "bytearray"} | {code: kind for kind, code in _CODES.items()}


def schema_files(row: Type, delimiter: str) -> dict[str, str]:
    """The files to write beside the parts."""
    if row.is_open:
        return {}
    header = delimiter.join(field.name or f"${index}" for index, field in enumerate(row.fields))
    return {
        ".pig_schema": json.dumps(_written(row), separators=(",", ":")) + "\n",
        ".pig_header": header + "\n",
    }


def _written(type: Type) -> dict[str, Any] | None:
    fields = type.fields or (
        [type.holds] if type.holds and not type.is_open and not type.item.is_untyped else []
    )
    described = [
        {
            "name": name or None,
            "type": _CODES.get(inner.kind, 50),
            "description": None,
            "schema": _written(inner),
        }
        for name, inner in fields
    ]
    return {"fields": described, "version": 0, "sortKeys": [], "sortKeyOrders": []} if fields else None


def stored_schema(patterns: Iterable[str]) -> Type | None:
    for pattern in patterns:
        for match in locations.matching(pattern)[:1]:
            path = os.path.join(
                match if locations.is_folder(match) else os.path.dirname(match), ".pig_schema"
            )
            if locations.exists(path):
                try:
                    with BufferedReader(locations.open_bytes(path)) as file:
                        return _read("tuple", json.load(file))
                except (ValueError, LookupError, TypeError):
                    raise UsageError(f"{path} is not a schema that Pig wrote") from None
    return None


def _read(kind: str, schema: dict[str, Any] | None) -> Type:
    fields = [
        Field(each["name"] or "", _read(_KINDS[each["type"]], each.get("schema")))
        for each in (schema["fields"] if schema else ())
    ]
    if kind == "tuple":
        return tuple_of(fields) if fields else open_tuple()
    if kind == "bag":
        return bag_of(fields[0].type, fields[0].name) if fields else bag_of(open_tuple())
    return map_of(fields[0].type if fields else BYTEARRAY) if kind == "map" else Type(kind)
