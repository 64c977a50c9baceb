"""The steps that opcodes are made of."""

import dis
from typing import Any

from mapfold.compiler.bytecode.builder import Builder, Slot
from mapfold.compiler.bytecode.tables import Function
from mapfold.compiler.graph import Branch, Kind, UnreadableBytecode


class StackMachine(Builder):
    instruction: dis.Instruction

    @property
    def arg(self) -> int:
        return self.instruction.arg or 0

    @property
    def argval(self) -> Any:
        return self.instruction.argval

    @property
    def growth(self) -> int:
        """How much the instruction adds to the stack, which settles most differences between versions."""
        return dis.stack_effect(self.instruction.opcode, self.instruction.arg)

    @property
    def following(self) -> int:
        return self.listing.after[self.instruction.offset].offset

    def push(self, *slots: Slot) -> None:
        self.stack += slots

    def push_result(self, value: str, slots: int) -> None:
        """Pushes a value that takes up `slots` slots, as a method or an iterator may."""
        self.push(value, *[None] * (slots - 1))

    def peek(self, depth: int = 1) -> str:
        slot = self.stack[-depth]
        if not isinstance(slot, str):
            raise UnreadableBytecode(f"{self.instruction.opname} has an unexpected operand")
        return slot

    def pop(self) -> str:
        value = self.peek()
        self.stack.pop()
        return value

    def take(self, slots: int) -> list[str]:
        """Pops slots, and gives the values among them, deepest first."""
        start = len(self.stack) - slots
        taken, self.stack = self.stack[start:], self.stack[:start]
        return [slot for slot in taken if isinstance(slot, str)]

    def pop_constant(self) -> Any:
        op = self.definitions.get(self.pop())
        if op is None or op.kind is not Kind.CONSTANT:
            raise UnreadableBytecode(f"{self.instruction.opname} lacks its constant")
        return op.detail

    def constant(self, value: object) -> str:
        return self.value(Kind.CONSTANT, detail=value, raises=False)

    def apply(self, function: Function, *args: str) -> str:
        return self.value(Kind.APPLY, *args, detail=function, raises=bool(args))

    def perform(self, function: Function, *args: str) -> None:
        self.emit(Kind.APPLY, None, *args, detail=function)

    def opaque(self, description: str, *args: str) -> str:
        return self.value(Kind.OPAQUE, *args, detail=description)

    def iterator(self, iterable: str) -> str:
        op = self.definitions.get(iterable)
        return iterable if op and op.kind is Kind.APPLY and op.detail is iter else self.apply(iter, iterable)

    def slice_of(self, *bounds: str) -> str:
        return self.apply(slice, *bounds, *[self.constant(None) for _ in range(3 - len(bounds))])

    def load(self, name: str) -> None:
        value = self.value(Kind.COPY, name)
        # Some versions loop over a comprehension's hidden parameter without calling `iter`.
        self.push(self.iterator(value) if name == ".0" else value)

    def store(self, name: str) -> None:
        value = self.pop()
        self.emit(self.copying(name, value), name, value, raises=False)

    def branch(self, condition: str, jump_if: bool, kept: tuple[str, ...] = ()) -> None:
        """Ends the block with a conditional jump, which pushes `kept` if it is taken."""
        taken = self.edge(self.argval, [*self.stack, *kept])
        passed = self.edge(self.following, self.stack)
        self.close(Branch(condition, taken, passed) if jump_if else Branch(condition, passed, taken))
