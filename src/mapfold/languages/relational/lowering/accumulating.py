"""Aggregates as running states, for groups, windows and arrays alike.

Each aggregate is an expression over some *parts*, which aggregates share: an average is a sum and a count.
A row gives each part one input, which is NULL if the row is to be skipped.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mapfold.languages.relational.casts import Dialect, apply, cast, fitted, retyped
from mapfold.languages.relational.datatypes import ANY, BIGINT, DOUBLE, DataType, decimal, struct
from mapfold.languages.relational.expressions import (
    TRUE,
    Aggregation,
    Aggregator,
    Case,
    Column,
    Expression,
    IsNull,
    Literal,
    Make,
    Not,
    call,
)
from mapfold.languages.relational.library import numbers
from mapfold.languages.relational.library.keys import frozen
from mapfold.languages.relational.lowering.code import Code
from mapfold.languages.relational.lowering.keys import is_own_key
from mapfold.languages.relational.operators import arithmetic
from mapfold.languages.relational.rules.simplify import simplified
from mapfold.languages.relational.trees import all_of, conjuncts

# More digits than any sum has.
_UNBOUNDED = 99


class Part(NamedTuple):
    """The input of a count is 0 or 1, unless it is `distinct`. That of an `Aggregator` is its arguments."""

    function: str | Aggregator
    input: Expression
    distinct: bool = False

    @property
    def start(self) -> Any:
        if isinstance(self.function, Aggregator):
            return self.function.start
        return [] if self.function == "collect" else 0 if self.function == "count" else None

    @property
    def can_merge(self) -> bool:
        """Whether its state can stand for the inputs that made it, with exactly the same outcome."""
        if self.distinct or (
            self.function == "sum" and (self.input.type.is_floating or self.input.type == ANY)
        ):
            return False
        return self.function in ("count", "sum", "min", "max", "first")


class Accumulator:
    """`results` are expressions over `states`."""

    def __init__(self, aggregations: Iterable[Aggregation]) -> None:
        self._states: dict[Part, Column] = {}
        self.results = [self._result(each) for each in aggregations]
        self.parts, self.states = list(self._states), list(self._states.values())
        self.inputs = [part.input for part in self.parts]

    def _state(self, part: Part, type: DataType) -> Column:
        return self._states.setdefault(part._replace(input=simplified(part.input)), Column("state", type))

    def _result(self, aggregation: Aggregation) -> Expression:
        function, arguments, type = aggregation.function, aggregation.arguments, aggregation.type
        where = conjuncts(aggregation.where or TRUE)
        complete = [*where, *(Not(IsNull(each)) for each in arguments)]
        bundle = Make(arguments, struct(("", each.type) for each in arguments))
        if isinstance(function, Aggregator):
            part = Part(function, _if(complete if function.strict else where, bundle), aggregation.distinct)
            return call(function.finish, type, self._state(part, ANY), strict=False)
        if aggregation.distinct:
            counting = Part("count", _if(complete, arguments[0] if len(arguments) == 1 else bundle), True)
        else:
            counting = Part(
                "count", Case(((all_of(complete), Literal(1, BIGINT)),), Literal(0, BIGINT), BIGINT)
            )
        if function == "count":
            return self._state(counting, BIGINT)
        value = _if(where, arguments[0])
        if function not in ("sum", "avg"):
            return self._state(Part(function, value, aggregation.distinct and function == "collect"), type)
        held = (
            value.type
            if value.type.is_floating or value.type == ANY
            else decimal(_UNBOUNDED, value.type.scale)
        )
        total = self._state(Part("sum", value, aggregation.distinct), held)
        if function == "sum":
            if type.is_integer:
                return apply(numbers.wrap, type, total, type.bits)
            return (
                fitted(total, held.scale, _UNBOUNDED, type)
                if type.is_decimal
                else cast(total, type, Dialect.HIVE)
            )
        count = self._state(counting, BIGINT)
        if type.is_decimal:
            return arithmetic("/", total, count, type, Dialect.HIVE)
        return retyped(call(numbers.float_quotient, DOUBLE, cast(total, DOUBLE, Dialect.HIVE), count), type)

    def start(self, code: Code, into: "Running | None" = None) -> "Running":
        """Write the states of no rows, into new variables unless they are given."""
        running = into or Running(self.parts, *([code.variable() for _ in self.parts] for _ in range(2)))
        for part, state, seen in zip(*running, strict=True):
            code.write(f"{state} = {'[]' if part.function == 'collect' else code.constant(part.start)}")
            if part.distinct:
                code.write(f"{seen} = set()")
        return running


class Running(NamedTuple):
    """The variables of each part: its state, and the inputs that it has seen."""

    parts: list[Part]
    states: list[str]
    seen: list[str]

    def add(self, code: Code, inputs: Sequence[str]) -> None:
        for part, state, seen, value in zip(*self, inputs, strict=True):
            if part.function == "count" and not part.distinct:
                code.write(f"{state} += {value}")
                continue
            value = code.fresh(value)  # Python warns of some operations on constants
            with code.block(f"if {value} is not None"):
                if part.distinct:
                    key = value if is_own_key(part.input.type) else code.fresh(code.call(frozen, value))
                    code.open(f"if {key} not in {seen}")
                    code.write(f"{seen}.add({key})")
                code.write(_step(code, part, state, value))


def _if(conditions: Sequence[Expression], value: Expression) -> Expression:
    return (
        Case(((all_of(conditions), value),), Literal(None, value.type), value.type) if conditions else value
    )


def _step(code: Code, part: Part, state: str, value: str) -> str:
    function, type = part.function, part.input.type
    if isinstance(function, Aggregator):
        arguments = (f"{value}[{at}]" for at in range(len(type.parts)))
        return f"{state} = {code.call(function.step, state, *arguments)}"
    if function in ("min", "max"):
        low, high = (value, state) if function == "min" else (state, value)
        if type.is_nested or type == ANY:
            low, high = code.call(frozen, low), code.call(frozen, high)
        is_nan = f" or {high} != {high}" * type.is_floating
        return f"if {state} is None or {low} < {high}{is_nan}: {state} = {value}"
    return {
        "count": f"{state} += 1",
        "sum": f"{state} = {value} if {state} is None else {state} + {value}",
        "first": f"if {state} is None: {state} = {value}",
        "collect": f"{state}.append({value})",
    }[function]
