"""The bottom of the checker: unification, annotations, and goals that wait for a type to become known."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.scopes import Scope, TypeFunction
from mapfold.languages.morel.printing.types import type_text
from mapfold.languages.morel.source import CompileError, Span
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.types import (
    ARROW,
    Conflict,
    Type,
    Variable,
    record_of,
    resolved,
    substituted,
    unify,
)

Checked = tuple[core.Expression, Type]
# Its value is the dict of the annotations' type variables, to which the innermost declaration adds.
TYPE_VARIABLES = ("annotations", "")


class Urgency(IntEnum):
    """When nothing more can be deduced, goals fall back in this order."""

    FILES = 0
    ORDERING = 1
    OVERLOAD = 2
    NUMBER = 3
    HOPELESS = 4


class Goal(NamedTuple):
    """`attempt` says whether it succeeded. Until then, the variables of `types` are not generalised.

    For a use of an overloaded name, `overload` is that name and the expression that waits for an instance.
    """

    attempt: Callable[[], bool]
    fall_back: Callable[[], object]
    types: Sequence[Type]
    urgency: Urgency
    overload: tuple[core.Overloaded, core.Later] | None = None


def is_open(of: Type) -> bool:
    return isinstance(resolved(of), Variable)


def labelled(fields: Sequence[tree.Field], repeated: str = "field '{}' in record") -> dict[str, tree.Node]:
    found: dict[str, tree.Node] = {}
    for label, value, span in fields:
        label = label or implied_label(value)
        if label is None:
            raise CompileError(f"cannot derive label for expression {span.text}", span)
        if label in found:
            raise CompileError(f"duplicate {repeated.format(label)}", span)
        found[label] = value
    return found


def implied_label(node: tree.Node) -> str | None:
    match node:
        case tree.Name(name) | tree.Keyword(name):
            return name
        case tree.Select(subject, label) if subject is not None:
            return label
        case tree.Apply(tree.Select(None, label)):
            return label
        case tree.Infix("over", inner) | tree.Modified(inner):
            return implied_label(inner)
    return None


class Solver(ABC):
    def __init__(self) -> None:
        self.level = 0
        self.goals: list[Goal] = []
        self._is_solving = False

    @abstractmethod
    def expression(self, node: tree.Node, scope: Scope) -> Checked: ...

    def fresh(self) -> Variable:
        return Variable(self.level)

    def instance(self, of: Type) -> Type:
        return substituted(of, {}, self.level)

    def unify(self, found: Type, expected: Type, span: Span) -> None:
        try:
            unify(found, expected)
        except Conflict as conflict:
            left, right = map(type_text, conflict.args)
            reason = f"cycle: a type would contain itself in {right}" if is_open(conflict.args[0]) else ""
            raise CompileError(
                f"Cannot deduce type: {reason or f'conflict: {left} vs {right}'}", span
            ) from None

    def checked_as(self, node: tree.Node, expected: Type, scope: Scope) -> core.Expression:
        expression, found = self.expression(node, scope)
        self.unify(found, expected, node.span)
        return expression

    def pursue(self, goal: Goal) -> None:
        if not goal.attempt():
            self.goals.append(goal)

    def solve(self) -> None:
        if self._is_solving:
            return
        self._is_solving = True
        try:
            while self._solve_some():
                pass
        finally:
            self._is_solving = False

    def _solve_some(self) -> bool:
        solved = {id(goal) for goal in list(self.goals) if goal.attempt()}
        self.goals = [goal for goal in self.goals if id(goal) not in solved]
        return bool(solved)

    def settle(self, up_to: Urgency) -> None:
        self.solve()
        while self.goals and (goal := min(self.goals, key=lambda goal: goal.urgency)).urgency <= up_to:
            self.goals = [other for other in self.goals if other is not goal]
            goal.fall_back()
            if not goal.attempt():
                raise AssertionError("a goal's fallback settles it")
            self.solve()

    def once_known(
        self, of: Type, then: Callable[[], Checked], problem: CompileError, *used: Type
    ) -> Checked:
        """What `then` gives when `of` is no longer a variable. It may constrain the types `used`."""
        if is_open(of):
            self.solve()
        if not is_open(of):
            return then()
        later, result, level = core.Later(), self.fresh(), self.level

        def attempt() -> bool:
            if is_open(of):
                return False
            outer, self.level = self.level, level
            later.expression, found = then()
            self.level = outer
            self.unify(found, result, problem.span)
            return True

        def refuse() -> None:
            raise problem

        self.goals.append(Goal(attempt, refuse, (of, result, *used), Urgency.HOPELESS))
        return later, result

    def annotation(self, node: tree.Node, scope: Scope) -> Type:
        match node:
            case tree.Record(fields):
                return record_of(
                    {label: self.annotation(of, scope) for label, of in labelled(fields).items()}
                )
            case tree.Prefix(_, operand):
                return self.expression(operand, scope)[1]
            case tree.TypeName(name, nodes, span):
                if name.startswith("'"):
                    return self._type_variable(name, scope, span)
                arguments = [self.annotation(each, scope) for each in nodes]
                return ARROW(*arguments) if name == "->" else self._applied(scope.type(name), node, arguments)
        raise AssertionError(node)

    def _type_variable(self, name: str, scope: Scope, span: Span) -> Type:
        parameter: TypeFunction | None = scope.own(("type", name))
        if parameter is not None:
            return parameter.body
        known: dict[str, Type] | None = scope.own(TYPE_VARIABLES)
        if known is None:
            raise CompileError(f"unbound type variable in type declaration: {name}", span)
        return known.setdefault(name, self.fresh())

    def _applied(self, function: TypeFunction | None, node: tree.TypeName, arguments: list[Type]) -> Type:
        if function is None:
            raise CompileError(f"unbound type constructor: {node.name}", node.span)
        if len(arguments) != len(function.parameters):
            given = f"{len(arguments)} argument{'s' * (len(arguments) != 1)}"
            message = f"type constructor {node.name} given {given}, wants {len(function.parameters)}"
            raise CompileError(message, node.span)
        return substituted(function.body, dict(zip(function.parameters, arguments, strict=True)))
