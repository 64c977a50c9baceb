"""The core language: what checking leaves of a program. Names are resolved, and sugar is gone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mapfold.languages.morel.source import Span
from mapfold.languages.morel.types import Constructor, Type, Variable, label_order, tuple_of

if TYPE_CHECKING:
    from mapfold.languages.morel.library.catalog import Builtin

# How a Python function takes a curried function's arguments: for each, how many fields are spread
# over parameters, or 0 if it is passed whole.
Shape = tuple[int, ...]


class Binding:
    """A variable. One that a finished statement made `is_global`, and has a `value`.

    A function whose `definition` is known has a `shape`, and its value is the Python function of that shape.
    If it uses overloaded names at types not yet known, it `needs` their instances as first arguments.
    """

    def __init__(self, name: str, type: Type) -> None:
        self.name, self.type = name, type
        self.is_global = False
        self.is_method = False  # its first parameter is named `self`
        self.value: Any = None
        self.definition: Lambda | None = None
        self.shape: Shape = ()
        self.needs: list[tuple[Overloaded, Type]] = []


class Overloaded(NamedTuple):
    name: str
    instances: tuple[Binding, ...]


class Constant(NamedTuple):
    value: Any


class Use(NamedTuple):
    binding: Binding


class Member(NamedTuple):
    """A value of the library's, at the type of this use."""

    builtin: Builtin
    type: Type
    declared: Type
    span: Span


class Construct(NamedTuple):
    """As a pattern too. For a constructor that takes a payload, None gives the function."""

    constructor: Constructor
    payload: Any


class Tuple(NamedTuple):
    items: list[Expression]


class Items(NamedTuple):
    items: list[Expression]


class Field(NamedTuple):
    subject: Expression
    label: str
    type: Type  # the subject's


class Call(NamedTuple):
    function: Expression
    argument: Expression
    span: Span


class If(NamedTuple):
    condition: Expression
    then: Expression
    otherwise: Expression


class Clause(NamedTuple):
    patterns: list[Pattern]
    body: Expression


class Lambda(NamedTuple):
    """Curried, if its clauses have several patterns."""

    clauses: list[Clause]
    span: Span


class Case(NamedTuple):
    subject: Expression
    clauses: list[Clause]
    span: Span


class Value(NamedTuple):
    pattern: Pattern
    value: Expression
    span: Span


class Functions(NamedTuple):
    """Bindings whose definitions may use each other."""

    bindings: list[Binding]
    definitions: list[Lambda]


Declaration = Value | Functions


class Let(NamedTuple):
    declarations: list[Declaration]
    body: Expression


class Later:
    """An expression that waits for a type to become known.

    For a query with unbounded variables, `unsolved` is what it was before they were given sources.
    """

    __match_args__ = ("expression",)
    unsolved: Query | None = None

    def __init__(self) -> None:
        self.expression: Expression = UNIT


class Bind(NamedTuple):
    """Matches what `inner` matches, or anything. With neither part, it is the wildcard."""

    binding: Binding | None = None
    inner: Pattern | None = None


class Fields(NamedTuple):
    fields: dict[str, Pattern]
    type: Type


class Cons(NamedTuple):
    head: Pattern
    tail: Pattern


class Nil(NamedTuple):
    pass


Pattern = Bind | Constant | Fields | Construct | Cons | Nil


class Row(NamedTuple):
    """The variables that a step gives. A row is their record or, if it `is_atom`, the one's value."""

    variables: dict[str, Binding]
    is_atom: bool = False

    @property
    def ordered(self) -> list[Binding]:
        return [self.variables[label] for label in sorted(self.variables, key=label_order)]

    @property
    def expression(self) -> Expression:
        uses: list[Expression] = [Use(binding) for binding in self.ordered]
        return uses[0] if self.is_atom else Tuple(uses)

    @property
    def pattern(self) -> Pattern:
        parts: list[Pattern] = [Bind(binding) for binding in self.ordered]
        return parts[0] if self.is_atom else tuple_pattern(parts)


class Scan(NamedTuple):
    """In an outer join, `optional` gives the variable that stands for each one that may be missing.

    `pair` counts the times that the condition has been tried.
    """

    pattern: Pattern
    source: Expression
    condition: Expression | None = None
    side: str = ""
    optional: tuple[tuple[Binding, Binding], ...] = ()
    pair: Binding | None = None


