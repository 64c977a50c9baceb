"""Expression trees to terms."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from mapfold.errors import BadInputError, UsageError
from mapfold.languages.pig import arithmetic, functions, schemas
from mapfold.languages.pig.casting import can_become, cast
from mapfold.languages.pig.functions import collections
from mapfold.languages.pig.functions.text import java_pattern
from mapfold.languages.pig.names import Names
from mapfold.languages.pig.parsing import Node, at, unquoted
from mapfold.languages.pig.rows import Spread, row_from
from mapfold.languages.pig.schemas import (
    ANYTHING,
    BOOLEAN,
    CHARARRAY,
    INT,
    LONG,
    NULL,
    Type,
    map_of,
    open_tuple,
)
from mapfold.languages.pig.terms import (
    Table,
    Term,
    applied,
    constant,
    each,
    field_of,
    fields_of,
    make_tuple,
    variable,
)
from mapfold.languages.relational import operators
from mapfold.languages.relational.expressions import Aggregation, And, In, IsNull, Not, Or, Scalar
from mapfold.languages.relational.library import patterns
from mapfold.languages.relational.library.numbers import to_float32
from mapfold.languages.relational.relations import Aggregate, project
from mapfold.languages.scripts import unsupported
from mapfold.plan.chains import row_logic

_LITERALS = ("number", "string", "boolean", "null")
_SUFFIXES = {"l": "long", "f": "float", "bi": "biginteger", "bd": "bigdecimal"}


@row_logic
def _fields_from(row: list[Any], start: int) -> list[Any]:
    return row[start:]


@row_logic
def _unique_id(row_number: int) -> str:
    """Pig writes a task's number, and then the row's place in the task."""
    return f"0-{row_number - 1}"


def _only(value: Any, rows: int, alias: str) -> Any:
    if rows > 1:
        advice = f"after a JOIN write {alias}::field, and in a FOREACH over {alias} just the field"
        raise BadInputError(f"{alias}.field is a scalar, but {alias} has {rows} rows: {advice}")
    return value


def _scalar(table: Table, field: Term) -> Term:
    """A field of a relation's only row."""
    (first_column, first), (count_column, count) = variable(field.type), variable(LONG)
    aggregates = (
        (first_column, Aggregation("first", (field.value,), field.type.held)),
        (count_column, Aggregation("count", (), LONG.held)),
    )
    checked = applied(_only, field.type, first, count, constant(table.name), strict=False)
    relation = project(Aggregate(table.relation, (), aggregates), [(field.name, checked.value)])
    return field._replace(value=Scalar(relation, field.type.held))


