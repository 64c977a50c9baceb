"""Copying core expressions, to put a function's body in the place of a call."""

from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.types import fields_of


class Rewriter:
    """Replaces some variables with expressions. With `renames`, each that the copy introduces is new.

    `unsolved` gets the copies of queries whose unbounded variables have no sources yet.
    """

    def __init__(self, values: dict[core.Binding, core.Expression], unsolved: list[core.Later]) -> None:
        self.values, self.unsolved = values, unsolved
        self._renamed: dict[core.Binding, core.Binding] = {}

    def copy(self, root: Any) -> Any:
        self._rename_within(root)
        result = self._copied(root)
        for old, new in list(self._renamed.items()):
            new.definition = old.definition and self._copied(old.definition)
        return result

    def _rename_within(self, root: object) -> None:
        for binding in core.introduced(root):
            self._renamed.setdefault(binding, core.Binding(binding.name, binding.type))

    def _copied(self, node: Any) -> Any:
        match node:
            case core.Use(binding) if binding in self.values:
                return self.values[binding]
            case core.Binding():
                return self._renamed.get(node, node)
            case core.Later(expression) if node.unsolved is None:
                return self._copied(expression)
            case core.Later(expression):
                self._rename_within(node.unsolved)
                later = core.Later()
                later.expression = later.unsolved = self._copied(node.unsolved)
                if expression is node.unsolved:
                    self.unsolved.append(later)
                else:
                    later.expression = self._copied(expression)
                return later
            case core.Field(subject, label, of):
                return field_of(self._copied(subject), label, of)
            case core.Constant() | core.Member():
                return node
        if isinstance(node, dict):
            return {label: self._copied(part) for label, part in node.items()}
        if type(node) in (list, tuple):
            return type(node)([self._copied(part) for part in node])
        return (
            type(node)(*[self._copied(part) for part in node])
            if type(node).__module__ == core.__name__
            else node
        )


def field_of(subject: core.Expression, label: str, of: Any) -> core.Expression:
    if isinstance(subject, core.Tuple):
        return subject.items[list(fields_of(of)).index(label)]
    return core.Field(subject, label, of)


def destructured(
    pattern: core.Pattern, value: core.Expression, values: dict[core.Binding, core.Expression]
) -> bool:
    """Adds what each variable stands for. False if the pattern can fail."""
    match pattern:
        case core.Bind(binding, inner):
            if binding is not None:
                values[binding] = value
            return inner is None or destructured(inner, value, values)
        case core.Fields(fields, of):
            return all(
                destructured(part, field_of(value, label, of), values) for label, part in fields.items()
            )
    return False
