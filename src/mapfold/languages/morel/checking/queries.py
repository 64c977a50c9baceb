"""Checking queries, a step at a time."""

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.names import Bindings
from mapfold.languages.morel.checking.records import RecordChecker, record
from mapfold.languages.morel.checking.scopes import Scope
from mapfold.languages.morel.checking.solving import Checked, Goal, Urgency, implied_label, is_open, labelled
from mapfold.languages.morel.core import Binding, Row
from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.prelude import OPTION
from mapfold.languages.morel.source import CompileError, Span, complaint
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.types import (
    ARROW,
    BAG,
    BOOL,
    COLLECTION,
    INT,
    LIST,
    UNIT,
    Type,
    arguments_of,
    fields_of,
    label_order,
    record_of,
    resolved,
)

_INPUT, _GROUP = ("query", "input"), ("query", "group")
_INSIDE_OVER = "'over' is not valid in 'over'"


def row_type(row: Row) -> Type:
    return row.ordered[0].type if row.is_atom else record_of({k: v.type for k, v in row.variables.items()})


class _Input:
    """The rows that a step takes, as its expressions see them."""

    def __init__(self, row: Row, ordering: Type) -> None:
        self.row, self.ordering = row, ordering
        self.ordinal: Binding | None = None

    def over(self, outer: Scope) -> Scope:
        return outer.including({**self.row.variables, _INPUT: self})


class _Group:
    """`scope` is that of an aggregate function, which sees the keys."""

    def __init__(self, rows: _Input, scope: Scope) -> None:
        self.rows, self.scope = rows, scope
        self.aggregates: list[core.Aggregate] = []


class _Query:
    """The steps so far."""

    def __init__(self, outer: Scope) -> None:
        self.outer = outer
        self.steps: list[core.Step] = []
        self.input = _Input(Row({}), LIST)

    @property
    def scope(self) -> Scope:
        return self.input.over(self.outer)

    @property
    def type(self) -> Type:
        return COLLECTION(row_type(self.input.row), self.input.ordering)

    def add(self, operation: core.Operation, row: Row | None = None, ordering: Type | None = None) -> None:
        row, ordering = row or self.input.row, ordering or self.input.ordering
        self.steps.append(core.Step(operation, row, ordering, self.input.ordinal))
        self.input = _Input(row, ordering)


