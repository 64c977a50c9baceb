"""The hash that puts a row in a bucket."""

from mapfold.languages.hive.datatypes import type_name
from mapfold.languages.hive.errors import unsupported
from mapfold.languages.hive.library import encodings
from mapfold.languages.relational.datatypes import INT, array
from mapfold.languages.relational.expressions import Coalesce, Expression, Make, call
from mapfold.languages.relational.operators import literal

# How many bytes of a number Hive hashes.
_WIDTHS = {"smallint": 2, "int": 4, "date": 4, "bigint": 8}


def _hash_of(value: Expression) -> Expression:
    if value.type.is_text:
        code = call(encodings.murmur_of_text, INT, value)
    elif value.type.kind in _WIDTHS:
        code = call(encodings.murmur_of_number, INT, value, literal(_WIDTHS[value.type.kind]))
    elif value.type.kind in ("boolean", "tinyint", "void"):
        code = call(int, INT, value)
    else:
        raise unsupported(f"hashing a {type_name(value.type)} into buckets", advice="cast it to a string")
    return Coalesce((code, literal(0)), INT)


def murmur_hash(first: Expression, *others: Expression) -> Expression:
    return call(encodings.hash_of_parts, INT, Make(tuple(map(_hash_of, (first, *others))), array(INT)))


def bucket_of(count: int, *keys: Expression) -> Expression:
    """From 0."""
    return call(encodings.bucket_of, INT, murmur_hash(*keys), literal(count))
