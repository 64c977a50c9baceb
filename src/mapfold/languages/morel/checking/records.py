"""Checking what follows a dot, and records that are made from others."""

import os
from collections.abc import Iterator
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.checking.names import NameChecker, family_name, field_type, flex_record
from mapfold.languages.morel.checking.scopes import Folder, Scope, Structure
from mapfold.languages.morel.checking.solving import Checked, is_open, labelled
from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.printing.types import type_text
from mapfold.languages.morel.source import CompileError, Span
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.types import (
    ARROW,
    BAG,
    COLLECTION,
    GENERIC,
    UNIT,
    Applied,
    Record,
    Type,
    arguments_of,
    could_unify,
    fields_of,
    record_of,
    resolved,
    tuple_of,
    variables_in,
)

Fields = dict[str, Checked]


def record(fields: Fields) -> Checked:
    of = record_of({label: of for label, (_, of) in fields.items()})
    return core.Tuple([fields[label][0] for label in of.fields]), of


def _structures_for(of: Type) -> list[str]:
    if arguments := arguments_of(of, COLLECTION):
        return ["Relational", "Bag" if resolved(arguments[1]) is BAG else "List"]
    name = family_name(of)
    return (
        ["Range"] if name.endswith("_set") else [each for each in catalog.SUBJECT_OF if each.lower() == name]
    )


def _folder(node: tree.Node | None, scope: Scope) -> Folder | None:
    """What `file.a.b` or `Sys.file.a.b` names."""
    if isinstance(node, tree.Name):
        return meaning if isinstance(meaning := scope.variable(node.name), Folder) else None
    if not isinstance(node, tree.Select) or node.is_safe:
        return None
    if node.label == "file" and isinstance(node.subject, tree.Name):
        if scope.variable(node.subject.name) == Structure("Sys"):
            return Folder("")
    outer = _folder(node.subject, scope)
    return outer and Folder(os.path.join(outer.path, node.label))


