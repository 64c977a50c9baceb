"""Source in the compiled subset, for matchers: tests and scans of characters, and jumps."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mapfold.runtime import intrinsics, markers
from mapfold.runtime.regex import scanning
from mapfold.runtime.regex.charsets import ANY, ASCII, END, WIDE, Chars, bitmap, byte_ranges, is_bytewise


class Definitions:
    """The tables and functions that generated code names. It reads `address`, `size` and `at`."""

    def __init__(self) -> None:
        self._namespace: dict[str, Any] = {**vars(intrinsics), **vars(markers), **vars(scanning)}
        self._namespace["__name__"] = f"{__package__}.generated"
        self._tables: dict[Chars, str] = {}
        self._stops: dict[Chars, str] = {}

    def define(self, name: str, source: str) -> Any:
        exec(compile(source, "<regex>", "exec"), self._namespace)
        return self._namespace[name]

    def __getitem__(self, name: str) -> Any:
        return self._namespace[name]

    def table(self, chars: Chars) -> str:
        """An expression for the address of the bitmap of `chars`."""
        name = self._tables.setdefault(chars & ANY, f"TABLE_{len(self._tables)}")
        self._namespace[name] = bitmap(chars)
        return f"constant_address({name})"

    def stops(self, chars: Chars) -> str:
        """A function that marks the bytes of a vector that are not surely part of a member."""
        sure = chars & ANY if is_bytewise(chars) else chars & ASCII
        if sure not in self._stops:
            name = self._stops[sure] = f"stops_{len(self._stops)}"
            inside, outside = byte_ranges(sure), byte_ranges(ANY & ~sure)
            mask = f"~({_vector_test(inside)})" if len(inside) < len(outside) else _vector_test(outside)
            self.define(name, f"def {name}(vector):\n    return {mask}")
        return self._stops[sure]

    def comes_next(self, chars: Chars) -> str:
        """An expression for whether one of `chars` is at `at`."""
        inside, outside = byte_ranges(chars), byte_ranges(ANY & ~chars)
        if not is_bytewise(chars) or min(len(inside), len(outside)) > 3:
            test = f"is_member(address + at, {self.table(chars)})"
        else:
            test = _byte_test(inside) if len(inside) <= len(outside) else f"not {_byte_test(outside)}"
        return f"(at >= size or {test})" if chars & END else f"(at < size and {test})"

    def skip(self, chars: Chars, position: str = "at") -> list[str]:
        """Statements that move a position to the end of the run of `chars` there."""
        if chars & ANY == ANY:
            return [f"{position} = size"]
        if not chars & ANY:
            return []
        lines = [f"{position} = skip(address, {position}, size, {self.stops(chars)})"]
        if not is_bytewise(chars):
            lines += [
                f"if unlikely(load_u8(address + {position}) >= 0x80):",
                f"    {position} = skip_members(address, {position}, size, {self.table(chars)})",
            ]
        return lines


def advance(chars: Chars) -> str:
    """A statement that moves past a character known to be one of `chars`."""
    return "at = step(address, at)" if chars & WIDE else "at += 1"


def _vector_test(ranges: list[tuple[int, int]]) -> str:
    tests = [
        f"match_byte(vector, {low})" if low == high else f"match_range(vector, {low}, {high})"
        for low, high in ranges
    ]
    return " | ".join(tests) or "0"


def _byte_test(ranges: list[tuple[int, int]]) -> str:
    byte = "load_u8(address + at)"
    tests = [f"{byte} == {low}" if low == high else f"{low} <= {byte} <= {high}" for low, high in ranges]
    return f"({' or '.join(tests) or False})"


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class Flow:
    """Statements with labels and jumps, which Python lacks. `break` means failure.

    Each label guards its statements with `if state == label`, inside one loop. The state is a constant
    at every jump, so LLVM turns the chain of tests back into direct branches.
    """

    def __init__(self) -> None:
        self._blocks: dict[int, list[str]] = {0: []}
        self._current = self._blocks[0]
        self._labels = 0
        self._is_open = True

    def new_label(self) -> int:
        self._labels += 1
        return self._labels

    def place(self, label: int) -> None:
        if self._is_open:
            self.jump(label)
        self._current = self._blocks[label] = []
        self._is_open = True

    def here(self) -> int:
        label = self.new_label()
        self.place(label)
        return label

    def add(self, *lines: str) -> None:
        self._current += lines

    def reserve(self) -> Callable[[str], None]:
        """A function that inserts a statement here, later."""
        return partial(self._current.insert, len(self._current))

    def require(self, condition: str) -> None:
        self.add(f"if not ({condition}):", "    break")

    def leave(self, *lines: str) -> None:
        """End the statements of this label."""
        self.add(*lines)
        self._is_open = False

    def jump(self, label: int) -> None:
        self.leave(f"state = {label}", *(["continue"] if label in self._blocks else []))

    def jump_unless(self, condition: str, later: int) -> None:
        following = self.new_label()
        self.leave(f"if {condition}:", f"    state = {following}", "else:", f"    state = {later}")
        self.place(following)

    def lines(self) -> list[str]:
        if len(self._blocks) == 1:
            return ["while True:", *indented(self._current)]
        guarded = [[f"if state == {label}:", *indented(block)] for label, block in self._blocks.items()]
        return ["while True:", *indented([line for block in guarded for line in block])]
