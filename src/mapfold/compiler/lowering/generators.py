"""Generators as state machines in stack slots, inlined wherever they are advanced."""

import builtins
from collections import ChainMap
from collections.abc import Callable

from mapfold.compiler.graph import Block, Branch, Kind, Raise
from mapfold.compiler.lowering import calls, frames, ir, lazy, memory
from mapfold.compiler.lowering.callees import Callee
from mapfold.compiler.lowering.emitter import Edge, Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    NONE,
    UNBOUND,
    Dead,
    Generator,
    Unsupported,
    Value,
    fields_of,
)
from mapfold.runtime import context, intrinsics, protocols, syntax

# Any other state is the block to resume at.
_FRESH, _FINISHED = 0, -1
_HARMLESS = (Kind.COPY, Kind.MOVE, Kind.CONSTANT, Kind.UNBIND)


def _state(e: Emitter, generator: Generator) -> str:
    return e.function.slot((generator, "state"), "i32")


def _serial(e: Emitter, generator: Generator) -> str:
    return e.function.slot((generator, "serial"), "i64", "0")


def _save(e: Emitter, generator: Generator, state: int, variables: dict[str, Value]) -> None:
    for name, value in variables.items():
        e.stow((generator, name), value, e.facts.widen((generator, state, name), value.type))
    e.do(f"store i32 {state}, ptr {_state(e, generator)}")


def _restore(e: Emitter, generator: Generator, state: int, names: list[str]) -> dict[str, Value]:
    types = {name: e.facts.get((generator, state, name)) for name in names}
    return {name: e.stowed((generator, name), of) for name, of in types.items() if of is not None}


def create(e: Emitter, callee: Callee, variables: dict[str, Value]) -> Value:
    if not callee.is_runtime and any(frame.callee == callee for frame in e.frames):
        raise Unsupported("a recursive generator")
    path = e.path(callee)
    generator = e.facts.keep(("generator", path), lambda: Generator(path, callee, e.key))
    _save(e, generator, _FRESH, variables)
    if e.caller is None:
        serial = e.emit(f"add i64 {e.emit(f'load i64, ptr {_serial(e, generator)}')}, 1")
    else:  # each call of this function has slots of its own
        serial = e.emit(f"add i64 {memory.load_context(e, context.SERIAL, 'i64')}, 1")
        memory.store_context(e, context.SERIAL, "i64", serial)
    e.do(f"store i64 {serial}, ptr {_serial(e, generator)}")
    return Value(generator, (serial,))


@lowers(intrinsics.restarted)
def _restarted(e: Emitter, iterator: Value) -> Value:
    generator = iterator.type
    if not isinstance(generator, Generator) or generator.owner != e.key:
        raise Unsupported("reading these values again")
    code = generator.callee.code
    return create(
        e, generator.callee, _restore(e, generator, _FRESH, [*code.co_varnames[: code.co_argcount]])
    )


def finish(e: Emitter, generator: Generator) -> None:
    e.do(f"store i32 {_FINISHED}, ptr {_state(e, generator)}")


def advance(e: Emitter, iterator: Value) -> tuple[list[Edge], list[Edge]]:
    """The paths on which the iterator gives an item, and those on which it is spent."""
    items: list[Edge] = []
    ends: list[Edge] = []

    def step(case: Value) -> Value:
        if isinstance(case.type, Generator):
            resume(e, case, items, ends)
            return NONE
        for block, found in e.arms(calls.apply(e, protocols.step, lazy.settle(e, case))):
            if found.type == NONE.type:
                ends.append(Edge(block, []))
            else:
                items.append(Edge(block, fields_of(found)))
        return NONE

    e.each(e.arms(iterator), step)
    return items, ends


def _current_state(e: Emitter, generator: Generator, serial: str) -> str:
    e.require(e.emit(f"icmp eq i64 {serial}, {e.emit(f'load i64, ptr {_serial(e, generator)}')}"))
    return e.emit(f"load i32, ptr {_state(e, generator)}")


def resume(e: Emitter, iterator: Value, items: list[Edge], ends: list[Edge]) -> Callable[[Value], None]:
    """As `advance`, for a generator. Gives a function that resumes this same code from a later block."""
    generator = iterator.type
    assert isinstance(generator, Generator)
    if generator.owner != e.key or any(frame.generator is generator for frame in e.frames):
        raise Unsupported("a generator that is advanced from a recursive call")
    state = _current_state(e, generator, iterator.leaves[0])
    dispatch = e.block
    entries: dict[int, ir.Block] = {}
    frame = frames.Frame(e, generator.callee, generator.path, generator)
    may_be_dropped = any(outer.callee.is_users for outer in e.frames)  # a kernel always runs one to its end

    def enter(at: int) -> dict[str, Value]:
        e.block = entries[at] = e.new_block()
        return _restore(e, generator, at, frame.flow.live[at])

    def on_yield(value: Value, at: int) -> None:
        if may_be_dropped and not generator.callee.is_runtime and _catches_close(frame, frame.handler):
            raise Unsupported("a helper that yields inside `finally` or a bare `except`")
        _save(
            e,
            generator,
            at,
            {name: frame.variables.get(name, UNBOUND) for name in frame.flow.live[at]},
        )
        items.append(Edge(e.block, [value]))
        frame.jump(at, enter(at))

    frame.on_yield = on_yield
    frame.run(enter(_FRESH))
    for edge in frame.returns:
        if edge.values[0].type == NONE.type:
            e.block = edge.block
            finish(e, generator)
            ends.append(Edge(edge.block, []))
        else:
            e.report(Unsupported("a generator that returns a value"))
    spent = e.new_block()
    ends.append(Edge(spent, []))
    arms = " ".join(f"i32 {label}, label %{block.label}" for label, block in entries.items())
    dispatch.exit = f"switch i32 {state}, label %{spent.label} [{arms}]"

    def again(iterator: Value) -> None:
        state = _current_state(e, generator, iterator.leaves[0])
        e.block.exit = f"switch i32 {state}, label %{spent.label} [{arms}]"

    return again


def _catches_close(frame: "frames.Frame", handler: int | None) -> bool:
    """Whether dropping the generator here could run code, as CPython throws `GeneratorExit` into it."""
    while handler is not None:
        block = frame.flow.graph.blocks[handler]
        if isinstance(block.exit, Raise) and all(op.kind in _HARMLESS for op in block.ops):
            handler = block.handler
        elif isinstance(block.exit, Branch) and _lets_close_pass(frame, block):
            handler = block.exit.if_false
        else:
            return True
    return False


def _lets_close_pass(frame: "frames.Frame", clause: Block) -> bool:
    scope = ChainMap(frame.callee.namespace, vars(builtins))
    loaded = [scope.get(op.detail) for op in clause.ops if op.kind is Kind.LOAD_GLOBAL]
    classes = [cls for thing in loaded for cls in (thing if isinstance(thing, tuple) else [thing])]
    is_selective = any(op.detail is syntax.exception_matches for op in clause.ops)
    return (
        is_selective and bool(classes) and not any(cls in (BaseException, GeneratorExit) for cls in classes)
    )


def next_item(e: Emitter, iterator: Value, default: Value | None = None) -> Value:
    items, ends = advance(e, iterator)
    if ends:
        e.merge(ends)
        if default is not None:
            items.append(Edge(e.block, [default]))
        else:
            try:
                frames.throw(e, StopIteration)
            except Dead:
                pass
    return e.merge(items)[0]
