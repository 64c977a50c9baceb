"""Typed expressions. A front end has applied its typing rules, so every conversion is explicit.

Expressions never change, and equal ones are computed once for a row, when first needed.
`operators` builds arithmetic, comparisons and casts.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mapfold.languages.relational.datatypes import BOOLEAN, DataType, array

if TYPE_CHECKING:
    from mapfold.languages.relational.relations import Relation


class Expression:
    type: DataType


@dataclass(frozen=True, eq=False)
class Column(Expression):
    """A relation's column, or the variable of a loop over an array. The name is only for people:
    columns are told apart by identity."""

    name: str
    type: DataType


@dataclass(frozen=True)
class Literal(Expression):
    """`value` is held as `datatypes` describes."""

    value: Any = field(compare=False)
    type: DataType
    _spelling: str = field(init=False, repr=False)  # tells 0.0 from -0.0, and lets lists be hashed

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spelling", repr(self.value))


@dataclass(frozen=True)
class Call(Expression):
    """`function(*arguments)`. If it is `strict`, a NULL argument gives NULL without a call.

    The function is a builtin, a user's, or one of mapfold's that is decorated with `plan.chains.row_logic`,
    as are its helpers. A `Literal` argument is a constant to the compiler, so pass options that way.
    One that is not `pure` is called exactly where it stands, and never while planning.
    """

    function: Callable[..., Any]
    arguments: tuple[Expression, ...]
    type: DataType
    strict: bool = True
    pure: bool = True
    _token: object = field(default=None, repr=False)  # tells one impure call from another

    def __post_init__(self) -> None:
        if not self.pure and self._token is None:
            object.__setattr__(self, "_token", object())


def call(
    function: Callable[..., Any],
    type: DataType,
    *arguments: Expression,
    strict: bool = True,
    pure: bool = True,
) -> Call:
    return Call(function, arguments, type, strict, pure)


@dataclass(frozen=True)
class Compare(Expression):
    """`operator` is =, <>, <, <=, >, >=, or <=> for which NULL equals NULL. The sides are held alike."""

    operator: str
    left: Expression
    right: Expression
    type = BOOLEAN


@dataclass(frozen=True)
class And(Expression):
    """Three-valued, as are `Or`, `Not` and `In`."""

    terms: tuple[Expression, ...]
    type = BOOLEAN


@dataclass(frozen=True)
class Or(Expression):
    terms: tuple[Expression, ...]
    type = BOOLEAN


@dataclass(frozen=True)
class Not(Expression):
    term: Expression
    type = BOOLEAN


@dataclass(frozen=True)
class IsNull(Expression):
    term: Expression
    type = BOOLEAN


@dataclass(frozen=True)
class In(Expression):
    """The options are held as `term` is."""

    term: Expression
    options: tuple[Expression, ...]
    type = BOOLEAN


@dataclass(frozen=True)
class Case(Expression):
    """The result of the first branch whose condition is true. Only that result is computed."""

    branches: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression
    type: DataType


@dataclass(frozen=True)
class Coalesce(Expression):
    terms: tuple[Expression, ...]
    type: DataType


@dataclass(frozen=True)
class Make(Expression):
    """A struct or an array of the items, or a map of alternating keys and values, as `type` says."""

    items: tuple[Expression, ...]
    type: DataType


@dataclass(frozen=True)
class Field(Expression):
    """A struct's field, by position. That of a NULL struct is NULL."""

    struct: Expression
    index: int
    type: DataType


@dataclass(frozen=True)
class Scalar(Expression):
    """The one column of a relation's only row: NULL if it has none, and an error if it has several.
    The relation cannot refer to outer columns."""

    relation: "Relation"
    type: DataType


@dataclass(frozen=True)
class SortKey:
    """`nulls_first` is where NULL ends up, whichever the direction. NaN is the largest number."""

    value: Expression
    descending: bool = False
    nulls_first: bool = True


@dataclass(frozen=True)
class Aggregator:
    """A fold of a front end's own: `finish(step(... step(start, *arguments) ...))`, in input order.

    `start` is immutable, and `step` gives a new state. Rows with a NULL argument are skipped if `strict`.
    """

    start: Any
    step: Callable[..., Any]
    finish: Callable[[Any], Any]
    strict: bool = True


@dataclass(frozen=True)
class Aggregation:
    """One aggregate over a group's rows, or over those `where` a condition is true. All skip NULLs.

    count      rows in which no argument is NULL, so all rows if it has none
    sum, avg   NULL of no values. The argument is an integer, a decimal or a DOUBLE. `type` says how
               the result wraps, overflows or is rounded; an average is a DOUBLE or a decimal.
    min, max
    first      the first value in input order
    collect    an array in input order, empty for no values; any other aggregate is a `Call` on this
    """

    function: str | Aggregator
    arguments: tuple[Expression, ...]
    type: DataType
    distinct: bool = False
    where: Expression | None = None


# Loops over an array, with `variable` as each item. They may nest and read outer columns.
# A NULL array gives NULL.


@dataclass(frozen=True)
class Each(Expression):
    """`[result for variable in items if where]`"""

    items: Expression
    variable: Column
    result: Expression
    where: Expression | None = None
    type: DataType = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", array(self.result.type))


@dataclass(frozen=True)
class Sorted(Expression):
    """The items, stably sorted. If `distinct`, only the first of those with equal keys."""

    items: Expression
    variable: Column
    keys: tuple[SortKey, ...]
    distinct: bool = False
    type: DataType = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", self.items.type)


@dataclass(frozen=True)
class Fold(Expression):
    """An aggregate over the items. Over a `Cogroup`'s bag, or `Each` of one, no bag is built."""

    items: Expression
    variable: Column
    aggregation: Aggregation
    type: DataType = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", self.aggregation.type)


TRUE, FALSE = Literal(True, BOOLEAN), Literal(False, BOOLEAN)
