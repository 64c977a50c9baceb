"""Finding sources for unbounded variables, by running their conditions backwards.

    from x, y where edge (x, y) andalso x < y       from (x, y) in edges where x < y

Conditions are taken one at a time. One whose variables all have values is a filter. An equality, an `elem`,
a pair of bounds or a small type gives values to more. A call is replaced by the function's body or, if that
is recursive, by a search of its least fixed point. A disjunction gives a union.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.bounds import Inequalities, between
from mapfold.languages.morel.checking.names import NameChecker
from mapfold.languages.morel.checking.rewriting import Rewriter, destructured
from mapfold.languages.morel.checking.terms import (
    Ungrounded,
    is_recursive,
    needs,
    negated,
    pattern_for,
    term_for,
    unknowns_for,
)
from mapfold.languages.morel.core import Binding, Expression, Row, Step
from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.library.domains import domain_of
from mapfold.languages.morel.library.ranges import SIDES, WITHIN
from mapfold.languages.morel.library.values import distinct
from mapfold.languages.morel.source import CompileError, Span
from mapfold.languages.morel.types import LIST, Variable, resolved

_SMALL_TYPE = 1 << 16


def ground(queries: list[core.Later], checker: NameChecker) -> None:
    for later in queries:  # which grows as bodies are copied
        assert later.unsolved is not None
        steps, is_test = list(later.unsolved.steps), later.unsolved.is_test
        while starts := [at for at, step in enumerate(steps) if isinstance(step.operation, core.Unbounded)]:
            steps[starts[0] :] = _grounded(
                steps, starts[0], is_test, _Inverter(checker, queries, steps[starts[0]])
            )
        later.expression = core.Query(steps, is_test)


def _grounded(steps: list[Step], start: int, is_test: bool, inverter: "_Inverter") -> list[Step]:
    """The run of scans and filters from `start` becomes its bounded scans and then one for the unknowns."""
    unknown: list[Binding] = []
    conditions: list[Expression] = []
    scans: list[Step] = []
    variables, end = dict(steps[start - 1].row.variables if start else {}), start
    while end < len(steps) and steps[end].ordinal is None:
        match steps[end].operation:
            case core.Unbounded(bindings):
                unknown += bindings
            case core.Where(condition):
                conditions.append(condition)
            case core.Scan(pattern, source, condition, "", _, None) if not set(core.free(source)) & set(
                unknown
            ):
                variables |= {binding.name: binding for binding in core.introduced(pattern)}
                scans.append(Step(core.Scan(pattern, source), Row(dict(variables)), steps[end].ordering))
                conditions += core.conjuncts(condition)
            case _:
                break
        end += 1
    used = core.free(conditions, steps[end:])
    wanted = [binding for binding in unknown if binding in used or not is_test or steps[end:]]
    try:
        source = inverter.call(lambda rows: sorted(distinct(rows)), inverter.solutions(wanted, conditions))
    except Ungrounded as stuck:
        name = stuck.args[0].name.partition(" ")[0]
        raise CompileError(f"pattern '{name}' is not grounded", inverter.span) from None
    row = Row(
        {
            name: each
            for name, each in steps[end - 1].row.variables.items()
            if each in wanted or each not in unknown
        }
    )
    scan = core.Scan(core.tuple_pattern([core.Bind(binding) for binding in wanted]), source)
    return [
        *scans,
        Step(scan, steps[end - 1].row if wanted == unknown else row, steps[end - 1].ordering),
        *steps[end:],
    ]


class _Inverter:
    def __init__(self, checker: NameChecker, unsolved: list[core.Later], step: Step) -> None:
        assert isinstance(step.operation, core.Unbounded)
        self.checker, self.unsolved = checker, unsolved
        self.span: Span = step.operation.span
        # For each recursive function that is being inverted, the arguments found so far to satisfy it.
        self.found: dict[Binding, Binding] = {}

    def call(self, function: str | Callable[..., Any], *arguments: Expression) -> Expression:
        builtin = (
            catalog.builtin(function)
            if isinstance(function, str)
            else catalog.Builtin("source", "'a -> 'b", function)
        )
        call, _ = self.checker.member(builtin, self.span, is_used=False)
        for argument in arguments:
            call = core.Call(call, argument, self.span)
        return call

    def _copy(self, node: Any, values: dict[Binding, Expression]) -> Any:
        return Rewriter(values, self.unsolved).copy(node)

    def solutions(self, variables: Sequence[Binding], conditions: Sequence[Expression]) -> Expression:
        """A list, with repeats, of the tuples of values for the variables that satisfy the conditions."""
        unknown: list[Binding] = []
        values = {binding: unknowns_for(binding, binding.type, unknown) for binding in variables}
        return self._solve(self._copy(list(conditions), values), unknown, core.Tuple(list(values.values())))

    def _solve(self, goals: list[Expression], unknown: list[Binding], result: Expression) -> Expression:
        steps: list[core.Operation] = []
        goals, unknown = list(goals), list(unknown)
        while True:
            goals = [part for goal in goals for part in self._simplified(goal, unknown)]
            for goal in [goal for goal in goals if not needs(goal, unknown)]:
                if needs(goal, list(self.found)):
                    raise Ungrounded(Binding("a recursive call under a negation", Variable()))
                steps.append(core.Where(goal))
            goals = [goal for goal in goals if needs(goal, unknown)]
            unknown = [binding for binding in unknown if binding in core.free(goals, result)]
            if not unknown or not (step := self._generator(goals, unknown)):
                break
            steps.append(step)
            unknown = [binding for binding in unknown if binding not in core.introduced(step.pattern)]
        item = Binding("solution", Variable())
        last = core.Scan(
            core.Bind(item), self._union(goals, unknown, result) if unknown else core.Items([result])
        )
        known: dict[str, Binding] = {}
        rows = []
        for operation in steps:
            if isinstance(operation, core.Scan):
                known |= {
                    str(len(known) + at): each for at, each in enumerate(core.introduced(operation.pattern))
                }
            rows.append(Step(operation, Row(dict(known)), LIST))
        return core.Query([*rows, Step(last, Row({"solution": item}, is_atom=True), LIST)])

    def _union(self, goals: list[Expression], unknown: list[Binding], result: Expression) -> Expression:
        for position, goal in enumerate(goals):
            if (branches := self._branches(goal)) is not None:
                others = goals[:position] + goals[position + 1 :]
                parts = [
                    self._solve([*branch, *others], [*unknown, *more], result) for branch, more in branches
                ]
                return self.call("List.concat", core.Items(parts))
        raise Ungrounded(unknown[0])

    def _simplified(self, goal: Expression, unknown: list[Binding]) -> list[Expression]:
        """Conditions that together mean the same, and may have more unknowns."""
        if isinstance(goal, core.Later) and goal.unsolved and goal.unsolved.is_test:
            inner = (
                self._opened(goal.unsolved, unknown)
                if needs(goal.unsolved, [*unknown, *self.found])
                else None
            )
        elif len(parts := core.conjuncts(goal)) > 1:
            inner = parts
        elif isinstance(goal := core.settled(goal), core.Call):
            inner = self._inlined(goal, unknown)
        elif isinstance(goal, core.Query) and needs(goal, [*unknown, *self.found]):
            inner = self._opened(goal, unknown)
        elif isinstance(goal, core.Let) and needs(goal, unknown):
            inner = self._substituted(goal)
        else:
            inner = None
        return (
            [goal] if inner is None else [part for each in inner for part in self._simplified(each, unknown)]
        )

    def _substituted(self, let: core.Let) -> list[Expression] | None:
        first, *others = let.declarations or [None]  # type: ignore[list-item]
        values: dict[Binding, Expression] = {}
        if first is not None and not (
            isinstance(first, core.Value) and destructured(first.pattern, first.value, values)
        ):
            return None
        return [self._copy(core.Let(others, let.body) if others else let.body, values)]

    def _opened(self, test: core.Query, unknown: list[Binding]) -> list[Expression] | None:
        """The variables of an `exists` become unknowns too."""
        own: list[Binding] = []
        values: dict[Binding, Expression] = {}
        conditions: list[Expression] = []
        for step in test.steps:
            match step.operation:
                case core.Where(condition) if step.ordinal is None:
                    conditions.append(condition)
                case core.Unbounded(bindings):
                    values |= {binding: unknowns_for(binding, binding.type, own) for binding in bindings}
                case core.Scan(pattern, source, condition, "", _, None) if step.ordinal is None:
                    values |= {each: unknowns_for(each, each.type, own) for each in core.introduced(pattern)}
                    conditions += [
                        self.call("op.elem", core.Tuple([term_for(pattern, own), source])),
                        *core.conjuncts(condition),
                    ]
                case _:
                    return None
        unknown += own
        return self._copy(conditions, values)  # type: ignore[no-any-return]

    def _inlined(self, call: core.Call, unknown: list[Binding]) -> list[Expression] | None:
        function, arguments = core.spine(call)
        if not isinstance(function, core.Use) or (definition := function.binding.definition) is None:
            return None
        if len(arguments) != len(definition.clauses[0].patterns):
            return None
        if function.binding in self.found:
            return [
                self.call(
                    "op.elem", core.Tuple([core.Tuple(arguments), core.Use(self.found[function.binding])])
                )
            ]
        if not is_recursive(function.binding):
            return [self._body(definition, arguments)] if needs(call, unknown) else None
        nodes = core.walk(definition, as_written=True)
        if needs(call, unknown) or any(isinstance(node, core.Unbounded) for node in nodes):
            count = len(self.unsolved)
            try:
                return [
                    self.call(
                        "op.elem", core.Tuple([core.Tuple(arguments), self._fixed_point(function.binding)])
                    )
                ]
            except Ungrounded:
                del self.unsolved[count:]
        return None

    def _body(self, definition: core.Lambda, arguments: list[Expression]) -> Expression:
        values: dict[Binding, Expression] = {}
        patterns, body = definition.clauses[0]
        if all(destructured(*pair, values) for pair in zip(patterns, arguments, strict=True)):
            return self._copy(body, values)  # type: ignore[no-any-return]
        clauses = [core.Clause([core.tuple_pattern(patterns)], body) for patterns, body in definition.clauses]
        return core.Case(core.Tuple(arguments), self._copy(clauses, {}), definition.span)

    def _fixed_point(self, function: Binding) -> Expression:
        assert function.definition is not None
        unknown: list[Binding] = []
        arguments, of = [], function.type
        for _ in function.definition.clauses[0].patterns:
            domain, of = resolved(of).arguments  # type: ignore[union-attr]
            arguments.append(unknowns_for(function, domain, unknown))
        found = self.found[function] = Binding("found", Variable())
        try:
            more = self._solve([self._body(function.definition, arguments)], unknown, core.Tuple(arguments))
        finally:
            del self.found[function]
        step = core.Lambda(
            [core.Clause([core.tuple_pattern([core.Bind(found), core.Bind()])], more)], self.span
        )
        return self.call("Relational.iterate", core.Items([]), step)

    def _generator(self, goals: list[Expression], unknown: list[Binding]) -> core.Scan | None:
        """A scan that gives values to some unknowns. The goal that it came from stays, as a filter."""
        for term, source, goal in self._memberships(goals):
            if not needs(source, unknown) and core.introduced(pattern := pattern_for(term, list(unknown))):
                if all(isinstance(node, core.Tuple | core.Use) for node in core.walk(term)):
                    if len(core.introduced(pattern)) == sum(isinstance(n, core.Use) for n in core.walk(term)):
                        goals[:] = [other for other in goals if other is not goal]
                    else:
                        # A search of the source again for each match would square the cost.
                        item = Binding("item", Variable())
                        test = self.call("op.=", core.Tuple([term, core.Use(item)]))
                        goals[:] = [test if other is goal else other for other in goals]
                        pattern = core.Bind(item, pattern)
                return core.Scan(pattern, source)
        inequalities = Inequalities(goals, unknown)
        for binding in unknown:
            if limits := inequalities.limits(binding):
                return core.Scan(core.Bind(binding), self.call(between, limits))
        for binding in unknown:
            try:
                domain = domain_of(binding.type)
            except catalog.Rejected:
                continue
            if domain.count <= _SMALL_TYPE:
                return core.Scan(core.Bind(binding), core.Constant([*map(domain.value, range(domain.count))]))
        return None

    def _memberships(self, goals: list[Expression]) -> Iterator[tuple[Expression, Expression, Expression]]:
        """A term, a collection that holds it, and the goal that says so. Equalities come first."""
        calls = [(*core.spine(goal), goal) for goal in goals]
        pairs = [
            (f.builtin.name, xs[0], goal)
            for f, xs, goal in calls
            if isinstance(f, core.Member) and len(xs) == 1
        ]
        for name, pair, goal in pairs:
            if name == "op.=" and isinstance(pair, core.Tuple):
                yield pair.items[0], core.Items(pair.items[1:]), goal
                yield pair.items[1], core.Items(pair.items[:1]), goal
        for name, pair, goal in pairs:
            if name == "op.elem" and isinstance(pair, core.Tuple):
                yield pair.items[0], pair.items[1], goal
        for function, arguments, goal in calls:
            if isinstance(function, core.Member) and function.builtin.name == "String.isPrefix":
                yield (
                    arguments[0],
                    self.call(lambda text: [text[:end] for end in range(len(text) + 1)], arguments[1]),
                    goal,
                )

    def _branches(self, goal: Expression) -> list[tuple[list[Expression], list[Binding]]] | None:
        """The ways for a goal to hold, each with the unknowns that it adds."""
        match goal := core.settled(goal):
            case core.If(condition, then, otherwise):
                ways = [
                    [condition, then],
                    [otherwise] if core.is_constant(then, True) else [negated(condition), otherwise],
                ]
                if not core.is_constant(then, False) or not core.is_constant(otherwise, True):
                    return [(way, []) for way in ways if not core.is_constant(way[-1], False)]
            case core.Case(subject, clauses, span):
                branches = []
                for position, ((pattern,), body) in enumerate(clauses):
                    own: list[Binding] = []
                    values: dict[Binding, Expression] = {}
                    conditions = []
                    if not destructured(pattern, subject, values):
                        values = {
                            each: unknowns_for(each, each.type, own) for each in core.introduced(pattern)
                        }
                        conditions = [self.call("op.=", core.Tuple([subject, term_for(pattern, own)]))]
                    earlier = [core.Clause(clause.patterns, core.FALSE) for clause in clauses[:position]]
                    is_reached = core.Case(subject, [*earlier, core.Clause([core.Bind()], core.TRUE)], span)
                    if not core.is_constant(core.settled(body), False):
                        guard = [negated(negated(self._copy(is_reached, {})))] if earlier else []
                        branches.append(([*self._copy([*conditions, body], values), *guard], own))
                return branches
            case core.Call(core.Member(builtin), core.Tuple([value, core.Items(ranges)])) if (
                builtin is WITHIN
            ):
                return [
                    (self._bounds(value, each), []) for each in ranges if isinstance(each, core.Construct)
                ]
        return None

    def _bounds(self, value: Expression, given: core.Construct) -> list[Expression]:
        low, high = SIDES[given.constructor.name]
        has_two = low is not None and high is not None and given.constructor.name != "POINT"
        first, last = given.payload.items if has_two else (given.payload, given.payload)
        tests = [] if low is None else [self.call("op.>" if low else "op.>=", core.Tuple([value, first]))]
        return tests + (
            [] if high is None else [self.call("op.<=" if high else "op.<", core.Tuple([value, last]))]
        )
