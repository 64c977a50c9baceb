"""What a script has defined so far, and which field a name means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.pig.parsing import Node, at, unquoted
from mapfold.languages.pig.schemas import Type
from mapfold.languages.pig.terms import Table, Term
from mapfold.languages.scripts import suggestion

_BUILT_IN_PACKAGE = "org.apache.pig.builtin."
PIGGYBANK = "org.apache.pig.piggybank."


class Function(NamedTuple):
    """A function, loader or storer as a script names it, with its constructor's strings."""

    name: str
    options: tuple[str, ...] = ()


class Command(NamedTuple):
    """A program for STREAM, the delimiters of its input and output, and the files that it needs."""

    line: str
    delimiters: tuple[str, str] = ("\t", "\t")
    files: Mapping[str, str] = {}


class Hiding(NamedTuple):
    """A macro's own aliases get longer names, so they hide none of its caller's. It `shares` the rest."""

    template: str
    shares: frozenset[str]
    hidden: dict[str, str]


@dataclass
class Names:
    tables: dict[str, Table] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    commands: dict[str, Command] = field(default_factory=dict)
    udfs: dict[str, Callable[[list[Term]], Term]] = field(default_factory=dict)
    # The aliases inside each relation's FOREACH block, for DESCRIBE.
    nested: dict[str, Mapping[str, Term]] = field(default_factory=dict)
    hiding: Hiding | None = None
    last: str | None = None

    def new_name(self, alias: str) -> str:
        if self.hiding is None or alias in self.hiding.shares:
            return str(alias)
        return self.hiding.hidden.setdefault(alias, self.hiding.template.format(alias))

    def define(self, alias: str, table: Table) -> None:
        alias = self.new_name(alias)
        self.tables[alias], self.last = table._replace(name=alias), alias

    def full_name(self, name: str) -> str:
        hidden = {} if self.hiding is None else self.hiding.hidden
        return "::".join(hidden.get(part, part) for part in name.split("::"))

    def has_table(self, alias: str) -> bool:
        return self.full_name(alias) in self.tables

    def table(self, alias: str) -> Table:
        if alias == "@" and self.last is not None:
            return self.tables[self.last]
        if not self.has_table(alias):
            raise UsageError(f"undefined alias: {alias}{suggestion(alias, self.tables)}")
        return self.tables[self.full_name(alias)]

    def function(self, name: str, options: tuple[str, ...] = ()) -> Function:
        if name in self.functions and not options:
            return self.functions[name]
        return Function(name.removeprefix(_BUILT_IN_PACKAGE), options)

    def constructed(self, node: Node) -> Function:
        """What follows USING, or DEFINE's name."""
        name, *options = node.children
        return self.function(".".join(name.children), tuple(map(unquoted, options)))

    def find(self, name: str, row: Type) -> int | None:
        """A field's position. `x` also means `A::x`, if no other field ends that way."""
        if name.startswith("$"):
            return int(name[1:])
        name = "group" if name.lower() == "group" else name.removeprefix("null::")
        for spelling in (self.full_name(name), name):
            names = list(enumerate(each.name for each in row.fields))
            found = [index for index, each in names if each == spelling]
            found = found or [index for index, each in names if each.endswith(f"::{spelling}")]
            if len(found) > 1:
                raise UsageError(f"{name} is ambiguous: {' or '.join(row.fields[i].name for i in found)}")
            if found:
                return found[0]
        return None

    def position(self, column: Node, row: Type) -> int:
        name = column if isinstance(column, str) else column.children[0]
        with at(column):
            index = self.find(name, row)
            if index is not None:
                return index
            if row.is_open:
                raise UsageError(
                    f"no field is named {name}, as the schema is unknown: use $0, or declare it with AS"
                )
            hint = suggestion(name, (each.name.rpartition("::")[2] for each in row.fields))
            raise UsageError(f"no field is named {name} in {row}{hint}")