class Unbounded(NamedTuple):
    """Variables that take whatever values satisfy later conditions. Checking replaces it with a `Scan`."""

    bindings: list[Binding]
    span: Span


class Match(NamedTuple):
    """Binds more variables, and drops the row if the pattern fails."""

    pattern: Pattern
    value: Expression


class Where(NamedTuple):
    condition: Expression


class Aggregate(NamedTuple):
    """With no `function`, the result is the collection of the arguments."""

    result: Binding
    function: Expression | None
    argument: Expression
    type: Type  # the argument's
    span: Span


class Group(NamedTuple):
    keys: list[tuple[Binding, Expression]]
    aggregates: list[Aggregate]


class Order(NamedTuple):
    key: Expression
    type: Type


class Limit(NamedTuple):
    keyword: str  # take or skip
    amount: Expression


class Combine(NamedTuple):
    """A set step. `distinct` is a union with nothing."""

    keyword: str
    is_distinct: bool
    operands: list[Expression]


class Through(NamedTuple):
    pattern: Pattern
    function: Expression
    span: Span


Operation = Scan | Unbounded | Match | Where | Group | Order | Limit | Combine | Through


class Step(NamedTuple):
    """`ordering` is that of the rows that it gives. `ordinal` counts the rows that it takes."""

    operation: Operation
    row: Row
    ordering: Type
    ordinal: Binding | None = None


class Query(NamedTuple):
    """The last step's rows or, if it `is_test`, whether there are any."""

    steps: list[Step]
    is_test: bool = False


Expression = (
    Constant | Use | Member | Construct | Tuple | Items | Field | Call | If | Lambda | Case | Let | Later
    | Query
)  # fmt: skip

TRUE, FALSE, UNIT = Constant(True), Constant(False), Tuple([])
_OWN = __name__


def tuple_pattern(parts: Sequence[Pattern]) -> Fields:
    return Fields({str(at): part for at, part in enumerate(parts, 1)}, tuple_of(*[Variable() for _ in parts]))


def settled(expression: Expression) -> Expression:
    while isinstance(expression, Later):
        expression = expression.expression
    return expression


def spine(expression: Expression) -> tuple[Expression, list[Expression]]:
    """The function of a curried call, and its arguments."""
    arguments: list[Expression] = []
    while isinstance(expression := settled(expression), Call):
        arguments.insert(0, settled(expression.argument))
        expression = expression.function
    return expression, arguments


def builtin_call(expression: Expression) -> tuple[str, list[Expression]]:
    """The name of the library's function that this calls, if any, and the arguments with tuples spread."""
    function, arguments = spine(expression)
    if not isinstance(function, Member):
        return "", []
    spread = [part for each in arguments for part in (each.items if isinstance(each, Tuple) else [each])]
    return function.builtin.name, spread


def conjuncts(condition: Expression | None) -> list[Expression]:
    if condition is None:
        return []
    condition = settled(condition)
    if isinstance(condition, If) and is_constant(condition.otherwise, False):
        return conjuncts(condition.condition) + conjuncts(condition.then)
    return [condition]


def is_constant(expression: Expression, value: bool) -> bool:
    return isinstance(expression, Constant) and expression.value is value


def walk(*roots: object, as_written: bool = False) -> Iterator[object]:
    """Every node in these, and each `Binding` where it is introduced. `as_written` prefers `unsolved`."""
    waiting = list(reversed(roots))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Later):
            waiting.append((as_written and node.unsolved) or node.expression)
        elif isinstance(node, dict):
            waiting += reversed(node.values())
        elif type(node) is list or type(node) is tuple:
            waiting += reversed(node)
        elif type(node).__module__ == _OWN and not isinstance(node, Row):
            yield node
            if isinstance(node, tuple) and not isinstance(node, Use | Constant):
                waiting += reversed(node)


def introduced(*roots: object) -> list[Binding]:
    return [node for node in walk(*roots) if isinstance(node, Binding)]


def free(*roots: object, as_written: bool = False) -> list[Binding]:
    """The variables that these use and do not introduce, in order of first use."""
    nodes = list(walk(*roots, as_written=as_written))
    own = {node for node in nodes if isinstance(node, Binding)}
    return list({node.binding: None for node in nodes if isinstance(node, Use) and node.binding not in own})
