"""Walks a kernel until its types come to rest, and gives its LLVM IR."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import Any, NamedTuple

import mapfold.runtime.library  # noqa: F401
from mapfold.compiler.captures import Captures
from mapfold.compiler.lowering import arena, calls, ir, outside, vectors  # noqa: F401 - they add rules
from mapfold.compiler.lowering.emitter import CONTEXT, Emitter, TooComplex, Walk
from mapfold.compiler.lowering.facts import Facts
from mapfold.compiler.lowering.outlining import Routine
from mapfold.compiler.lowering.types import Const, Dead, Value
from mapfold.runtime import context

_MOST_WALKS = 60
_FRAMES_NEEDED = 4000


class Program(NamedTuple):
    text: str
    symbols: list[str]
    data: list[int]  # which of the captured data it reads
    gaps: dict[tuple[CodeType, int], str]
    reached: set[object]


def build(kernel: Any, captures: Captures, constants: tuple[object, ...]) -> Program:
    """`kernel(function, *constants)` as the entry `run`, with an entry `set_up` for captured data."""
    facts, module = Facts(), ir.Module()
    with _deep_recursion():
        for _ in range(_MOST_WALKS):
            facts.changed = False
            walk = Walk(facts, module, captures)
            entries = [_run(walk, kernel, constants), _set_up(walk)]
            if not facts.changed:
                text = module.text([*entries, *_routine_texts(walk)])
                return Program(text, module.symbols, sorted(walk.data), walk.gaps, walk.reached)
    raise TooComplex("its types do not settle")


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _FRAMES_NEEDED)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _run(walk: Walk, kernel: Any, constants: tuple[object, ...]) -> str:
    e = Emitter(walk, "run")
    with suppress(Dead):
        function = outside.value_of(e, walk.captures.root)
        calls.apply(e, kernel, function, *(Value(Const(constant)) for constant in constants))
        e.block.exit = f"ret i32 {context.DONE}"
    return _entry_text(e)


def _set_up(walk: Walk) -> str:
    e = Emitter(walk, "set_up")
    with suppress(Dead):
        outside.set_up(e)
        e.block.exit = f"ret i32 {context.DONE}"
    return _entry_text(e)


def _entry_text(e: Emitter) -> str:
    return e.function.text(
        f"define i32 @{e.key}(ptr noalias {CONTEXT}) nounwind", f"ret i32 {context.BAILED}"
    )


def _routine_texts(walk: Walk) -> list[str]:
    texts: dict[str, str] = {}
    pending: list[Routine] = list(walk.routines.values())
    while pending:
        routine = pending.pop()
        if routine.name not in texts:
            texts[routine.name] = routine.text
            pending += routine.needs
    return list(texts.values())
