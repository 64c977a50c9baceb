"""Types as text."""

from mapfold.languages.morel.printing.documents import LINE, Align, Document, Group, Nest, filled, rendered
from mapfold.languages.morel.syntax.tokens import quoted
from mapfold.languages.morel.types import (
    ARROW,
    COLLECTION,
    LIST,
    Alias,
    Family,
    Record,
    Type,
    Variable,
    followed,
    resolved,
)

_ANYWHERE, _IN_DOMAIN, _IN_TUPLE = range(3)


class TypePrinter:
    """Names variables in the order that it meets them. An ordering that is still open is shown as a bag,
    unless it is one of `lists`.
    """

    def __init__(self, lists: frozenset[Type] = frozenset()) -> None:
        self._names: dict[Variable, str] = {}
        self._lists = lists

    def document(self, of: Type, place: int = _ANYWHERE) -> Document:
        of = followed(of)
        if isinstance(of, Variable):
            return self._names.setdefault(of, "'" + _letters(len(self._names)))
        if isinstance(of, Record):
            return self._record(of, place)
        if isinstance(of, Alias):
            return self.applied(of.name, of.arguments)
        if of.family is ARROW:
            domain, result = self.document(of.arguments[0], _IN_DOMAIN), self.document(of.arguments[1])
            arrow = Align(Nest(1, filled([domain, result], LINE, after="-> ")))
            return arrow if place == _ANYWHERE else ["(", arrow, ")"]
        if of.family is COLLECTION:
            ordering = resolved(of.arguments[1])
            return self.applied(
                "list" if ordering is LIST or ordering in self._lists else "bag", of.arguments[:1]
            )
        return self.applied(of.family.name, of.arguments)

    def applied(self, name: str, arguments: tuple[Type, ...]) -> Document:
        if len(arguments) > 1:
            return "(" + ",".join([rendered(self.document(each)) for each in arguments]) + f") {name}"
        return [self.document(arguments[0], _IN_TUPLE), " ", name] if arguments else name

    def _record(self, of: Record, place: int) -> Document:
        if not of.fields:
            return "unit"
        if of.is_tuple:
            factors = [self.document(field, _IN_TUPLE) for field in of.fields.values()]
            product = Align(Nest(1, filled(factors, LINE, after="* ")))
            return ["(", product, ")"] if place == _IN_TUPLE else product
        fields: list[Document] = [
            [quoted(label), ":", self.document(each)] for label, each in of.fields.items()
        ]
        return ["{", Align(Nest(1, filled(fields, LINE, ","))), "}"]


def _letters(number: int) -> str:
    return (_letters(number // 26) if number >= 26 else "") + chr(ord("a") + number % 26)


def type_text(of: Type) -> str:
    return rendered(TypePrinter().document(of))


def datatype_document(family: Family) -> Document:
    printer = TypePrinter()
    heading = printer.applied(family.name, family.parameters)
    choices: list[Document] = []
    for each in family.constructors:
        payload: Document = "" if each.payload is None else [" of ", printer.document(each.payload)]
        choices.append([LINE, "| " if choices else "= ", each.name, payload])
    return Group(["datatype ", heading, Nest(2, choices)])


def alias_document(alias: Alias) -> Document:
    printer = TypePrinter()
    return ["type ", printer.document(alias), " = ", printer.document(alias.body)]