class Scope(NamedTuple):
    """Expressions see a FOREACH block's `aliases`, the fields of `row`, and then what is `outer`."""

    names: Names
    row: Term
    aliases: Mapping[str, Term] = {}
    outer: "Scope | None" = None
    # Numbers the rows, for UniqueID.
    row_number: Callable[[], Term] | None = None

    def inside(self, row: Term) -> "Scope":
        return Scope(self.names, row, outer=self)

    def term(self, node: Node) -> Term:
        with at(node):
            if node.data in ("star", "range", "range_to"):
                raise UsageError("only one field can stand here")
            made: Term = getattr(self, f"_{node.data}")(*node.children)
            return made

    def condition(self, node: Node) -> Term:
        with at(node):
            return arithmetic.condition(self.operand(node))

    def operand(self, node: Node) -> Term:
        """Elsewhere, Pig takes a constant in parentheses for a tuple."""
        while node.data == "parentheses" and len(inner := node.children[0].children) == 1:
            node = inner[0]
        return self.term(node)

    def spread(self, node: Node) -> list[Term]:
        """One term, or the fields of `*` or a range."""
        if node.data not in ("star", "range", "range_to"):
            return [self.term(node)]
        first, last = [None, None, *node.children][-2:]
        start = 0 if first is None else self.names.position(first, self.row.type)
        with at(node):
            if last is not None:
                end = self.names.position(last, self.row.type)
                if end < start:
                    raise UsageError("this range ends before it starts")
                return [field_of(self.row, index) for index in range(start, end + 1)]
            if not self.row.type.is_open:
                return [field_of(self.row, start), *fields_of(self.row)[start + 1 :]]
        rest = applied(_fields_from, self.row.type, self.row, constant(start, INT)) if start else self.row
        return [Spread(rest.value, rest.type)]

    def spread_all(self, nodes: Iterable[Node]) -> list[Term]:
        return [term for node in nodes for term in self.spread(node)]

    def _find(self, name: str) -> Term | None:
        if name in self.aliases:
            return self.aliases[name]
        index = self.names.find(name, self.row.type)
        if index is not None:
            return field_of(self.row, index)
        return self.outer and self.outer._find(name)

    def _column(self, name: Node) -> Term:
        found = self._find(name)
        if found is None and self.names.has_table(name):
            raise UsageError(f"{name} is a relation, not a field of {self.row.type}")
        return found or field_of(self.row, self.names.position(name, self.row.type))

    def _project(self, whole: Node, *columns: Node) -> Term:
        def picked(row: Term) -> list[Term]:
            return [field_of(row, self.names.position(column, row.type)) for column in columns]

        alias = whole.children[0] if whole.data == "column" else None
        if alias and self._find(alias) is None and self.names.has_table(alias):
            table = self.names.table(alias)
            fields = picked(table.row)
            return _scalar(table, fields[0] if len(fields) == 1 else make_tuple(fields))
        term = self.term(whole)
        if term.type.is_untyped:
            term = cast(term, open_tuple(term.type))
        if term.type.kind == "bag":
            return each(term, lambda row: make_tuple(picked(row)))
        if term.type.kind != "tuple":
            raise UsageError(f"only a tuple or a bag has fields, and this is {term.type}")
        if len(columns) == 1:
            return picked(term)[0]
        part = make_tuple(picked(term))
        return part.named("_".join([term.name, *(field.name for field in part.type.fields)]))

    def _look_up(self, whole: Node, key: Node) -> Term:
        term = self.term(whole)
        if term.type.is_untyped:
            term = cast(term, map_of(term.type))
        if term.type.kind != "map":
            raise UsageError(f"# looks in a map, and this is {term.type}")
        return Term(operators.item(term.value, constant(unquoted(key)).value), term.type.item)

    def _call(self, callee: Node, arguments: Node) -> Term:
        parts: list[str] = []
        while callee.data == "project" and len(callee.children) == 2:
            callee, last = callee.children
            parts.insert(0, last.children[0])
        if callee.data != "column":
            raise UsageError("only a function can be called")
        function = self.names.function(".".join([callee.children[0], *parts]))
        if function.name == "UniqueID" and not arguments.children:
            if self.row_number is None:
                raise unsupported("UniqueID outside a relation's GENERATE")
            return applied(_unique_id, CHARARRAY, self.row_number())
        return functions.called(function, self.spread_all(arguments.children), self.names.udfs)

    def _number(self, token: Node, sign: str = "") -> Term:
        digits, suffix = re.split(r"(?=(?:b.|[lf])$)|$", sign + token.lower(), maxsplit=1)
        is_whole = digits.lstrip("-").isdigit()
        type = Type(_SUFFIXES.get(suffix, "int" if is_whole else "double"))
        if type.kind in ("float", "double"):
            return constant(to_float32(float(digits)) if suffix else float(digits), type)
        if type.kind == "bigdecimal":
            return constant(Decimal(digits), type)
        if not is_whole:
            raise UsageError(f"{token} is not a whole number")
        if suffix != "bi" and not -(limit := 1 << type.held.bits - 1) <= int(digits) < limit:
            raise UsageError(f"{token} is too large for {type}: end it with {'BI' if suffix else 'L'}")
        return constant(int(digits), type)

    def _string(self, token: Node) -> Term:
        return constant(unquoted(token))

    def _boolean(self, token: Node) -> Term:
        return constant(token.type == "TRUE", BOOLEAN)

    def _null(self) -> Term:
        return constant(None, NULL)

    def _parentheses(self, arguments: Node) -> Term:
        nodes = arguments.children
        if len(nodes) == 1 and nodes[0].data not in (*_LITERALS, "star", "range", "range_to"):
            return self.term(nodes[0])
        return row_from(self.spread_all(nodes))

    def _braces(self, arguments: Node) -> Term:
        return collections.make_bag(self.spread_all(arguments.children))

    def _brackets(self, arguments: Node) -> Term:
        return collections.make_map(self.spread_all(arguments.children))

    def _entries(self, *parts: Node) -> Term:
        """A constant map is untyped, whatever its values."""
        terms = [self._string(part) if isinstance(part, str) else self.term(part) for part in parts]
        return cast(collections.make_map(terms), map_of(ANYTHING))

    def _cast(self, type: Node, operand: Node) -> Term:
        term, wanted = self.operand(operand), schemas.type_of(type)
        return cast(term, schemas.as_declared(term.type, wanted) if wanted.is_nested else wanted)

    def _minus(self, operand: Node) -> Term:
        if operand.data == "number":
            return self._number(operand.children[0], "-")
        return arithmetic.negated(self.operand(operand))

    def _arithmetic(self, left: Node, operator: Node, right: Node) -> Term:
        sides = self.operand(left), self.operand(right)
        with at(operator):
            return arithmetic.arithmetic(str(operator), *sides)

    def _compare(self, left: Node, operator: Node, right: Node) -> Term:
        ours = self.operand(left)
        theirs = self.term(right) if ours.type.kind == "tuple" else self.operand(right)
        with at(operator):
            return arithmetic.compared(str(operator.children[0]), ours, theirs)

    def _matches(self, *sides: Node) -> Term:
        text, pattern = map(self.operand, sides)
        if not (can_become(text.type, CHARARRAY) and can_become(pattern.type, CHARARRAY)):
            raise UsageError(f"MATCHES does not apply to {text.type} and {pattern.type}")
        return applied(
            patterns.matches, BOOLEAN, cast(text, CHARARRAY), java_pattern(cast(pattern, CHARARRAY))
        )

    def _is_null(self, operand: Node, negation: Node) -> Term:
        test = IsNull(self.operand(operand).value)
        return Term(Not(test) if negation else test, BOOLEAN)

    def _is_in(self, operand: Node, options: Node) -> Term:
        if not options.children:
            raise UsageError("IN needs at least one value")
        terms = list(map(self.operand, [operand, *options.children]))
        value, *values = arithmetic.comparable(terms, "the values of IN")
        return Term(In(value, tuple(values)), BOOLEAN)

    def _negation(self, operand: Node) -> Term:
        return Term(Not(self.condition(operand).value), BOOLEAN)

    def _and(self, *operands: Node) -> Term:
        return Term(And(tuple(self.condition(node).value for node in operands)), BOOLEAN)

    def _or(self, *operands: Node) -> Term:
        return Term(Or(tuple(self.condition(node).value for node in operands)), BOOLEAN)

    def _bincond(self, test: Node, yes: Node, no: Node) -> Term:
        return arithmetic.chosen([(self.condition(test), self.operand(yes))], self.operand(no))

    def _case(self, subject: Node, *rest: Node) -> Term:
        *whens, otherwise = rest
        value, branches = None if subject is None else self.operand(subject), []
        for when, then in (node.children for node in whens):
            with at(when):
                test = (
                    self.condition(when)
                    if value is None
                    else arithmetic.compared("==", value, self.operand(when))
                )
            branches.append((test, self.operand(then)))
        return arithmetic.chosen(branches, self._null() if otherwise is None else self.operand(otherwise))
