"""What names mean at a place in a program."""

from __future__ import annotations

from typing import Any, NamedTuple

from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.prelude import CONSTRUCTORS, TYPES
from mapfold.languages.morel.types import Type, Variable


class Structure(NamedTuple):
    name: str


class Folder(NamedTuple):
    """`file`, whose fields are looked up on disk."""

    path: str


class TypeFunction(NamedTuple):
    parameters: tuple[Variable, ...]
    body: Type


class Scope:
    """A variable is a `Binding`, an `Overloaded`, a `Constructor`, a `Builtin`, a `Structure` or a `Folder`.

    Type names, and what a query offers to its expressions, are kept under `(kind, name)`.
    """

    def __init__(self, names: dict[Any, Any] | None = None, outer: Scope | None = None) -> None:
        self.names, self.outer = names or {}, outer

    def including(self, names: dict[Any, Any]) -> Scope:
        return Scope(dict(names), self)

    def own(self, name: object) -> Any:
        """What the program itself has made of this name, or None."""
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return None

    def variable(self, name: str) -> Any:
        meaning = self.own(name)
        return _in_library(name) if meaning is None else meaning

    def type(self, name: str) -> TypeFunction | None:
        own: TypeFunction | None = self.own(("type", name))
        return own or (TypeFunction(*TYPES[name]) if name in TYPES else None)


def _in_library(name: str) -> Any:
    bare = name.removeprefix("op ")
    if name in catalog.TOP_LEVEL:
        structure, member = catalog.TOP_LEVEL[name]
        return catalog.members_of(structure)[member]
    if name == "file":
        return Folder("")
    if bare in CONSTRUCTORS:
        return CONSTRUCTORS[bare]
    if bare != name:
        return catalog.members_of("op").get(bare)
    return Structure(name) if name in catalog.SUBJECT_OF and name != "op" else None
