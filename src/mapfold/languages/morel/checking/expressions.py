"""Checking expressions."""

from abc import abstractmethod

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.names import Bindings
from mapfold.languages.morel.checking.queries import QueryChecker
from mapfold.languages.morel.checking.records import record
from mapfold.languages.morel.checking.scopes import Scope
from mapfold.languages.morel.checking.solving import Checked, Goal, Urgency, is_open, labelled
from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.prelude import TYPES, list_of
from mapfold.languages.morel.source import CompileError, Span
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.types import ARROW, BOOL, COLLECTION, STRING, Type, arguments_of, resolved


class ExpressionChecker(QueryChecker):
    def __init__(self) -> None:
        super().__init__()
        # What to do once all types are known.
        self.matches: list[tuple[list[core.Clause], list[Span]]] = []
        self.type_strings: list[tuple[core.Later, Type]] = []

    @abstractmethod
    def declaration(self, node: tree.Declaration, scope: Scope) -> tuple[list[core.Declaration], Scope]: ...

    def expression(self, node: tree.Node, scope: Scope) -> Checked:
        match node:
            case tree.Literal(kind, value):
                return core.Constant(value), TYPES[kind][1]
            case tree.Name(name, span):
                return self.name(name, span, scope)
            case tree.Select():
                return self.select(node, scope)
            case tree.Apply():
                return self._application(node, scope)
            case tree.Infix():
                return self._infix(node, scope)
            case tree.Record(fields):
                return record(
                    {label: self.expression(each, scope) for label, each in labelled(fields).items()}
                )
            case tree.Items(_, span, has_ranges):
                items = self._items(node, scope)
                return (
                    self.apply(self.member(catalog.builtin("Range.flatten"), span), items, span)
                    if has_ranges
                    else items
                )
            case tree.Keyword():
                return self.keyword(node, scope)
            case tree.Modified():
                return self.modified(node, scope)
            case tree.Typed(subject, annotation):
                declared = self.annotation(annotation, scope)
                return self.checked_as(subject, declared, scope), declared
            case tree.If(condition, then, otherwise):
                test, (chosen, of) = self.checked_as(condition, BOOL, scope), self.expression(then, scope)
                return core.If(test, chosen, self.checked_as(otherwise, of, scope)), of
            case tree.Function():
                of = self.fresh()
                return self.function(node, of, scope), of
            case tree.Case(subject, clauses, span):
                (value, of), result = self.expression(subject, scope), self.fresh()
                return core.Case(value, self._clauses(clauses, [of], result, scope), span), result
            case tree.Let(nodes, body):
                declarations: list[core.Declaration] = []
                for each in nodes:
                    more, scope = self.declaration(each, scope)
                    declarations += more
                value, of = self.expression(body, scope)
                return core.Let(declarations, value), of
            case tree.Prefix("raise", operand, span):
                return self.apply(self.name("op raise", span, scope), self.expression(operand, scope), span)
            case tree.Prefix(_, operand):
                self.type_strings.append((later := core.Later(), self.expression(operand, scope)[1]))
                return later, STRING
            case tree.Query():
                return self.query(node, scope)
        raise AssertionError(node)

    def _items(self, node: tree.Items, scope: Scope) -> Checked:
        element = self.fresh()
        return core.Items([self.checked_as(item, element, scope) for item in node.items]), list_of(element)

    def _application(self, node: tree.Apply, scope: Scope) -> Checked:
        function, argument, span = node
        if not isinstance(function, tree.Select):
            call = self.apply(self.expression(function, scope), self.expression(argument, scope), span)
        elif function.subject is None:
            call = self.field(self.expression(argument, scope), function)
        else:
            call = self.call_after_dot(function, argument, span, scope)
        if isinstance(call[0], core.Call) and core.builtin_call(call[0])[0] in catalog.READERS:
            self._take_type_from_files(call, span)
        return call

    def _take_type_from_files(self, call: Checked, span: Span) -> None:
        """Unless the program says what the rows are, the first ones do."""
        (name, arguments), element = core.builtin_call(call[0]), arguments_of(call[1], COLLECTION)[0]

        def look() -> None:
            from mapfold.languages.morel.library.rows import sampled_type

            texts = [_known_text(argument) for argument in arguments]
            if None in texts:
                raise CompileError(f"{name} needs a constant path, or a type annotation for its rows", span)
            self.unify(element, sampled_type(name.partition(".")[2], self.decoding, *texts), span)

        self.goals.append(Goal(lambda: not is_open(element), look, [element], Urgency.FILES))

    def _infix(self, node: tree.Infix, scope: Scope) -> Checked:
        operator, left, right, span = node
        if operator == "over":
            return self.over(node, scope)
        if operator in ("andalso", "orelse", "implies"):
            first, second = self.checked_as(left, BOOL, scope), self.checked_as(right, BOOL, scope)
            if operator == "orelse":
                return core.If(first, core.TRUE, second), BOOL
            return core.If(first, second, core.Constant(operator == "implies")), BOOL
        if operator in ("elem", "notelem") and isinstance(right, tree.Items) and right.has_ranges:
            from mapfold.languages.morel.library.ranges import WITHIN

            operands = record({"1": self.expression(left, scope), "2": self._items(right, scope)})
            test, _ = self.apply(self.member(WITHIN, span), operands, span)
            return test if operator == "elem" else core.If(test, core.FALSE, core.TRUE), BOOL
        operands = record({"1": self.expression(left, scope), "2": self.expression(right, scope)})
        call = self.apply(self.name(f"op {operator}", span, scope), operands, span)
        # Most operators on numbers are settled at once, and should not pile up.
        if self.goals and self.goals[-1].urgency is Urgency.NUMBER and self.goals[-1].attempt():
            self.goals.pop()
        return call

    def function(self, node: tree.Function, of: Type, scope: Scope) -> core.Lambda:
        parameters: list[Type] = [self.fresh() for _ in node.clauses[0].patterns]
        whole = result = self.fresh()
        for parameter in reversed(parameters):
            whole = ARROW(parameter, whole)  # type: ignore[assignment]
        self.unify(of, whole, node.span)
        return core.Lambda(self._clauses(node.clauses, parameters, result, scope), node.span)

    def _clauses(
        self, nodes: list[tree.Clause], subjects: list[Type], result: Type, scope: Scope
    ) -> list[core.Clause]:
        clauses: list[core.Clause] = []
        for node in nodes:
            own = Bindings()
            patterns = [
                self.pattern_as(each, of, scope, own)
                for each, of in zip(node.patterns, subjects, strict=True)
            ]
            clauses.append(core.Clause(patterns, self.checked_as(node.body, result, scope.including(own))))
        self.matches.append((clauses, [node.span for node in nodes]))
        return clauses


def _known_text(expression: core.Expression) -> str | None:
    match core.settled(expression):
        case core.Constant(str() as text):
            return text
        case core.Use(binding) if binding.is_global and resolved(binding.type) == STRING:
            return str(binding.value)
    name, parts = core.builtin_call(expression)
    texts = [_known_text(part) for part in parts] if name == "String.^" else [None]
    return None if None in texts else "".join(map(str, texts))
