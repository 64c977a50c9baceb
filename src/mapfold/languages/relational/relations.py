"""Logical operators. Each has `columns`, and its expressions read its inputs' `Column` objects.

Build them naively: filters are pushed down, unused columns dropped, and joins ordered. A relation may be
used many times, but no `Column` may be on both sides of a join, so pass one side through `renamed`.
`Filter`, `Project`, `Explode`, `Limit`, `Pipe` and `Union` keep their input's order.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mapfold.languages.relational.expressions import TRUE, Aggregation, Column, Expression, SortKey
from mapfold.plan.operations.caching import Cache
from mapfold.storage.formats.lines import Lines
from mapfold.storage.formats.streams import Decoding

if TYPE_CHECKING:
    from mapfold.api.dataset import Dataset

Columns = tuple[Column, ...]


class Relation:
    @property
    def columns(self) -> Columns:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Leaf(Relation):
    fields: Columns

    @property
    def columns(self) -> Columns:
        return self.fields


@dataclass(frozen=True, eq=False)
class TextScan(Leaf):
    """Lines of files, folders or globs, cut at `delimiter` into STRING or BINARY fields. Project casts
    on top: a field is found and converted only if a row needs it.

    A missing field, or one that equals `null_text`, is NULL, and surplus ones are ignored. With no delimiter
    the only field is the line. `path`, if given, is one more column: the file's path.
    The first `header_lines` of each file are skipped. A `syntax` may make one text of several lines.
    """

    paths: tuple[str, ...]
    delimiter: str | None = None
    null_text: str | None = None
    header_lines: int = 0
    path: Column | None = None
    decoding: Decoding | None = None
    syntax: Lines | None = None

    @property
    def columns(self) -> Columns:
        return self.fields if self.path is None else (*self.fields, self.path)


@dataclass(frozen=True, eq=False)
class ParquetScan(Leaf):
    """The files' columns that have the fields' names. `path` is as for `TextScan`."""

    paths: tuple[str, ...]
    path: Column | None = None

    @property
    def columns(self) -> Columns:
        return self.fields if self.path is None else (*self.fields, self.path)


@dataclass(frozen=True, eq=False)
class DatasetScan(Leaf):
    """Ordinary Python values: dicts by the fields' names, tuples by position, or else one bare value.
    `python_values.scan_dataset` infers the fields."""

    dataset: "Dataset[Any]"


@dataclass(frozen=True, eq=False)
class Values(Leaf):
    """Rows of run-time values. `Values((), ((),))` is the one row of a query with no table."""

    rows: tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, eq=False)
class Unary(Relation):
    input: Relation

    @property
    def columns(self) -> Columns:
        return self.input.columns


@dataclass(frozen=True, eq=False)
class Filter(Unary):
    condition: Expression


@dataclass(frozen=True, eq=False)
class Project(Unary):
    """Only these columns. `(column, column)` passes one of the input's on."""

    outputs: tuple[tuple[Column, Expression], ...]

    @property
    def columns(self) -> Columns:
        return tuple(column for column, _ in self.outputs)


@dataclass(frozen=True, eq=False)
class Explode(Unary):
    """A row for each item of an array, with the input's columns, `item`, and its `position` from 0 if asked.

    The two flags say whether a NULL array, and an empty one, give one row of NULLs or none.
    """

    items: Expression
    item: Column
    position: Column | None = None
    keeps_null: bool = False
    keeps_empty: bool = False

    @property
    def columns(self) -> Columns:
        return (*self.input.columns, self.item, *([self.position] if self.position else []))


@dataclass(frozen=True, eq=False)
class Aggregate(Unary):
    """The keys, then the aggregates. NULL keys are equal. With no keys there is always one row.

    `sets` are grouping sets, as positions in `keys`. They add the column `set_number`, a position in `sets`.
    """

    keys: tuple[tuple[Column, Expression], ...]
    aggregates: tuple[tuple[Column, Aggregation], ...]
    sets: tuple[tuple[int, ...], ...] | None = None
    set_number: Column | None = None

    @property
    def columns(self) -> Columns:
        named = [column for column, _ in (*self.keys, *self.aggregates)]
        return (*named, *([self.set_number] if self.set_number else []))


