"""The range that linear inequalities allow an int, by Fourier-Motzkin elimination of the other unknowns."""

from collections.abc import Collection, Sequence
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Binding, Expression
from mapfold.languages.morel.types import INT, resolved

# Coefficients by term: an unknown, a place in `Inequalities.known`, or "" for the constant.
_Sum = dict[Binding | int | str, int]
_MOST = 400
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def _added(left: _Sum, right: _Sum, times: int = 1, own: int = 1) -> _Sum:
    total = {term: own * left.get(term, 0) + times * right.get(term, 0) for term in {**left, **right}}
    return {term: coefficient for term, coefficient in total.items() if coefficient}


class Inequalities:
    """Sums that are at most zero."""

    def __init__(self, conditions: Sequence[Expression], unknown: Collection[Binding]) -> None:
        self.unknown = unknown
        self.known: list[Expression] = []
        self.sums: list[_Sum] = []
        for condition in conditions:
            name, sides = core.builtin_call(condition)
            is_negated = name == "Bool.not"
            if is_negated:
                name, sides = core.builtin_call(sides[0])
            operator = name.partition(".")[2] if name.startswith(("op.", "Int.")) and len(sides) == 2 else ""
            operator = _OPPOSITE.get(operator, "") if is_negated else operator
            if operator in ("<", "<=", "="):
                self._add(sides[0], sides[1], operator == "<")
            if operator in (">", ">=", "="):
                self._add(sides[1], sides[0], operator == ">")

    def _add(self, smaller: Expression, larger: Expression, is_strict: bool) -> None:
        name, inner = core.builtin_call(smaller)
        is_size = name in ("op.abs", "Int.abs") and self._sum(smaller) is None
        left, right = self._sum(inner[0] if is_size else smaller), self._sum(larger)
        if left is not None and right is not None:
            for sign in (1, -1) if is_size else (1,):
                total = _added(_added(left, right, -1, sign), {"": is_strict})
                self.sums += [total] * any(isinstance(term, Binding) for term in total)

    def _sum(self, expression: Expression) -> _Sum | None:
        """None if it is not linear."""
        expression = core.settled(expression)
        if isinstance(expression, core.Constant):
            return {"": expression.value} if type(expression.value) is int else None
        if not any(binding in self.unknown for binding in core.free(expression)):
            self.known.append(expression)
            return {len(self.known) - 1: 1}
        if isinstance(expression, core.Use):
            return {expression.binding: 1} if resolved(expression.binding.type) == INT else None
        name, operands = core.builtin_call(expression)
        match name.removeprefix("op.").removeprefix("Int."), [self._sum(operand) for operand in operands]:
            case "~", [dict() as only]:
                return _added({}, only, -1)
            case "+" | "-" as operator, [dict() as left, dict() as right]:
                return _added(left, right, 1 if operator == "+" else -1)
            case "*", [dict() as left, dict() as right] if [""] in (list(left), list(right)):
                return _added({}, right, left[""]) if list(left) == [""] else _added({}, left, right[""])
        return None

    def limits(self, variable: Binding) -> Expression | None:
        """The argument of `between` for this variable, or None if it lacks a bound."""
        sums = self.sums
        for other in self.unknown:
            if other is not variable:
                above, below = ([each for each in sums if sign * each.get(other, 0) > 0] for sign in (1, -1))
                pairs = [_added(a, b, a[other], -b[other]) for a in above for b in below]
                sums = [*[each for each in sums if other not in each], *pairs][:_MOST]
        sums = [each for each in sums if variable in each]
        if {each[variable] > 0 for each in sums} != {True, False}:
            return None

        def terms(of: _Sum) -> Expression:
            parts = [(times, self.known[at]) for at, times in of.items() if isinstance(at, int)]
            return core.Items([core.Tuple([core.Constant(times), part]) for times, part in parts])

        rows = [[core.Constant(each[variable]), core.Constant(each.get("", 0)), terms(each)] for each in sums]
        return core.Items([core.Tuple(row) for row in rows])


def between(limits: list[tuple[int, int, list[tuple[int, int]]]]) -> Any:
    """The ints x for which each `factor * x + constant + sum of products` is at most zero."""
    low, high = -(1 << 31), (1 << 31) - 1
    for factor, constant, products in limits:
        rest = constant + sum([times * value for times, value in products])
        low, high = (low, min(high, -rest // factor)) if factor > 0 else (max(low, -(rest // factor)), high)
    return range(low, high + 1)