class QueryChecker(RecordChecker):
    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[str] = []
        self.unsolved: list[core.Later] = []
        # Orderings to show as lists, because their query is written as it was before Morel had bags.
        self.shown_as_lists: list[Type] = []

    def keyword(self, node: tree.Keyword, scope: Scope) -> Checked:
        if node.name == "elements":
            group = scope.own(_GROUP)
            if not isinstance(group, _Group):
                raise CompileError("'elements' is only valid in a 'compute' clause", node.span)
            return self._aggregate(
                group, None, (group.rows.row.expression, row_type(group.rows.row)), node.span
            )
        rows: _Input | None = scope.own(_INPUT)
        if rows is None:
            raise CompileError(f"'{node.name}' is only valid in a query", node.span)
        if node.name == "current":
            return rows.row.expression, row_type(rows.row)

        def attempt() -> bool:
            if resolved(rows.ordering) is BAG:
                raise CompileError("cannot use 'ordinal' in unordered query", node.span)
            return not is_open(rows.ordering)

        self.pursue(
            Goal(
                attempt, lambda: self.unify(rows.ordering, LIST, node.span), [rows.ordering], Urgency.ORDERING
            )
        )
        rows.ordinal = rows.ordinal or Binding("ordinal", INT)
        return core.Use(rows.ordinal), INT

    def over(self, node: tree.Infix, scope: Scope) -> Checked:
        group = scope.own(_GROUP)
        if not isinstance(group, _Group):
            raise CompileError(group or "'over' is only valid in 'compute'", node.span)
        inner = group.scope.including({_GROUP: _INSIDE_OVER})
        function = self.expression(node.left, inner)
        return self._aggregate(
            group, function, self.expression(node.right, group.rows.over(inner)), node.span
        )

    def _aggregate(self, group: _Group, function: Checked | None, argument: Checked, span: Span) -> Checked:
        result: Type = COLLECTION(argument[1], group.rows.ordering)
        if function is not None:
            result = self._result_for(function[1], result, span)
        binding = Binding("aggregate", result)
        group.aggregates.append(core.Aggregate(binding, function and function[0], *argument, span))
        return core.Use(binding), result

    def _result_for(self, function: Type, collection: Type, span: Span) -> Type:
        """A function of lists takes a query's bag as well, and the reverse."""
        domain, result = self.fresh(), self.fresh()
        self.unify(function, ARROW(domain, result), span)
        wanted = arguments_of(domain, COLLECTION)
        if wanted and not is_open(wanted[1]):
            collection = COLLECTION(arguments_of(collection, COLLECTION)[0], wanted[1])
        self.unify(domain, collection, span)
        return result

    def query(self, node: tree.Query, scope: Scope) -> Checked:
        self._check_last_steps(node)
        query = _Query(scope)
        for step in node.steps:
            self._step(query, step)
        whole: core.Expression = core.Query(query.steps, node.keyword != "from")
        if any(step.keyword == "unbounded" for step in node.steps):
            later = core.Later()
            later.expression = later.unsolved = core.Query(query.steps, node.keyword != "from")
            self.unsolved.append(whole := later)
        last = node.steps[-1] if node.steps else None
        if node.keyword != "from":
            return core.If(whole, core.FALSE, core.TRUE) if node.keyword == "forall" else whole, BOOL
        if last and last.keyword == "compute":
            return self.apply(
                self.member(catalog.builtin("Relational.only"), last.span), (whole, query.type), last.span
            )
        if last and last.keyword == "into":
            function, of = self.expression(last.operands[0], scope)
            return core.Call(function, whole, last.span), self._result_for(of, query.type, last.span)
        return whole, query.type

    def _check_last_steps(self, node: tree.Query) -> None:
        for step, following in zip(node.steps, [*node.steps[1:], None], strict=False):
            if step.keyword in ("into", "compute", "require"):
                if node.keyword != ("forall" if step.keyword == "require" else "from"):
                    raise CompileError(f"'{step.keyword}' step must not occur in '{node.keyword}'", step.span)
                if following:
                    raise CompileError(
                        f"'{step.keyword}' step must be last in '{node.keyword}'", following.span
                    )
        if node.keyword == "forall" and not (node.steps and node.steps[-1].keyword == "require"):
            raise CompileError(
                "last step of 'forall' must be 'require'", (node.steps[-1] if node.steps else node).span
            )

    def _step(self, query: _Query, step: tree.Step) -> None:
        match step.keyword:
            case "in" | "=" | "unbounded":
                self._scan(query, step)
            case "where":
                query.add(core.Where(self.checked_as(step.operands[0], BOOL, query.scope)))
            case "require":
                query.add(
                    core.Where(
                        core.If(self.checked_as(step.operands[0], BOOL, query.scope), core.FALSE, core.TRUE)
                    )
                )
            case "yield":
                self._yield(query, step)
            case "yieldAll" | "through":
                self._replace_rows(query, step)
            case "group" | "compute":
                self._group(query, step)
            case "order":
                self._order(query, step.operands[0])
            case "unorder":
                query.add(core.Where(core.TRUE), ordering=BAG)
            case "take" | "skip":
                query.add(core.Limit(step.keyword, self.checked_as(step.operands[0], INT, query.outer)))
            case "distinct":
                query.add(core.Combine("union", True, []))
            case "union" | "except" | "intersect":
                operands, ordering = [], query.input.ordering
                for operand in step.operands:
                    own = self.fresh()
                    operands.append(
                        self.checked_as(operand, COLLECTION(row_type(query.input.row), own), query.outer)
                    )
                    ordering = self._meet(ordering, own, step.span)
                query.add(core.Combine(step.keyword, bool(step.option), operands), ordering=ordering)

    def _meet(self, left: Type, right: Type, span: Span) -> Type:
        """The ordering of what is made from two collections: a list only if both are."""
        result = self.fresh()

        def attempt() -> bool:
            a, b = resolved(left), resolved(right)
            if a is BAG or b is LIST or a is b:
                self.unify(result, a, span)
            elif b is BAG or a is LIST:
                self.unify(result, b, span)
            elif resolved(result) is LIST:
                self.unify(a, LIST, span)
                self.unify(b, LIST, span)
            else:
                return False
            return True

        self.pursue(
            Goal(attempt, lambda: self.unify(left, right, span), [left, right, result], Urgency.ORDERING)
        )
        return result

    def _collection(self, node: tree.Node, scope: Scope) -> tuple[core.Expression, Type, Type]:
        element, ordering = self.fresh(), self.fresh()
        source = self.checked_as(node, COLLECTION(element, ordering), scope)
        if is_open(element):
            self.settle(Urgency.FILES)
        return source, element, ordering

    def _scan(self, query: _Query, step: tree.Step) -> None:
        assert step.pattern is not None
        before, own = query.input, Bindings()
        scope = query.scope if query.steps else query.outer
        if step.keyword == "unbounded":
            self.pattern(step.pattern, scope, own)
            query.add(core.Unbounded(list(own.values()), step.span), _row_of({**before.row.variables, **own}))
            return
        source: core.Expression
        if step.keyword == "=":
            value, element = self.expression(step.operands[0], scope)
            source, ordering = core.Items([value]), before.ordering
        else:
            source, element, ordering = self._collection(step.operands[0], scope)
            ordering = self._meet(before.ordering, ordering, step.span)
        pattern = self.pattern_as(step.pattern, element, scope, own)
        if step.option in ("right", "full"):
            _require_independent(source, before, step.operands[0].span)
        pairs = _Input(_row_of({**before.row.variables, **own}), ordering)
        condition = step.extra and self.checked_as(step.extra, BOOL, pairs.over(query.outer))
        missing = [
            *(before.row.variables.values() if step.option in ("right", "full") else ()),
            *(own.values() if step.option in ("left", "full") else ()),
        ]
        optional = {binding: Binding(binding.name, OPTION(binding.type)) for binding in missing}
        row = _row_of({name: optional.get(binding, binding) for name, binding in pairs.row.variables.items()})
        query.add(
            core.Scan(pattern, source, condition, step.option, (*optional.items(),), pairs.ordinal),
            row,
            ordering,
        )

    def _yield(self, query: _Query, step: tree.Step) -> None:
        node = step.operands[0]
        value = self.expression(node, query.scope)
        if isinstance(node, tree.Modified):
            self.solve()
        if (
            step.pattern is None
            and (_has_fields(node) or isinstance(node, tree.Modified))
            and not is_open(value[1])
        ):
            self._spread(query, value)
        else:
            self._name_rows(query, value, implied_label(step.pattern or node))

    def _spread(self, query: _Query, value: Checked) -> None:
        variables = {label: Binding(label, of) for label, of in fields_of(value[1]).items()}
        pattern = core.Fields({label: core.Bind(binding) for label, binding in variables.items()}, value[1])
        query.add(core.Match(pattern, value[0]), Row(variables))

    def _name_rows(self, query: _Query, value: Checked, name: str | None) -> None:
        binding = Binding(name or "current", value[1])
        query.add(core.Match(core.Bind(binding), value[0]), _row_of({binding.name: binding}))

    def _replace_rows(self, query: _Query, step: tree.Step) -> None:
        own = Bindings()
        target = step.pattern or tree.Name("current", step.span)
        if step.keyword == "yieldAll":
            source, element, ordering = self._collection(step.operands[0], query.scope)
            scan = core.Scan(self.pattern_as(target, element, query.outer, own), source)
            query.add(scan, _row_of(own), self._meet(query.input.ordering, ordering, step.span))
            return
        function, of = self.expression(step.operands[0], query.outer)
        element, ordering = self.fresh(), self.fresh()
        self.unify(of, ARROW(query.type, COLLECTION(element, ordering)), step.span)
        pattern = self.pattern_as(target, element, query.outer, own)
        query.add(core.Through(pattern, function, step.span), _row_of(own), ordering)

    def _order(self, query: _Query, key: tree.Node) -> None:
        if isinstance(key, tree.Record) and (labels := list(labelled(key.fields))) != sorted(
            labels, key=label_order
        ):
            warning = "Sorting on a record whose fields are not in alphabetical order."
            self.warnings.append(
                complaint("Warning", f"{warning} Sort order may not be what you expect.", key.span)
            )
        query.add(core.Order(*self.expression(key, query.scope)), ordering=LIST)

    def _group(self, query: _Query, step: tree.Step) -> None:
        key_nodes = _parts(step.operands[0]) if step.operands else {}
        computed_nodes = _parts(step.extra) if step.extra else {}
        wholes = [node for node in (*step.operands, step.extra) if node and not _has_fields(node)]
        is_atom = len(wholes) == 1 and len(key_nodes) + len(computed_nodes) == 1
        for kind, nodes in (("group", key_nodes), ("compute", computed_nodes)):
            if "" in nodes and not is_atom:
                raise CompileError(f"cannot derive label for {kind} expression", nodes[""].span)
        for label in key_nodes.keys() & computed_nodes.keys():
            raise CompileError(f"duplicate field name '{label}' in group", computed_nodes[label].span)
        keys = {label: self.expression(node, query.scope) for label, node in key_nodes.items()}
        variables = {label: Binding(label or "key", of) for label, (_, of) in keys.items()}
        group = _Group(query.input, query.outer.including(variables))
        scope = group.scope.including({_GROUP: group})
        computed = {label: self._computed(node, group, scope) for label, node in computed_nodes.items()}
        fields = {**{label: (core.Use(key), key.type) for label, key in variables.items()}, **computed}
        results = {f" {at}": aggregate.result for at, aggregate in enumerate(group.aggregates)}
        pairs = [(variables[label], keys[label][0]) for label in keys]
        query.add(core.Group(pairs, group.aggregates), Row({**variables, **results}))
        if is_atom or step.pattern:
            label, only = next(iter(fields.items()), ("", (core.UNIT, UNIT)))
            self._name_rows(
                query,
                only if is_atom else record(fields),
                implied_label(step.pattern) if step.pattern else label,
            )
        else:
            self._spread(query, record(fields))

    def _computed(self, node: tree.Node, group: _Group, scope: Scope) -> Checked:
        """A bare `count` is `count over ()`, as it was in early Morel."""
        value = self.expression(node, scope)
        if isinstance(value[0], core.Member) and value[0].builtin.name == "Relational.count":
            self.shown_as_lists.append(group.rows.ordering)
            return self._aggregate(group, value, (core.UNIT, UNIT), node.span)
        return value


def _row_of(variables: Bindings) -> Row:
    return Row(variables, len(variables) == 1)


def _has_fields(node: tree.Node) -> bool:
    return isinstance(node, tree.Record) and not (node.is_tuple and node.fields)


def _parts(node: tree.Node) -> dict[str, tree.Node]:
    """The fields of a group's key or of what it computes. One with no label has the empty one."""
    if isinstance(node, tree.Record) and _has_fields(node):
        return labelled(node.fields)
    return {implied_label(node) or "": node}


def _require_independent(source: core.Expression, before: _Input, span: Span) -> None:
    for binding in core.free(source):
        if binding in (*before.row.ordered, before.ordinal):
            message = f"join source must not reference '{binding.name}'"
            raise CompileError(f"{message} (right and full joins must be independent)", span)
