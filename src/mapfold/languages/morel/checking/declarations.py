"""Checking declarations, and whole statements."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.coverage import check_coverage
from mapfold.languages.morel.checking.expressions import ExpressionChecker
from mapfold.languages.morel.checking.names import Bindings
from mapfold.languages.morel.checking.scopes import Scope, TypeFunction
from mapfold.languages.morel.checking.solving import TYPE_VARIABLES, Goal, Urgency, labelled
from mapfold.languages.morel.printing.types import type_text
from mapfold.languages.morel.source import CompileError
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.types import (
    ARROW,
    Alias,
    Applied,
    Family,
    Type,
    Variable,
    arguments_of,
    generalise,
    lower,
    parts_of,
    resolved,
    variables_in,
)

Declared = tuple[list[core.Declaration], Scope]


class Program(NamedTuple):
    """A checked statement. `names` is what it adds to the scope, and `bindings` are the variables to show."""

    declarations: list[core.Declaration]
    names: dict[Any, Any]
    bindings: list[core.Binding]
    warnings: list[str]
    shown_as_lists: frozenset[Type]


def checked(
    node: tree.Declaration, scope: Scope, settings: Mapping[str, Any], decoding: Mapping[str, str] = {}
) -> Program:
    checker = Checker()
    checker.directory, checker.decoding = settings["directory"], decoding
    declarations, inner = checker.declaration(node, scope)
    for later, of in checker.type_strings:
        later.expression = core.Constant(type_text(of))
    for clauses, spans in checker.matches if settings["matchCoverageEnabled"] else ():
        checker.warnings += check_coverage(clauses, spans)
    if checker.unsolved:
        from mapfold.languages.morel.checking.grounding import ground

        ground(checker.unsolved, checker)
    meanings = [
        each.instances[-1:] if isinstance(each, core.Overloaded) else [each] for each in inner.names.values()
    ]
    bindings = [each for meaning in meanings for each in meaning if isinstance(each, core.Binding)]
    lists = frozenset(variables_in(*checker.shown_as_lists))
    _keep_sum_generic(node, declarations, inner)
    return Program(declarations, inner.names, bindings, checker.warnings, lists)


def _keep_sum_generic(node: tree.Declaration, declarations: list[core.Declaration], scope: Scope) -> None:
    """After `val total = sum`, the name stands for the member, so each use chooses its kind of number."""
    match node, declarations:
        case (
            tree.Values("", [(tree.Name(), tree.Name() | tree.Select())]),
            [core.Value(core.Bind(core.Binding() as binding), core.Member() as member)],
        ) if member.builtin.name == "Relational.sum":
            binding.type, scope.names[binding.name] = member.declared, member.builtin


class Checker(ExpressionChecker):
    def declaration(self, node: tree.Declaration, scope: Scope) -> Declared:
        match node:
            case tree.Values():
                return self._values(node, scope)
            case tree.Types("type", bindings):
                return [], scope.including(
                    {("type", each.name): self._alias(each, scope) for each in bindings}
                )
            case tree.Types(_, bindings):
                return [], scope.including(self._datatypes(bindings, scope))
            case tree.Over(name):
                return [], scope.including({name: core.Overloaded(name, ())})
        return [], scope.including({})

    def _values(self, node: tree.Values, scope: Scope) -> Declared:
        earlier = {id(goal): goal for goal in self.goals}
        self.level += 1
        inner = scope.including({TYPE_VARIABLES: dict(scope.own(TYPE_VARIABLES) or {})})
        own = Bindings()
        declarations = self._bind(node, inner, own)
        self.settle(Urgency.FILES)
        self.level -= 1
        if len(own) == 1 and len(declarations) == 1:
            declarations = self._qualify(
                own, declarations[0], [g for g in self.goals if id(g) not in earlier], node
            )
        if self.level == 0:
            self.settle(Urgency.HOPELESS)
        lower([of for goal in self.goals for of in goal.types], self.level)
        types = [of for binding in own.values() for of in (binding.type, *[of for _, of in binding.needs])]
        generalise(types, self.level if self.level else -1)
        if node.mode != "inst":
            return declarations, scope.including(own)
        instances = {}
        for name, binding in own.items():
            if not isinstance(overloaded := scope.own(name), core.Overloaded):
                raise CompileError(f"'{name}' is not overloaded: declare it with 'over {name}'", node.span)
            instances[name] = core.Overloaded(name, (*overloaded.instances, binding))
        return declarations, scope.including(instances)

    def _bind(self, node: tree.Values, scope: Scope, own: Bindings) -> list[core.Declaration]:
        # A function may take the name of one of the library's constructors.
        targets = [
            self._function_name(target, own) if isinstance(target, tree.Name) and _is_function(target, value)
            else self.pattern(target, scope, own)
            for target, value in node.bindings
        ]  # fmt: skip
        inner = scope.including(own) if node.mode == "rec" else scope
        functions = core.Functions([], [])
        values: list[core.Declaration] = []
        for (pattern, of), (target, value) in zip(targets, node.bindings, strict=True):
            while isinstance(value, tree.Typed) and isinstance(value.subject, tree.Function | tree.Typed):
                self.unify(of, self.annotation(value.annotation, inner), value.span)
                value = value.subject
            binding = pattern.binding if isinstance(pattern, core.Bind) and pattern.inner is None else None
            if binding is not None and isinstance(value, tree.Function):
                binding.is_method = _is_self(value.clauses[0].patterns[0])
                binding.definition = self.function(value, of, inner)
                functions.bindings.append(binding)
                functions.definitions.append(binding.definition)
                continue
            expression = self.checked_as(value, of, inner)
            if node.mode != "rec" or not _needs_itself(expression, own):
                values.append(core.Value(pattern, expression, target.span.to(value.span)))
            elif binding is not None and (arrow := arguments_of(of, ARROW)):
                argument = core.Binding("argument", arrow[0])
                call = core.Call(expression, core.Use(argument), value.span)
                binding.definition = core.Lambda([core.Clause([core.Bind(argument)], call)], value.span)
                functions.bindings.append(binding)
                functions.definitions.append(binding.definition)
            else:
                raise CompileError("in 'val rec', only a function can refer to itself", value.span)
        late = [
            each for each in values if functions.bindings and set(core.free(each)) & set(functions.bindings)
        ]
        early = [each for each in values if all(each is not other for other in late)]
        return [*early, functions, *late] if functions.bindings else values

    def _function_name(self, name: tree.Name, own: Bindings) -> tuple[core.Pattern, Type]:
        if name.name in own:
            raise CompileError(f"duplicate function name in declaration: {name.name}", name.span)
        own[name.name] = core.Binding(name.name, self.fresh())
        return core.Bind(own[name.name]), own[name.name].type

    def _qualify(
        self, own: Bindings, declaration: core.Declaration, goals: list[Goal], node: tree.Values
    ) -> list[core.Declaration]:
        """If the value uses overloaded names at types that its users will choose, they pass the instances."""
        ((name, binding),) = own.items()
        qualified, parameters = core.Binding(name, binding.type), []
        chosen = {each for each in variables_in(binding.type) if each.level > self.level}
        for goal in goals if arguments_of(binding.type, ARROW) else ():
            if goal.overload and chosen.intersection(variables_in(arguments_of(goal.types[0], ARROW)[0])):
                chosen.update(variables_in(*goal.types))
                parameters.append(core.Binding("instance", goal.types[0]))
                qualified.needs.append((goal.overload[0], goal.types[0]))
                goal.overload[1].expression = core.Use(parameters[-1])
                self.goals = [other for other in self.goals if other is not goal]
        if not parameters:
            return [declaration]
        clause = core.Clause(
            [core.Bind(each) for each in parameters], core.Let([declaration], core.Use(binding))
        )
        own[name] = qualified
        return [core.Value(core.Bind(qualified), core.Lambda([clause], node.span), node.span)]

    def _with_parameters(
        self, node: tree.TypeBinding, parameters: tuple[Variable, ...], scope: Scope
    ) -> Scope:
        names = zip(node.parameters, parameters, strict=True)
        return scope.including(
            {TYPE_VARIABLES: None, **{("type", name): TypeFunction((), of) for name, of in names}}
        )

    def _alias(self, node: tree.TypeBinding, scope: Scope) -> TypeFunction:
        assert node.body is not None
        parameters = tuple(Variable() for _ in node.parameters)
        body = self.annotation(node.body, self._with_parameters(node, parameters, scope))
        self.solve()
        return TypeFunction(parameters, Alias(node.name, parameters, body))

    def _datatypes(self, nodes: list[tree.TypeBinding], scope: Scope) -> dict[Any, Any]:
        families = [Family(node.name, len(node.parameters)) for node in nodes]
        names: dict[Any, Any] = {
            ("type", f.name): TypeFunction(f.parameters, f(*f.parameters)) for f in families
        }
        for node, family in zip(nodes, families, strict=True):
            inner = self._with_parameters(node, family.parameters, scope.including(names))
            for name, payloads in labelled(node.constructors, "constructor '{}' in datatype").items():
                assert isinstance(payloads, tree.Record)
                payload = self.annotation(payloads.fields[0].value, inner) if payloads.fields else None
                names[name] = family.add(name, payload)
                family.is_recursive |= payload is not None and _mentions(payload, families)
        return names


def _is_function(target: tree.Name, value: tree.Node) -> bool:
    return isinstance(value, tree.Function) and target.name != "_"


def _is_self(pattern: tree.Node) -> bool:
    match pattern:
        case tree.Typed(inner) | tree.Record([tree.Field(_, inner), *_], _, True):
            return _is_self(inner)
    return isinstance(pattern, tree.Name) and pattern.name == "self"


def _needs_itself(value: core.Expression, own: Bindings) -> bool:
    return any(binding in own.values() and binding.definition is None for binding in core.free(value))


def _mentions(of: Type, families: list[Family]) -> bool:
    of = resolved(of)
    return (isinstance(of, Applied) and of.family in families) or any(
        _mentions(each, families) for each in parts_of(of)
    )