@dataclass(frozen=True, eq=False)
class Grouped:
    """One input of a `Cogroup`. `bag` holds each row's `item`, usually a `Make` of its columns."""

    input: Relation
    key: Expression
    item: Expression
    bag: Column


@dataclass(frozen=True, eq=False)
class Cogroup(Relation):
    """`key`, then each input's bag. Keys that are or hold NULL make a group of their own for each input.
    An empty input has no groups, even if the key is a constant."""

    key: Column
    inputs: tuple[Grouped, ...]

    @property
    def columns(self) -> Columns:
        return (self.key, *(each.bag for each in self.inputs))


@dataclass(frozen=True, eq=False)
class Join(Relation):
    """Any condition will do: equalities between the sides become keys, also those of a `Filter` above.

    inner, left, right, full   the left's columns, then the right's; a cross join is inner on TRUE
    semi, anti                 the left's rows that have a match, or none
    mark                       the left's rows, and whether each has a match as the column `mark`
    """

    kind: str
    left: Relation
    right: Relation
    condition: Expression = TRUE
    mark: Column | None = None

    @property
    def columns(self) -> Columns:
        if self.kind in ("semi", "anti", "mark"):
            return (*self.left.columns, *([self.mark] if self.mark else []))
        return (*self.left.columns, *self.right.columns)


@dataclass(frozen=True)
class Frame:
    """Offsets from the current row: negative for PRECEDING, 0 for CURRENT ROW, None for UNBOUNDED.
    Unless they count `rows`, they are a RANGE, in the run-time units of the only sort key."""

    rows: bool = False
    start: int | float | None = None
    end: int | float | None = 0


@dataclass(frozen=True)
class Windowed:
    """An `Aggregation` over the frame, or one of these, with its `arguments`:

    row_number, rank, dense_rank, percent_rank, cume_dist, ntile(n)
    lag(value, offset, default), lead(value, offset, default)
    first_value(value), last_value(value), which may `skip_nulls`
    """

    function: str | Aggregation
    arguments: tuple[Expression, ...] = ()
    frame: Frame = Frame()
    skip_nulls: bool = False


@dataclass(frozen=True, eq=False)
class Window(Unary):
    """The input's columns and then `outputs`. With an `order`, rows come by partition and then in it."""

    partition: tuple[Expression, ...]
    order: tuple[SortKey, ...]
    outputs: tuple[tuple[Column, Windowed], ...]

    @property
    def columns(self) -> Columns:
        return (*self.input.columns, *(column for column, _ in self.outputs))


@dataclass(frozen=True, eq=False)
class Sort(Unary):
    """Stable. Rows that agree on the first `together` keys go through one process of a following `Pipe`."""

    keys: tuple[SortKey, ...]
    together: int = 0


@dataclass(frozen=True, eq=False)
class Limit(Unary):
    count: int
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Pipe(Unary):
    """Writes each row's `line` to a shell command. The lines that it prints are the column `output`.

    It runs in a folder of its own, where it sees what `folder` holds, and `files` as (name, path).
    """

    line: Expression
    command: str
    output: Column
    folder: str | None = None
    files: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> Columns:
        return (self.output,)


@dataclass(frozen=True, eq=False)
class Cached(Unary):
    """Computed by the first job that needs it, and kept for as long as this object lives."""

    cache: Cache = field(default_factory=Cache)


@dataclass(frozen=True, eq=False)
class Union(Leaf):
    """All rows of each input in turn. Columns go by position, and have the fields' types."""

    inputs: tuple[Relation, ...]


def project(relation: Relation, outputs: Iterable[tuple[str, Expression]]) -> Project:
    """Expressions as new columns with these names."""
    return Project(relation, tuple((Column(name, value.type), value) for name, value in outputs))


def renamed(relation: Relation) -> Project:
    return project(relation, ((column.name, column) for column in relation.columns))


def distinct(relation: Relation) -> Relation:
    """It has the same `Column` objects."""
    return Aggregate(relation, tuple((column, column) for column in relation.columns), ())


@dataclass(frozen=True, eq=False)
class Shared(Leaf):
    """Planning puts this in place of a relation that is computed once and stored. No rule looks inside."""

    relation: Relation