class RecordChecker(NameChecker):
    def select(self, node: tree.Select, scope: Scope) -> Checked:
        if node.subject is None:
            parameter = core.Binding("record", self.fresh())
            body, result = self.field((core.Use(parameter), parameter.type), node)
            return core.Lambda([core.Clause([core.Bind(parameter)], body)], node.span), ARROW(
                parameter.type, result
            )
        if folder := _folder(node, scope):
            return self.use(folder, node.span, scope)
        if member := self._structure_member(node, scope):
            return self.member(member, node.span)
        subject = self.expression(node.subject, scope)
        return self._navigate(subject, node) if node.is_safe else self.field(subject, node)

    def _structure_member(self, node: tree.Select, scope: Scope) -> catalog.Builtin | None:
        meaning = scope.variable(node.subject.name) if isinstance(node.subject, tree.Name) else None
        if not isinstance(meaning, Structure):
            return None
        if node.label not in catalog.members_of(meaning.name):
            raise CompileError(f"no field '{node.label}' in structure {meaning.name}", node.label_span)
        return catalog.members_of(meaning.name)[node.label]

    def field(self, subject: Checked, node: tree.Select) -> Checked:
        def selected() -> Checked:
            of = field_type(subject[1], node.label, node.label_span, (node.subject or node).span)
            return core.Field(subject[0], node.label, subject[1]), of

        return self.once_known(subject[1], selected, flex_record(node.label, node.label_span))

    def _navigate(self, subject: Checked, node: tree.Select, depth: int = 0) -> Checked:
        """`e?.f` maps `#f` over an option or a collection, and over those inside it."""

        def mapped() -> Checked:
            of, name = resolved(subject[1]), family_name(subject[1])
            if name not in ("option", "collection", "vector"):
                if depth:
                    return self.field(subject, node)
                raise CompileError(f"'?.' needs an option or a collection, not {type_text(of)}", node.span)
            assert isinstance(of, Applied)
            item = core.Binding("item", of.arguments[0])
            body, result = self._navigate((core.Use(item), item.type), node, depth + 1)
            function = core.Lambda([core.Clause([core.Bind(item)], body)], node.span)
            mapping, _ = self.member(
                catalog.builtin("Option.map" if name == "option" else "List.map"), node.span
            )
            call = core.Call(core.Call(mapping, function, node.span), subject[0], node.span)
            return call, of.family(result, *of.arguments[1:])

        return self.once_known(subject[1], mapped, flex_record(node.label, node.label_span))

    def call_after_dot(
        self, node: tree.Select, argument_node: tree.Node, span: Span, scope: Scope
    ) -> Checked:
        """`subject.label argument` calls a field, or else a function that takes the subject first."""
        assert node.subject is not None
        if node.is_safe or self._structure_member(node, scope):
            return self.apply(self.select(node, scope), self.expression(argument_node, scope), span)
        subject, argument = self.expression(node.subject, scope), self.expression(argument_node, scope)

        def called() -> Checked:
            if node.label not in fields_of(subject[1]):
                for meaning in self._methods(node.label, subject[1], scope):
                    if result := self._call_method(meaning, subject, argument, span, scope):
                        return result
            return self.apply(self.field(subject, node), argument, span)

        return self.once_known(subject[1], called, flex_record(node.label, node.label_span), argument[1])

    def _methods(self, name: str, of: Type, scope: Scope) -> Iterator[Any]:
        if isinstance(own := scope.own(name), core.Binding) and own.is_method:
            yield own
        for structure in _structures_for(of):
            if name in catalog.members_of(structure):
                yield catalog.members_of(structure)[name]
            if structure == "Range":
                from mapfold.languages.morel.library.ranges import METHODS

                yield from (method for method in METHODS if method.name == f"Range.{name}")

    def _call_method(
        self, meaning: Any, subject: Checked, argument: Checked, span: Span, scope: Scope
    ) -> Checked | None:
        signature = self.signature(meaning) if isinstance(meaning, catalog.Builtin) else meaning.type
        if not (arrow := arguments_of(self.instance(signature), ARROW)):
            return None
        domain, result = arrow
        if could_unify(domain, subject[1]):
            partial = self.apply(self.use(meaning, span, scope), subject, span)
            if arguments_of(result, ARROW):
                return self.apply(partial, argument, span)
            self.unify(argument[1], UNIT, span)
            return partial
        first, *others = fields_of(domain).values() or (UNIT,)
        if not others or not could_unify(first, subject[1]):
            return None
        parts = [core.Binding("part", self.fresh()) for _ in others]
        given = tuple_of(*[part.type for part in parts]) if parts[1:] else parts[0].type
        self.unify(given, argument[1], span)
        patterns: dict[str, core.Pattern] = {str(at): core.Bind(part) for at, part in enumerate(parts, 1)}
        spread = [subject, *[(core.Use(part), part.type) for part in parts]]
        whole = record({str(at): each for at, each in enumerate(spread, 1)})
        call, result = self.apply(self.use(meaning, span, scope), whole, span)
        pattern = core.Fields(patterns, given) if parts[1:] else patterns["1"]
        return core.Let([core.Value(pattern, argument[0], span)], call), result

    def modified(self, node: tree.Modified, scope: Scope) -> Checked:
        result = self.expression(node.base, scope)
        for modifier in node.modifiers:
            result = self._modify(result, modifier, node.base.span, scope)
        return result

    def _modify(self, base: Checked, modifier: tree.Modifier, span: Span, scope: Scope) -> Checked:
        def modified() -> Checked:
            declaration, old = self._opened(base, span)
            inner = scope.including(old)
            fields: Fields = {label: (core.Use(binding), binding.type) for label, binding in old.items()}
            if "all" not in modifier.verbs:
                self._change(fields, modifier, inner)
                changed, of = record(fields)
                return core.Let([declaration], changed), base[1] if modifier.verbs == {"replace"} else of
            donor, place = self.expression(modifier.fields[0].value, inner), modifier.fields[0].span

            def with_all() -> Checked:
                opening, given = self._opened(donor, place)
                for label, binding in given.items():
                    self._assign(fields, label, (core.Use(binding), binding.type), modifier.verbs, place)
                changed, of = record(fields)
                return core.Let([declaration, opening], changed), of

            return self.once_known(donor[1], with_all, flex_record("...", place))

        first = modifier.fields[0]
        # The assignments are not checked yet, and may constrain any variable in scope.
        around = list(_types_in(scope)) if is_open(base[1]) else []
        return self.once_known(base[1], modified, flex_record(first.label or first.span.text, span), *around)

    def _opened(self, subject: Checked, span: Span) -> tuple[core.Value, dict[str, core.Binding]]:
        of = resolved(subject[1])
        if not isinstance(of, Record):
            raise CompileError(f"only a record can be modified, not a value of type {type_text(of)}", span)
        bindings = {label: core.Binding(label, field) for label, field in of.fields.items()}
        pattern = core.Fields({label: core.Bind(binding) for label, binding in bindings.items()}, of)
        return core.Value(pattern, subject[0], span), bindings

    def _change(self, fields: Fields, modifier: tree.Modifier, scope: Scope) -> None:
        verbs, given = modifier.verbs, labelled(modifier.fields)
        if "remove" not in verbs and "rename" not in verbs:
            for (label, value), field in zip(given.items(), modifier.fields, strict=True):
                self._assign(fields, label, self.expression(value, scope), verbs, field.span)
            return
        moved: Fields = {}
        for label, old in given.items():
            name = old.span.text if not isinstance(old, tree.Name) else old.name
            if name in fields:
                moved[label] = fields.pop(name)
            elif "skip" not in verbs:
                raise CompileError(f"field '{name}' does not exist", old.span)
        for label, renamed in moved.items() if "rename" in verbs else ():
            self._assign(fields, label, renamed, frozenset({"extend"}), given[label].span)

    def _assign(self, fields: Fields, label: str, value: Checked, verbs: frozenset[str], span: Span) -> None:
        exists = label in fields
        if ("replace" if exists else "extend") in verbs:
            if exists and "lenient" not in verbs:
                self.unify(fields[label][1], value[1], span)
            fields[label] = value
        elif "skip" not in verbs:
            raise CompileError(f"field '{label}' {'already exists' if exists else 'does not exist'}", span)


def _types_in(scope: Scope) -> Iterator[Type]:
    """The open variables of the local names."""
    while scope.outer is not None:
        for meaning in scope.names.values():
            if isinstance(meaning, core.Binding):
                yield from (each for each in variables_in(meaning.type) if each.level != GENERIC)
        scope = scope.outer
