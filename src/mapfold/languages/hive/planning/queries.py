"""Whole queries: WITH, set operations, VALUES, and the tables that names stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sqlglot import exp

from mapfold.languages.hive.constants import evaluated
from mapfold.languages.hive.conversions import cast, common_type, converted, unified
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.planning import ordering
from mapfold.languages.hive.planning.binding import Binder
from mapfold.languages.hive.planning.nodes import alias_of, blaming, refusal, require_only
from mapfold.languages.hive.planning.partitions import Partitioned, pruned, scan
from mapfold.languages.hive.planning.scopes import Entry, Outer, Scope, entries_for
from mapfold.languages.hive.planning.selects import FILE_NAME, Select
from mapfold.languages.hive.planning.sources import Source, no_table, with_names
from mapfold.languages.hive.syntax.grammar import parse
from mapfold.languages.hive.syntax.statements import Name, Query
from mapfold.languages.hive.tables import Table
from mapfold.languages.relational import sets
from mapfold.languages.relational.datatypes import VOID, DataType
from mapfold.languages.relational.expressions import Column, Expression, Literal, SortKey
from mapfold.languages.relational.relations import Relation, Union, Values, distinct, project, renamed

if TYPE_CHECKING:
    from mapfold.languages.hive.namespace import Namespace

# What else the one column of a dataset of bare values answers to.
_BARE_NAMES = ("value", "line", "text")


@dataclass(frozen=True)
class Planner:
    """Plans one statement. `headings` are how a header shows the columns that came from a star.

    `shared` has the items of a multi-insert's FROM that are computed only once, by their numbers.
    """

    namespace: "Namespace"
    database: str
    named: Mapping[str, Relation] = field(default_factory=dict)
    open_views: tuple[tuple[str, str], ...] = ()
    partitioned: dict[Relation, Partitioned] = field(default_factory=dict)
    headings: dict[Column, str] = field(default_factory=dict)
    shared: dict[int, Source] | None = None

    def query(self, node: exp.Expr, outer: Outer | None = None) -> Relation:
        with blaming(node):
            planner = self._with(node.args["with_"]) if node.args.get("with_") else self
            if isinstance(node, exp.Select):
                return Select(planner, node, outer).relation()
            if isinstance(node, exp.Values):
                return planner.values(node)
            if isinstance(node, exp.Subquery):
                require_only(node, "this", "with_", *ordering.CLAUSES)
                return ordering.arranged(planner, node, planner.query(node.this, outer))
            if isinstance(node, exp.SetOperation):
                require_only(node, "this", "expression", "distinct", "with_", *ordering.CLAUSES)
                return ordering.arranged(planner, node, planner._combined(node, outer))
            raise refusal(node)

    def values(self, node: exp.Expr, types: Sequence[DataType] = ()) -> Relation:
        """With `types`, as many as it has columns, each value goes straight to its column's."""
        require_only(node, "expressions", "alias", "joins", "laterals")
        binder, width = Binder(self, Scope(())), len(node.expressions[0].expressions)
        rows = []
        for row in node.expressions:
            with blaming(row):
                if len(row.expressions) != width or not width:
                    raise StatementError(
                        f"this row has {len(row.expressions)} values, and the first has {width}"
                    )
                values = list(map(binder.bind, row.expressions))
                rows.append(list(map(cast, values, types)) if len(types) == width else values)
        columns = [unified(values) for values in zip(*rows, strict=True)]
        fields = tuple(Column(f"col{number}", type) for number, (_, type) in enumerate(columns, 1))
        cells = [list(map(evaluated, row)) for row in zip(*(values for values, _ in columns), strict=True)]
        held = tuple(tuple(cell.value for cell in row if isinstance(cell, Literal)) for row in cells)
        if all(len(row) == width for row in held):
            return Values(fields, held)
        one = binder.applied_to(no_table())
        return Union(fields, tuple(project(one, (("", cell) for cell in row)) for row in cells))

    def table(self, database: str | None, name: str, with_paths: bool) -> Source:
        if database is None and name in self.named:
            relation: Relation = renamed(self.named[name])
            return Source(relation, entries_for(name, relation.columns))
        if database is None and name in self.namespace.datasets and not self.open_views:
            relation = renamed(self.namespace.scan_of(name))
            (first, *others) = entries = entries_for(name, relation.columns)
            aliases = () if others or first.name != _BARE_NAMES[0] else _BARE_NAMES[1:]
            return Source(
                relation, (*entries, *(first._replace(name=each, is_hidden=True) for each in aliases))
            )
        table = self.namespace.table(Name(database or self.database, name, None))
        if table.kind == "view":
            relation = self._view(table)
        else:
            table = table.defaulting_to(self.namespace.settings.text_options)
            relation = scan(
                self.namespace.warehouse_of(table), table, FILE_NAME if with_paths else None, self.partitioned
            )
        listed = (
            Entry(name, each.name, each, each.name == FILE_NAME, database=table.database)
            for each in relation.columns
        )
        return Source(relation, tuple(listed))

    def pruned(self, relation: Relation, conditions: Sequence[Expression]) -> Relation:
        return pruned(relation, conditions, self.partitioned) if self.partitioned else relation

    def sort_key(self, item: exp.Expr, value: Expression) -> SortKey:
        if value.type.kind == "map":
            raise StatementError("maps have no order")
        descends, nulls_first = bool(item.args.get("desc")), item.args.get("nulls_first")
        if nulls_first is None:
            nulls_first = descends == self.namespace.settings.is_on("hive.default.nulls.last")
        return SortKey(value, descends, nulls_first)

    def _with(self, clause: exp.Expr) -> "Planner":
        require_only(clause, "expressions")
        planner = self
        for definition in clause.expressions:
            require_only(definition, "this", "alias")
            (name, names), relation = alias_of(definition), planner.query(definition.this)
            with blaming(definition):
                relation = project(
                    relation, with_names([(each.name, each) for each in relation.columns], names, name)
                )
            planner = replace(planner, named={**planner.named, name: relation})
        return planner

    def _combined(self, node: exp.Expr, outer: Outer | None) -> Relation:
        parts = [node.this, node.expression]
        while isinstance(node, exp.Union) and _is_union_all(parts[0]):
            parts[:1] = parts[0].this, parts[0].expression
        sides = [self.query(part, outer) for part in parts]
        types = [VOID] * len(sides[0].columns)
        for part, side in zip(parts, sides, strict=True):
            with blaming(part):
                if len(side.columns) != len(types):
                    raise StatementError(
                        f"this side of {node.key.upper()} has {len(side.columns)} columns, not {len(types)}"
                    )
                types = [
                    common_type(type, column.type) for type, column in zip(types, side.columns, strict=True)
                ]
        names = [column.name for column in sides[0].columns]
        sides = [
            project(side, zip(names, map(converted, side.columns, types), strict=True)) for side in sides
        ]
        keeps_duplicates = not node.args.get("distinct")
        if isinstance(node, exp.Union):
            union = Union(tuple(map(Column, names, types)), tuple(sides))
            return union if keeps_duplicates else distinct(union)
        combine = sets.intersect if isinstance(node, exp.Intersect) else sets.difference
        return combine(sides[0], sides[1], keeps_duplicates)

    def _view(self, view: Table) -> Relation:
        if (identity := (view.database, view.name)) in self.open_views:
            raise StatementError(f"the view {view.name} is defined in terms of itself")
        planner = replace(
            self,
            database=view.query_database or view.database,
            named={},
            open_views=(*self.open_views, identity),
        )
        try:
            statement = parse(view.query or "")
            assert isinstance(statement, Query)
            relation = planner.query(statement.tree)
        except StatementError as error:
            raise StatementError(f"in the view {view.name}: {error}") from None
        # A star keeps to the columns that there were when the view was made.
        chosen, found = [], list(relation.columns)
        for name in view.query_columns:
            if not (column := next((each for each in found if each.name == name), None)):
                raise StatementError(f"the view {view.name} reads the column {name}, which no longer exists")
            found.remove(column)
            chosen.append(column)
        return project(relation, zip((each.name for each in view.columns), chosen, strict=True))


def _is_union_all(node: exp.Expr) -> bool:
    return isinstance(node, exp.Union) and {name for name, part in node.args.items() if part} == {
        "this",
        "expression",
    }
