"""The columns that an expression may name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.relational.expressions import Column, Expression
from mapfold.languages.relational.trees import columns_in
from mapfold.languages.scripts import suggestion


class Entry(NamedTuple):
    """`value` is None for a column that grouping has taken away.

    One that `is_hidden` is left out of `*`. One that `needs_table` was merged with another by USING.
    """

    table: str
    name: str
    value: Expression | None
    is_hidden: bool = False
    needs_table: bool = False
    database: str = ""

    def usable(self) -> Expression:
        if self.value is None:
            raise StatementError(f"{self.name} must be in GROUP BY, or inside an aggregate function")
        return self.value


@dataclass
class Outer:
    """The query around a subquery, and which of its columns the subquery turned out to read."""

    scope: "Scope"
    used: set[Column] = field(default_factory=set)


class Scope(NamedTuple):
    entries: tuple[Entry, ...]
    outer: Outer | None = None

    def find(self, parts: Sequence[str]) -> tuple[Expression, Sequence[str]] | None:
        """The column that a dotted name begins with, and the rest, which name fields of structs."""
        for length in range(min(len(parts), 3), 0, -1):
            found = [entry for entry in self.entries if _answers_to(entry, parts[:length])]
            if len({entry.value for entry in found}) > 1:
                tables = sorted({entry.table for entry in found if entry.table})
                advice = f": write {' or '.join(f'{t}.{found[0].name}' for t in tables)}" * (len(tables) > 1)
                raise StatementError(f"the column {found[0].name} is ambiguous{advice}")
            if found:
                return found[0].usable(), parts[length:]
        if self.outer and (outside := self.outer.scope.find(parts)):
            self.outer.used.update(columns_in(outside[0]))
            return outside
        return None

    def missing(self, parts: Sequence[str]) -> StatementError:
        known = [f"{entry.table}.{entry.name}" if len(parts) > 1 else entry.name for entry in self.entries]
        name = ".".join(parts)
        listing = f"; the columns are {', '.join(known[:20])}{', ...' * (len(known) > 20)}" * bool(known)
        return StatementError(f"there is no column {name}{suggestion(name, known) or listing}")

    def star(self, table: str) -> list[Entry]:
        if table:
            chosen = [entry for entry in self.entries if entry.table == table and not entry.is_hidden]
        else:
            chosen = [entry for entry in self.entries if not (entry.is_hidden or entry.needs_table)]
        if not chosen:
            raise StatementError(f"there is no table {table} in FROM" if table else "* needs a FROM clause")
        return chosen

    def plus(self, entries: Iterable[Entry]) -> "Scope":
        return self._replace(entries=(*self.entries, *entries))


def entries_for(table: str, columns: Iterable[Column]) -> tuple[Entry, ...]:
    return tuple(Entry(table, column.name.lower(), column) for column in columns)


def _answers_to(entry: Entry, parts: Sequence[str]) -> bool:
    if len(parts) == 1:
        return entry.name == parts[0] and not entry.needs_table
    return (entry.database, entry.table, entry.name)[-len(parts) :] == tuple(parts)
