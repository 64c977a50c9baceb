"""A code object's instructions, with the handlers that matter."""

import dis
from types import CodeType
from typing import NamedTuple

_JUMPS = frozenset(dis.hasjrel)
_TIDYING = frozenset(
    {"SWAP", "COPY", "POP_TOP", "POP_EXCEPT", "STORE_FAST", "STORE_FAST_STORE_FAST", "EXTENDED_ARG"}
)


class Handler(NamedTuple):
    """Starts at `offset` with `depth` slots of the stack, perhaps a position, and the exception."""

    offset: int
    depth: int
    takes_position: bool


class Listing:
    def __init__(self, code: CodeType) -> None:
        instructions = list(dis.get_instructions(code))
        self.code = code
        self.first_line = code.co_firstlineno
        self.constants = code.co_consts
        self.at = {each.offset: each for each in instructions}
        self.after = dict(zip(self.at, instructions[1:], strict=False))
        self.jump_targets = {each.argval for each in instructions if each.opcode in _JUMPS}
        self._handlers = {
            offset: Handler(entry.target, entry.depth, entry.lasti)
            for entry in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
            for offset in range(entry.start, entry.end, 2)
        }

    def handler(self, offset: int) -> Handler | None:
        handler = self._handlers.get(offset)
        return None if handler is None or self._only_leaves(handler) else handler

    def _only_leaves(self, handler: Handler) -> bool:
        """Whether this is CPython's own tidying up, on an exception's way out of the function."""
        instruction = self.at[handler.offset]
        while instruction.opname in _TIDYING or instruction.argrepr == "INTRINSIC_STOPITERATION_ERROR":
            instruction = self.after[instruction.offset]
        return instruction.opname == "RERAISE" and self.handler(instruction.offset) is None

    def next_opname(self, instruction: dis.Instruction) -> str:
        following = self.after[instruction.offset]
        return self.next_opname(following) if following.opname == "EXTENDED_ARG" else following.opname
