"""Expressions as statements. A value is computed where it is first needed, and only once on any path."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from mapfold.languages.relational.datatypes import ANY, BOOLEAN
from mapfold.languages.relational.expressions import (
    And,
    Call,
    Case,
    Coalesce,
    Column,
    Compare,
    Each,
    Expression,
    Field,
    Fold,
    In,
    IsNull,
    Literal,
    Make,
    Not,
    Or,
    Scalar,
    Sorted,
)
from mapfold.languages.relational.library.keys import frozen
from mapfold.languages.relational.library.values import is_among
from mapfold.languages.relational.lowering.code import Code, as_tuple
from mapfold.languages.relational.trees import conjuncts

# Python allows 100 levels of indentation.
_DEEPEST = 50
_MOST_NESTED_BRANCHES = 12
_MOST_COMPARED_OPTIONS = 8
_OPERATORS = {"=": "==", "<=>": "==", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}

Subqueries = Callable[[Scalar], Any]


class Row:
    """Expressions over columns, each of which is a variable, or is defined over an earlier row."""

    def __init__(self, code: Code, subqueries: Subqueries, columns: Mapping[Column, "Binding"] = {}) -> None:
        self.code, self.subqueries, self._columns = code, subqueries, columns

    def binding(self, columns: Iterable[Column], variables: Iterable[str]) -> "Row":
        return Row(
            self.code, self.subqueries, {**self._columns, **dict(zip(columns, variables, strict=True))}
        )

    def defining(self, outputs: Iterable[tuple[Column, Expression]]) -> "Row":
        defined: dict[Column, Binding] = {
            column: self._columns[value] if isinstance(value, Column) else (value, self)
            for column, value in outputs
        }
        return Row(self.code, self.subqueries, {**self._columns, **defined})

    def helper(self, columns: Sequence[Column]) -> tuple["Row", Callable[[], str]]:
        """A row in a new function of these columns, and what gives its call once it is written."""
        arguments = self.values(columns)
        parameters = [f"p{number}" for number in range(len(columns))]
        inner = Row(Code(*parameters), self.subqueries).binding(columns, parameters)
        return inner, lambda: self.code.call(inner.code.function("loop"), *arguments)

    def values(self, expressions: Iterable[Expression]) -> list[str]:
        return [self.value(each) for each in expressions]

    def value(self, expression: Expression) -> str:
        """A variable or a constant."""
        match expression:
            case Column():
                binding = self._columns[expression]
                return binding if isinstance(binding, str) else binding[1].value(binding[0])
            case Literal(value):
                return self.code.constant(value)
            case Scalar():
                return self.code.captured(self.subqueries(expression))
        if (key := (self, expression)) not in self.code.known:
            self.code.known[key] = self._computed(expression)
        return self.code.known[key]

    def require(self, condition: Expression) -> None:
        """Drop the row unless the condition is true."""
        for term in conjuncts(condition):
            self.code.write(f"if not ({self.test(term)}): {self.code.leave}")

    def test(self, condition: Expression, wanted: bool = True) -> str:
        """Python that is true if the condition is `wanted`, and so not if it is NULL."""
        negation = "" if wanted else "not "
        match condition:
            case Not(term):
                return self.test(term, not wanted)
            case IsNull(term):
                return f"{negation}({null_test([self.value(term)]) or False})"
            case Compare("<=>"):
                return negation + self._comparison(condition)[0]
            case Compare():
                comparison, sides = self._comparison(condition)
                return " and ".join(
                    [*(f"{side} is not None" for side in _nullable(sides)), negation + comparison]
                )
            case And(terms) | Or(terms):
                needs_all = isinstance(condition, And) == wanted
                return self._in_turn(
                    terms, "{}" if needs_all else "not {}", lambda term: self.test(term, wanted)
                )
            case In():
                return self.test(_spelled_out(condition), wanted)
        value = self.value(condition)
        return value if wanted else f"{value} == False"

    def _in_turn(self, terms: Sequence[Expression], goes_on: str, step: Callable[..., str]) -> str:
        """Each term's `step`, for as long as the one before `goes_on`."""
        code = self.code
        result = code.fresh(step(terms[0]))
        with code.scope():
            for term in terms[1:]:
                header = f"if {goes_on.format(result)}"
                if code.depth < _DEEPEST:
                    code.open(header)  # so that later terms can use what this one computes
                    code.write(f"{result} = {step(term)}")
                else:
                    with code.block(header):
                        code.write(f"{result} = {step(term)}")
        return result

    def _comparison(self, comparison: Compare) -> tuple[str, list[str]]:
        sides = self.values((comparison.left, comparison.right))
        operator, type = _OPERATORS[comparison.operator], comparison.left.type
        is_ordered = operator not in ("==", "!=") and (type.is_nested or type == ANY)
        left, right = (self.code.call(frozen, side) if is_ordered else side for side in sides)
        return f"({left} {operator} {right})", sides

    def _computed(self, expression: Expression) -> str:
        code = self.code
        match expression:
            case Call(function, arguments):
                values = self.values(arguments)
                text = code.call(function, *values)
                text = f"list({text})" if inspect.isgeneratorfunction(function) else text
                text = _strictly(text, values) if expression.strict else text
                return code.named(text) if expression.pure else code.fresh(text)
            case IsNull() | Compare("<=>"):
                return code.named(self.test(expression))
            case Compare():
                return code.named(_strictly(*self._comparison(expression)))
            case Not(term):
                value = self.value(term)
                return code.named(_strictly(f"not {value}", [value]))
            case And(terms) | Or(terms):
                return self._three_valued(terms, decisive=isinstance(expression, Or))
            case In():
                return self.value(_spelled_out(expression))
            case Coalesce((only,)):
                return self.value(only)
            case Coalesce(terms):
                return self._in_turn(terms, "{} is None", self.value)
            case Case():
                return self._chosen(expression)
            case Field(struct, index):
                value = self.value(struct)
                return (
                    code.named(f"None if {value} is None else {value}[{index}]") if value != "None" else value
                )
            case Make(items, type):
                return code.named(_display(type.kind, self.values(items)))
        from mapfold.languages.relational.lowering.loops import loop_result

        assert isinstance(expression, Each | Sorted | Fold), expression
        return code.fresh(loop_result(self, expression))

    def _three_valued(self, terms: Sequence[Expression], decisive: bool) -> str:
        result = self.code.fresh(self.value(terms[0]))
        for term in terms[1:]:
            with self.code.block(f"if {result} != {decisive}"):
                value = self.value(term)
                self.code.write(f"if {value} != {not decisive}: {result} = {value}")
        return result

    def _chosen(self, case: Case) -> str:
        code, result = self.code, self.code.variable()
        is_flat = len(case.branches) > _MOST_NESTED_BRANCHES
        ending = ["break"] * is_flat
        with code.scope():
            if is_flat:
                code.open("while True")
            for condition, value in case.branches:
                with code.block(f"if {self.test(condition)}"):
                    code.write(f"{result} = {self.value(value)}", *ending)
                if not is_flat:
                    code.open("else")
            code.write(f"{result} = {self.value(case.otherwise)}", *ending)
        return result


