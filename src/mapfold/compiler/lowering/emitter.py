"""The state of one walk, and how it converts, merges and splits values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

from mapfold.compiler.captures import Captures
from mapfold.compiler.lowering import ir
from mapfold.compiler.lowering.facts import Facts
from mapfold.compiler.lowering.types import (
    BOOL,
    FLOAT,
    INT,
    TAG,
    TEXT,
    Const,
    Dead,
    Narrowing,
    Record,
    Type,
    Union,
    Unsupported,
    Value,
    fields_of,
    variants_of,
)

if TYPE_CHECKING:
    from mapfold.compiler.lowering.frames import Frame

CONTEXT = "%context"
_LARGEST_FUNCTION = 60_000
_MANY_VARIANTS = 5


class TooComplex(Exception):
    """The whole function is left to CPython."""


class Edge(NamedTuple):
    """A block that still needs its exit, and what it carries."""

    block: ir.Block
    values: Sequence[Value]


@dataclass
class Walk:
    """What the functions of one module share during one walk."""

    facts: Facts
    module: ir.Module
    captures: Captures
    gaps: dict[tuple[CodeType, int], str] = field(default_factory=dict)
    routines: dict[Hashable, Any] = field(default_factory=dict)
    captured: dict[int, Any] = field(default_factory=dict)
    data: set[int] = field(default_factory=set)
    reached: set[object] = field(default_factory=set)
    is_setting_up: bool = False


class Emitter:
    """Writes one LLVM function."""

    def __init__(self, walk: Walk, key: Hashable, caller: Emitter | None = None) -> None:
        self.walk, self.facts, self.module = walk, walk.facts, walk.module
        self.key, self.caller = key, caller
        self.function = ir.Function()
        self.block = self.function.new_block()
        self.function.entry.exit = f"br label %{self.block.label}"
        self.frames: list[Frame] = []
        self.place: Hashable = key
        self.escaping: list[Edge] = []  # exceptions that leave the function
        # The rights of the current operation. What the runtime calls on a user's behalf has neither.
        self.in_runtime = True
        self.is_unchecked = False
        self.sees_outside = False  # users' code or captured data, whose facts others can widen
        self.reasons: list[str] = []  # for bail-outs below every line of the user's

    def path(self, *steps: Hashable) -> int:
        return self.facts.path(self.place, *steps)

    def report(self, stop: Dead) -> None:
        """Note why a path bails out, against the innermost line of the user's."""
        if not isinstance(stop, Unsupported):
            return
        for frame in reversed(self.frames):
            if frame.callee.is_users:
                self.walk.gaps.setdefault((frame.callee.code, frame.line), str(stop))
                return
        if self.caller is not None:
            self.reasons.append(str(stop))
        elif self.frames:
            self.walk.gaps.setdefault((self.frames[-1].callee.code, self.frames[-1].line), str(stop))

    # Instructions

    def emit(self, instruction: str) -> str:
        name = self.function.new_name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def call_symbol(self, result: str, name: str, *arguments: str, attributes: str = "") -> str:
        """Call a C function or LLVM intrinsic. Each argument is a type and an operand."""
        self.module.declare(name, result, [argument.rpartition(" ")[0] for argument in arguments])
        call = f"call {result} @{name}({', '.join(arguments)}) {attributes}"
        if result != "void":
            return self.emit(call)
        self.do(call)
        return ""

    def offset(self, address: str, distance: int | str) -> str:
        return self.emit(f"getelementptr i8, ptr {address}, i64 {distance}") if distance else address

    def new_block(self) -> ir.Block:
        if self.function.size > _LARGEST_FUNCTION:
            raise TooComplex("it is too large once its helpers are inlined")
        return self.function.new_block()

    def fork(self, condition: str, hint: str = "") -> ir.Block:
        """Go on where `condition` holds, and return the block where it does not."""
        holds, fails = self.new_block(), self.new_block()
        self.block.exit = f"br i1 {condition}, label %{holds.label}, label %{fails.label}{hint}"
        self.block = holds
        return fails

    def require(self, condition: str) -> None:
        """Bail out unless `condition` holds."""
        holds = self.new_block()
        self.block.exit = f"br i1 {condition}, label %{holds.label}, label %{ir.BAIL}{ir.LIKELY}"
        self.block = holds

    def switch(self, of: str, operand: str, labels: Sequence[int]) -> list[ir.Block]:
        """One block per label. The last also takes any other value."""
        blocks = [self.new_block() for _ in labels]
        arms = " ".join(f"{of} {n}, label %{b.label}" for n, b in zip(labels[:-1], blocks, strict=False))
        self.block.exit = f"switch {of} {operand}, label %{blocks[-1].label} [{arms}]"
        return blocks

    # Values

    def convert(self, value: Value, target: Type) -> tuple[str, ...]:
        """The leaves of `value` as a wider type. No instruction is needed."""
        source = value.type
        if source == target:
            return value.leaves
        if isinstance(target, Union):
            present = {variant.type.kind: variant for variant in variants_of(value)}
            leaves = [value.leaves[0] if isinstance(source, Union) else str(self.facts.tag(source))]
            for variant in target.variants:
                found = present.get(variant.kind)
                leaves += self.convert(found, variant) if found else ["undef"] * len(variant.leaves)
            return tuple(leaves)
        if isinstance(target, Record):
            pairs = zip(fields_of(value), target.fields, strict=True)
            return tuple(leaf for item, of in pairs for leaf in self.convert(item, of))
        return self._literal(source.value, target) if isinstance(source, Const) else value.leaves

    def _literal(self, value: Any, target: Type) -> tuple[str, ...]:
        if target is TEXT:
            data = value.encode("utf-8", "surrogatepass")
            return self.module.constant(data), str(len(data)), str(value.isascii()).lower()
        if target is FLOAT:
            return (ir.float_literal(value),)
        if target is BOOL:
            return (str(value).lower(),)
        assert target is INT
        if not -(1 << 63) <= value < 1 << 63:
            raise Unsupported("an int of over 64 bits")
        return (str(value),)

    def operand(self, value: Value, of: Type) -> str:
        """The one leaf of a number or an address. A bool will do for an int."""
        if value.type.kind is BOOL and of is INT:
            return self.emit(f"zext i1 {self.operand(value, BOOL)} to i64")
        if value.type.kind is not of:
            raise Dead
        return self.convert(value, of)[0]

    def stow(self, key: Hashable, value: Value, of: Type) -> None:
        """Keep a value in stack slots, for paths that cannot be given a phi."""
        for index, (leaf, operand) in enumerate(zip(of.leaves, self.convert(value, of), strict=True)):
            self.do(f"store {leaf} {operand}, ptr {self.function.slot((key, index, leaf), leaf)}")

    def stowed(self, key: Hashable, of: Type) -> Value:
        slots = [(leaf, self.function.slot((key, index, leaf), leaf)) for index, leaf in enumerate(of.leaves)]
        return Value(of, tuple(self.emit(f"load {leaf}, ptr {slot}") for leaf, slot in slots))

    def merge(self, edges: Sequence[Edge]) -> list[Value]:
        """Continue where these paths meet."""
        if not edges:
            raise Dead
        if len(edges) == 1:
            self.block = edges[0].block
            return list(edges[0].values)
        columns = list(zip(*(edge.values for edge in edges), strict=True))
        types = [self._join(column) for column in columns]
        converted = [[self.convert(v, of) for v in column] for column, of in zip(columns, types, strict=True)]
        self.block = self.new_block()
        for edge in edges:
            edge.block.exit = f"br label %{self.block.label}"
        merged = []
        for column, of, rows in zip(columns, types, converted, strict=True):
            if all(value is column[0] for value in column):
                merged.append(column[0])
            else:
                by_leaf = zip(of.leaves, zip(*rows, strict=True), strict=True)
                merged.append(Value(of, tuple(self._phi(leaf, row, edges) for leaf, row in by_leaf)))
        return merged

    def _join(self, values: Sequence[Value]) -> Type:
        joined = values[0].type
        for value in values[1:]:
            joined = self.facts.join(joined, value.type)
        return joined

    def _phi(self, of: str, operands: Sequence[str], edges: Sequence[Edge]) -> str:
        if len(set(operands)) == 1:
            return operands[0]
        phi = self.function.new_phi(self.block, of)
        for operand, edge in zip(operands, edges, strict=True):
            phi.add(operand, edge.block)
        return phi.name

    def each(
        self, arms: Sequence[tuple[ir.Block, Value]], action: Callable[[Value], Value]
    ) -> list[Edge | None]:
        """Run `action` in each block. An arm that does not come back gives None."""
        place = self.place
        edges: list[Edge | None] = []
        for block, value in arms:
            self.block, self.place = block, (place, value.type.kind)
            try:
                result = action(value)
                edges.append(Edge(self.block, [result]))
            except Dead as stop:
                self.report(stop)
                edges.append(None)
        self.place = place
        return edges

    def arms(self, value: Value) -> list[tuple[ir.Block, Value]]:
        """A block for each variant of a value."""
        variants = variants_of(value)
        if len(variants) == 1:
            return [(self.block, value)]
        blocks = self.switch(TAG, value.leaves[0], [self.facts.tag(variant.type) for variant in variants])
        return list(zip(blocks, variants, strict=True))

    def by_case(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Run `action` on each variant, and merge the results."""
        if not isinstance(value.type, Union):
            return action(value)
        before = dict(self.walk.gaps), self.reasons.copy()
        edges = self.each(self.arms(value), action)
        if len(edges) >= _MANY_VARIANTS and any(edges):
            # A JSON value could be anything, but will be what the code expects.
            self.walk.gaps, self.reasons = before
        (result,) = self.merge([edge for edge in edges if edge])
        if result.type is not BOOL:
            return result
        answers = {
            variant.kind: edge.values[0].type if edge else None
            for variant, edge in zip(value.type.variants, edges, strict=True)
        }
        always = [frozenset(k for k, a in answers.items() if a in (None, Const(b))) for b in (False, True)]
        return Value(BOOL, result.leaves, Narrowing(value, *always))

    def by_cases(self, values: Sequence[Value], action: Callable[[Sequence[Value]], Value]) -> Value:
        """Run `action` on each combination of variants."""
        union = next((value for value in values if isinstance(value.type, Union)), None)
        if union is None:
            return action(values)
        return self.by_case(
            union, lambda case: self.by_cases([case if v is union else v for v in values], action)
        )
