"""Hive's own text format, LazySimpleSerDe, in which each level of nesting has its separator."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mapfold.languages.hive.conversions import cast, null
from mapfold.languages.hive.datatypes import BoundedString
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.formats.printing import (
    fields_in,
    joined,
    joined_items,
    or_else,
    scalar_text,
    unless_null,
)
from mapfold.languages.hive.functions.collections import entries
from mapfold.languages.hive.library import collections, delimited, encodings
from mapfold.languages.hive.tables import Field
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import BINARY, STRING, DataType, array, struct
from mapfold.languages.relational.expressions import (
    Case,
    Column,
    Compare,
    Each,
    Expression,
    Literal,
    Make,
    call,
)
from mapfold.languages.relational.operators import Dialect, literal

_USUAL_SEPARATORS = tuple(map(chr, (*range(1, 9), 11, *range(14, 27), *range(28, 32))))
_TEXTS = array(STRING)


def _character(text: str) -> str:
    """A delimiter may be given as its byte's number."""
    return chr(int(text) % 256) if text.lstrip("-").isdecimal() and -128 <= int(text) <= 127 else text


def scalar_from(text: Expression, type: DataType) -> Expression:
    if type.is_text:
        return cast(text, type) if isinstance(type, BoundedString) or type == BINARY else text
    return operators.read_field(text, type, Dialect.HIVE)


class Delimited(NamedTuple):
    separators: tuple[str, ...]
    null_text: str
    escape: str | None
    last_takes_rest: bool = False

    @classmethod
    def of(cls, options: Mapping[str, str]) -> "Delimited":
        spellings = (
            ("field.delim", "serialization.format"),
            ("collection.delim", "colelction.delim"),
            ("mapkey.delim",),
        )
        given = [
            next((_character(options[name]) for name in names if options.get(name)), None)
            for names in spellings
        ]
        separators = (
            *(each or usual for each, usual in zip(given, _USUAL_SEPARATORS, strict=False)),
            *_USUAL_SEPARATORS[3:],
        )
        escape = _character(options["escape.delim"]) if options.get("escape.delim") else None
        takes_rest = options.get("serialization.last.column.takes.rest", "").lower() == "true"
        return cls(separators, options.get("serialization.null.format", "\\N"), escape, takes_rest)

    def fields_of(self, line: Expression, fields: Sequence[Field]) -> list[tuple[str, Expression]]:
        pieces = self._pieces(line, 0, len(fields) if self.last_takes_rest else -1)
        return [(field.name, self._piece(pieces, n, field.type, 1)) for n, field in enumerate(fields)]

    def value_of(self, text: Expression, type: DataType, level: int = 1) -> Expression:
        """`text` is already NULL if it was the null text."""
        if not type.is_nested:
            text = call(delimited.unescaped, STRING, text, literal(self.escape)) if self.escape else text
            return call(encodings.stored_binary, BINARY, text) if type == BINARY else scalar_from(text, type)
        pieces, piece = self._pieces(text, level), Column("piece", STRING)
        if type.kind == "struct":
            parts = (self._piece(pieces, n, part, level + 1) for n, part in enumerate(type.parts))
            return unless_null(text, Make(tuple(parts), type))
        pieces = Case(((Compare("=", text, literal("")), Literal([], _TEXTS)),), pieces, _TEXTS)
        if type.kind == "array":
            return Each(pieces, piece, self.value_of(self._nullable(piece), type.parts[0], level + 1))
        halves = self._pieces(piece, level + 1, 2)
        pair = tuple(self._piece(halves, n, part, level + 2) for n, part in enumerate(type.parts))
        entry = Make(pair, struct(zip(("key", "value"), type.parts, strict=True)))
        return call(collections.from_entries, type, Each(pieces, piece, entry))

    def line(self, values: Sequence[Expression], names: Sequence[str] = ()) -> Expression:
        """With the columns' `names`, text that would not read back is an error."""
        padded = zip(values, names or [""] * len(values), strict=True)
        return joined(self.separators[0], [self._text(value, 1, name) for value, name in padded])

    def _separator(self, level: int) -> str:
        if level >= len(self.separators):
            raise StatementError(f"a text file holds at most {len(self.separators)} levels of nesting")
        return self.separators[level]

    def _pieces(self, text: Expression, level: int, limit: int = -1) -> Expression:
        separator = literal(self._separator(level))
        if self.escape:
            return call(
                delimited.escaped_pieces, _TEXTS, text, separator, literal(self.escape), literal(limit)
            )
        return call(str.split, _TEXTS, text, separator, *([literal(limit - 1)] if limit > 0 else []))

    def _piece(self, pieces: Expression, index: int, type: DataType, level: int) -> Expression:
        return self.value_of(self._nullable(operators.item(pieces, literal(index))), type, level)

    def _nullable(self, text: Expression) -> Expression:
        return Case(((Compare("=", text, literal(self.null_text)), null(STRING)),), text, STRING)

    def _text(self, value: Expression, level: int, name: str) -> Expression:
        def entry_text(entry: Expression) -> Expression:
            return joined(
                self._separator(level + 1), [self._text(part, level + 2, name) for part in fields_in(entry)]
            )

        kind, separator = value.type.kind, self._separator(level)
        if kind == "array":
            text = joined_items(separator, value, lambda item: self._text(item, level + 1, name))
        elif kind == "map":
            text = joined_items(separator, entries(value), entry_text)
        elif kind == "struct":
            text = unless_null(
                value, joined(separator, [self._text(part, level + 1, name) for part in fields_in(value)])
            )
        else:
            text = self._scalar_text(value, self.separators[:level], name)
        return or_else(text, self.null_text)

    def _scalar_text(self, value: Expression, separators: Sequence[str], name: str) -> Expression:
        text = call(encodings.to_base64, STRING, value) if value.type == BINARY else scalar_text(value)
        # A number or a date is spelled with letters, digits and these.
        if not value.type.is_text and not any(each.isalnum() or each in "+-.: " for each in separators):
            return text
        if self.escape:
            return call(delimited.escaped, STRING, text, literal("".join(separators)), literal(self.escape))
        return (
            text
            if not name
            else call(delimited.checked, STRING, text, *map(literal, (name, *separators, "\n", "\r")))
        )
