"""The syntax tree. Patterns and types reuse the nodes of expressions that look like them."""

from typing import Any, NamedTuple

from mapfold.languages.morel.source import Span


class Literal(NamedTuple):
    kind: str  # the name of its type
    value: Any
    span: Span


class Name(NamedTuple):
    """A variable, a constructor, an operator as "op +", or in a pattern "_"."""

    name: str
    span: Span


class Keyword(NamedTuple):
    name: str  # current, ordinal or elements
    span: Span


class Field(NamedTuple):
    label: str | None
    value: "Node"
    span: Span


class Record(NamedTuple):
    fields: list[Field]
    span: Span
    is_tuple: bool = False
    is_open: bool = False  # a pattern that ends in "..."


class Modifier(NamedTuple):
    """`verbs` includes "lenient" and "all". To rename, a field's value is the `Name` of the old label."""

    verbs: frozenset[str]
    fields: list[Field]


class Modified(NamedTuple):
    base: "Node"
    modifiers: list[Modifier]
    span: Span


class Items(NamedTuple):
    """A list. In one that `has_ranges`, each item makes a `range`."""

    items: list["Node"]
    span: Span
    has_ranges: bool = False


class Select(NamedTuple):
    """`subject.label`, `subject?.label` or, with no subject, `#label`."""

    subject: "Node | None"
    label: str
    label_span: Span
    span: Span
    is_safe: bool = False


class Apply(NamedTuple):
    function: "Node"
    argument: "Node"
    span: Span


class Infix(NamedTuple):
    operator: str
    left: "Node"
    right: "Node"
    span: Span


class Typed(NamedTuple):
    subject: "Node"
    annotation: "Node"
    span: Span


class If(NamedTuple):
    condition: "Node"
    then: "Node"
    otherwise: "Node"
    span: Span


class Clause(NamedTuple):
    patterns: list["Node"]
    body: "Node"
    span: Span


class Function(NamedTuple):
    clauses: list[Clause]
    span: Span


class Case(NamedTuple):
    subject: "Node"
    clauses: list[Clause]
    span: Span


class Let(NamedTuple):
    declarations: list["Declaration"]
    body: "Node"
    span: Span


class Prefix(NamedTuple):
    keyword: str  # raise, typeof or type_string
    operand: "Node"
    span: Span


class Step(NamedTuple):
    """A query's step. A scan's `keyword` is "in", "=" or "unbounded", and its `option` the side of an outer
    join. A set step's `option` may be "distinct". A `yield` or `group` may have a name for its `pattern`.
    `extra` is what follows `on` or `compute`.
    """

    keyword: str
    operands: list["Node"]
    span: Span
    pattern: "Node | None" = None
    extra: "Node | None" = None
    option: str = ""


class Query(NamedTuple):
    keyword: str  # from, exists or forall
    steps: list[Step]
    span: Span


class TypeName(NamedTuple):
    """A type constructor with its arguments. A function's is "->", and a variable's begins with a quote."""

    name: str
    arguments: list["Node"]
    span: Span


Node = (
    Literal | Name | Keyword | Record | Modified | Items | Select | Apply | Infix | Typed | If | Function
    | Case | Let | Prefix | Query | TypeName
)  # fmt: skip


class Values(NamedTuple):
    """`val` or `fun`. The `mode` is "", "rec" or "inst"."""

    mode: str
    bindings: list[tuple[Node, Node]]
    span: Span


class TypeBinding(NamedTuple):
    """An alias has a `body`, and a datatype has `constructors`. In a signature there may be neither."""

    name: str
    parameters: list[str]
    body: Node | None
    constructors: list[Field]
    span: Span


class Types(NamedTuple):
    keyword: str  # type or datatype
    bindings: list[TypeBinding]


class Over(NamedTuple):
    name: str


class Signatures(NamedTuple):
    """Nothing can implement a signature, so only the text of each is kept."""

    texts: list[str]


Declaration = Values | Types | Over | Signatures
