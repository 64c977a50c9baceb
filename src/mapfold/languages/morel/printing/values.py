"""Values as text."""

from collections.abc import Mapping
from typing import Any

from mapfold.languages.morel import prelude
from mapfold.languages.morel.core import Binding
from mapfold.languages.morel.library.escapes import written
from mapfold.languages.morel.library.integers import int_text
from mapfold.languages.morel.library.values import first, listed
from mapfold.languages.morel.printing.documents import (
    LINE,
    LINE_BREAK,
    UNLIMITED,
    Align,
    Document,
    Group,
    Nest,
    filled,
    joined,
    rendered,
)
from mapfold.languages.morel.printing.types import TypePrinter
from mapfold.languages.morel.syntax.tokens import quoted
from mapfold.languages.morel.types import (
    BAG,
    COLLECTION,
    Applied,
    Record,
    Type,
    Variable,
    resolved,
)


def limit(settings: Mapping[str, Any], name: str) -> int:
    amount = settings[name]
    return UNLIMITED if amount is None or amount < 0 else int(amount)


def laid_out(document: Document, settings: Mapping[str, Any]) -> str:
    return rendered(document, limit(settings, "lineWidth") - 1)


class ValuePrinter:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self.depth, self.length = limit(settings, "printDepth"), limit(settings, "printLength")

    def shown_items(self, items: Any) -> tuple[list[Any], bool]:
        """Also whether there are more."""
        some = listed(items) if self.length == UNLIMITED else first(items, self.length + 1)
        return some[: self.length], len(some) > self.length

    def shortened(self, text: str) -> str:
        most = limit(self.settings, "stringDepth")
        return text if len(text) <= most else text[:most] + "#"

    def document(self, value: Any, of: Type, depth: int = 1) -> Document:
        of = resolved(of)
        if depth > self.depth:
            return "#"
        if isinstance(of, Variable):
            return "-"
        if isinstance(of, Record):
            parts = [
                self.document(part, field, depth + 1)
                for part, field in zip(value, of.fields.values(), strict=True)
            ]
            if of.is_tuple:
                return _bracketed("(", parts, ")")
            return _bracketed(
                "{", [[quoted(label), "=", part] for label, part in zip(of.fields, parts, strict=True)], "}"
            )
        if of.family in (COLLECTION, prelude.VECTOR):
            items, has_more = self.shown_items(value)
            parts = [self.document(item, of.arguments[0], depth + 1) for item in items]
            return _bracketed("[" if of.family is COLLECTION else "#[", parts + ["..."] * has_more, "]")
        if of.family is prelude.VARIANT:
            from mapfold.languages.morel.library.variants import unwrapped

            return self.document(*unwrapped(value, self.settings.get("constructors")), depth)
        if of.family.constructors:
            return self._constructed(value, of, depth)
        return self.scalar(value, of.family.name)

    def _constructed(self, value: Any, of: Applied, depth: int) -> Document:
        constructor = of.family.constructors[int(value[0])]
        payload = constructor.payload_in(of)
        if payload is None:
            return constructor.name
        inner, shown = resolved(payload), self.document(value[1], payload, depth + 1)
        needs_brackets = isinstance(inner, Applied) and (
            bool(inner.family.constructors and inner.family.constructors[value[1][0]].payload)
            or inner.family is prelude.VECTOR
            or (inner.family is COLLECTION and resolved(inner.arguments[1]) is BAG)
        )
        return [constructor.name, " (", shown, ")"] if needs_brackets else [constructor.name, " ", shown]

    def scalar(self, value: Any, kind: str) -> str:
        match kind:
            case "int":
                return int_text(value)
            case "string":
                return f'"{written(self.shortened(value))}"'
            case "char":
                return f'#"{written(value)}"'
            case "bool":
                return "true" if value else "false"
            case "real":
                from mapfold.languages.morel.library.reals import real_text

                return real_text(value)
            case "word":
                return f"0wx{value:X}"
            case "date":
                from mapfold.languages.morel.library.dates import date_text

                return date_text(value)
        return str(value) if kind == "time" else "fn" if kind == "->" else "-"


def _bracketed(opener: str, parts: list[Document], closer: str) -> Document:
    return [opener, Align(filled(parts, LINE_BREAK, ",")), closer]


def shown(binding: Binding, has_value: bool, lists: frozenset[Type], settings: Mapping[str, Any]) -> str:
    """What the prompt prints for a variable."""
    value, of, types, printer = binding.value, binding.type, TypePrinter(lists), ValuePrinter(settings)
    needs: list[Document] = [
        [overloaded.name, " : ", types.document(each)] for overloaded, each in binding.needs
    ]
    description: Document = ["{", joined(", ", needs), "} => "] if needs else ""
    if has_value and resolved(of) == prelude.VARIANT():
        from mapfold.languages.morel.library.variants import unwrapped

        value, of = unwrapped(value, settings.get("constructors"))
        description = types.applied("variant", (of,))
    else:
        description = [description, types.document(of)]
    heading: Document = f"val {quoted(binding.name)}"
    if has_value and settings["output"] == "tabular":
        from mapfold.languages.morel.printing.tables import table

        if text := table(value, of, printer):
            return f"{text}\n\n{rendered([heading, ' : ', description])}"
    if has_value:
        heading = [heading, " =", Group(Nest(2, [LINE, printer.document(value, of)]))]
    return laid_out([heading, Group(Nest(2, [LINE, ": ", description]))], settings)
