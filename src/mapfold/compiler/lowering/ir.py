"""LLVM IR as text, which is many times quicker to build than `llvmlite.ir` objects."""

import struct
from collections.abc import Iterable, Sequence

from mapfold.runtime.intrinsics import PADDING

BAIL = "bail"
LIKELY = ", !prof !0"


class Block:
    __slots__ = ("exit", "label", "lines", "phis")

    def __init__(self, label: str) -> None:
        self.label = label
        self.phis: list[Phi] = []
        self.lines: list[str] = []
        self.exit: str | None = None


class Phi:
    __slots__ = ("incoming", "name", "type")

    def __init__(self, name: str, of: str) -> None:
        self.name, self.type = name, of
        self.incoming: list[str] = []

    def add(self, operand: str, source: Block) -> None:
        self.incoming.append(f"[{operand}, %{source.label}]")


class Function:
    def __init__(self) -> None:
        self.size = 0
        self.blocks: list[Block] = []
        self.entry = self.new_block()
        self._slots: dict[object, str] = {}

    def new_name(self) -> str:
        self.size += 1
        return f"%v{self.size}"

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def new_phi(self, block: Block, of: str) -> Phi:
        block.phis.append(Phi(self.new_name(), of))
        return block.phis[-1]

    def slot(self, key: object, of: str, initial: str | None = None) -> str:
        """A stack slot, which LLVM turns into registers."""
        if key not in self._slots:
            name = self._slots[key] = self.new_name()
            self.entry.lines.append(f"{name} = alloca {of}")
            if initial is not None:
                self.entry.lines.append(f"store {of} {initial}, ptr {name}")
        return self._slots[key]

    def text(self, header: str, bail: str) -> str:
        lines = [header + " {"]
        for block in self.blocks:
            lines.append(block.label + ":")
            lines += [f"{phi.name} = phi {phi.type} {', '.join(phi.incoming)}" for phi in block.phis]
            lines += block.lines
            lines.append(block.exit or f"br label %{BAIL}")
        return "\n".join([*lines, f"{BAIL}:", "call void @llvm.donothing() cold", bail, "}"])


class Module:
    """Constants and declarations. It outlives a walk; LLVM drops what the last one does not use."""

    def __init__(self) -> None:
        self._constants: dict[bytes, str] = {}
        self._declarations = {"llvm.donothing": "declare void @llvm.donothing()"}
        self._alias_tags: dict[str, int] = {}

    def constant(self, data: bytes) -> str:
        return self._constants.setdefault(data, f"@c{len(self._constants)}")

    @property
    def symbols(self) -> list[str]:
        return [name for name in self._declarations if not name.startswith("llvm.")]

    def declare(self, name: str, result: str, parameters: Sequence[str]) -> None:
        self._declarations[name] = f"declare {result} @{name}({', '.join(parameters)})"

    def alias_tag(self, field: str) -> str:
        """Tells LLVM that fields of different names never overlap."""
        return f", !tbaa !{self._alias_tags.setdefault(field, 2 + 2 * len(self._alias_tags))}"

    def text(self, functions: Iterable[str]) -> str:
        lines = [*functions, *self._declarations.values()]
        for data, name in self._constants.items():
            escaped = "".join(f"\\{byte:02X}" for byte in data + bytes(PADDING))
            lines.append(f'{name} = private unnamed_addr constant [{len(data) + PADDING} x i8] c"{escaped}"')
        lines += ['!0 = !{!"branch_weights", i32 2000, i32 1}', '!1 = !{!"fields"}']
        for number in self._alias_tags.values():
            lines.append(f"!{number} = !{{!{number + 1}, !{number + 1}, i64 0}}")
            lines.append(f'!{number + 1} = !{{!"field{number}", !1, i64 0}}')
        return "\n".join(lines)


def float_literal(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex()


def typed(types: Iterable[str], operands: Iterable[str]) -> list[str]:
    return [f"{of} {operand}" for of, operand in zip(types, operands, strict=True)]
