"""Builds blocks while tracking which variable stands in each slot of CPython's stack.

A slot keeps its variable from block to block. Only where two paths disagree about a slot does it get a
merge variable, which each path assigns. A pass that finds a new disagreement adds it to `merged`, and
its blocks are thrown away.
"""

from typing import Any, NamedTuple

from mapfold.compiler.bytecode.listing import Listing
from mapfold.compiler.graph import CAUGHT, Block, Exit, Jump, Kind, Op, UnreadableBytecode


class Handling(NamedTuple):
    """Marks the stack while the exception in `error` is being handled."""

    error: str


# None is a slot with no Python value: a call's NULL, or a position in the code.
Slot = str | Handling | None

ENTRY = -1


class Builder:
    """A block's label is the offset of its first instruction, or negative if the bytecode has no such."""

    def __init__(self, listing: Listing, merged: set[tuple[int, int]]) -> None:
        self.listing = listing
        self.stack: list[Slot] = []
        self.line = listing.first_line
        self.blocks: dict[int, Block] = {}
        self.pending: list[int] = []
        self.definitions: dict[str, Op] = {}
        self.maybe_unbound: set[str] = set()
        self.is_open = False
        self.ops: list[Op] = []
        self._merged = merged
        self._entry_stacks: dict[int, list[Slot]] = {}
        self._handler_labels: dict[tuple[int, tuple[Slot, ...]], int] = {}
        self._label = self._last_label = ENTRY
        self._temporaries = 0
        self._offset = 0
        self._stack_before: list[Slot] = []
        self._handler: int | None = None
        self._can_raise = False

    def temporary(self) -> str:
        self._temporaries += 1
        return f"${self._temporaries}"

    def new_label(self) -> int:
        self._last_label -= 1
        return self._last_label

    def open(self, label: int) -> None:
        self._label, self.ops, self._handler, self._can_raise = label, [], None, False
        self.is_open = True

    def enter(self, offset: int) -> None:
        """Opens the block that edges to `offset` lead to."""
        self.open(offset)
        self.stack = list(self._entry_stacks[offset])
        if self.stack and self.stack[-1] == CAUGHT:
            self.stack[-1] = self.value(Kind.COPY, CAUGHT, raises=False)

    def begin_instruction(self, offset: int, line: int | None) -> None:
        self._offset, self._stack_before, self.line = offset, list(self.stack), line or self.line

    def emit(self, kind: Kind, target: str | None, *args: str, detail: Any = None, raises: bool = True) -> Op:
        if raises:
            self._protect()
        self.ops.append(Op(kind, target, args, detail, self.line))
        return self.ops[-1]

    def value(self, kind: Kind, *args: str, detail: Any = None, raises: bool = True) -> str:
        """Emits an op into a new temporary."""
        target = self.temporary()
        self.definitions[target] = self.emit(kind, target, *args, detail=detail, raises=raises)
        return target

    def close(self, exit: Exit, raises: bool = True) -> None:
        if raises:
            self._protect()
        self.blocks[self._label] = Block(tuple(self.ops), exit, self.line, self._handler)
        self.is_open = False

    def jump(self, label: int) -> None:
        self.close(Jump(label), raises=False)

    def edge(self, offset: int, stack: list[Slot]) -> int:
        """The label to go to, to reach the instruction at `offset` with this stack."""
        wanted = [f"${offset}.{i}" if (offset, i) in self._merged else slot for i, slot in enumerate(stack)]
        if offset not in self._entry_stacks:
            self._entry_stacks[offset] = wanted
            self.pending.append(offset)
        if len(stack) != len(self._entry_stacks[offset]):
            raise UnreadableBytecode("the stack's depth depends on the path")
        copies = {}
        for index, (slot, variable) in enumerate(zip(stack, self._entry_stacks[offset], strict=True)):
            if slot == variable:
                continue
            if not (isinstance(slot, str) and isinstance(variable, str)):
                raise UnreadableBytecode("the stack's shape depends on the path")
            self._merged.add((offset, index))
            copies[variable] = slot
        if not copies:
            return offset
        label = self.new_label()
        self.blocks[label] = Block(self._copy_at_once(copies), Jump(offset), self.line, None)
        return label

    def _copy_at_once(self, copies: dict[str, str]) -> tuple[Op, ...]:
        saved = {source: self.temporary() for source in copies.values() if source in copies}
        steps = [(spare, source) for source, spare in saved.items()]
        steps += [(target, saved.get(source, source)) for target, source in copies.items()]
        return tuple(Op(self.copying(to, source), to, (source,), None, self.line) for to, source in steps)

    def copying(self, target: str, source: str) -> Kind:
        """The kind of op that takes a slot's value to `target`."""
        if source not in self.maybe_unbound:
            return Kind.COPY
        self.maybe_unbound.add(target)
        return Kind.MOVE

    def _protect(self) -> None:
        """Puts what comes next under the current instruction's handler, in a new block if need be."""
        handler = self._current_handler()
        if self._can_raise and handler != self._handler:
            label = self.new_label()
            self.jump(label)
            self.open(label)
        self._handler, self._can_raise = handler, True

    def _current_handler(self) -> int | None:
        handler = self.listing.handler(self._offset)
        if handler is None:
            return None
        stack = [*self._stack_before[: handler.depth], *[None] * handler.takes_position, CAUGHT]
        key = handler.offset, tuple(stack)
        if key not in self._handler_labels:
            self._handler_labels[key] = self.edge(handler.offset, stack)
        return self._handler_labels[key]