Binding = str | tuple[Expression, Row]


def _nullable(values: Iterable[str]) -> list[str]:
    return [
        value for value in dict.fromkeys(values) if value.isidentifier() and value not in ("True", "False")
    ]


def null_test(values: Iterable[str]) -> str:
    return " or ".join(f"{value} is None" for value in _nullable(values))


def _strictly(text: str, values: Iterable[str]) -> str:
    return f"None if {any_null} else {text}" if (any_null := null_test(values)) else text


def _display(kind: str, items: Sequence[str]) -> str:
    if kind == "map":
        return "{" + ", ".join(map("{}: {}".format, items[::2], items[1::2])) + "}"
    return as_tuple(items) if kind == "struct" else f"[{', '.join(items)}]"


def _spelled_out(test: In) -> Expression:
    constants = [each for each in test.options if isinstance(each, Literal) and each.value is not None]
    if len(constants) <= _MOST_COMPARED_OPTIONS or test.term.type.is_nested:
        constants = []
    terms: list[Expression] = [
        Compare("=", test.term, each)
        for each in test.options
        if not constants or not isinstance(each, Literal) or each.value is None
    ]
    if constants:
        members = Literal(frozenset(each.value for each in constants), ANY)
        terms.insert(0, Call(is_among, (test.term, members), BOOLEAN))
    return Or(tuple(terms)) if terms else Literal(False, BOOLEAN)
