"""Functions that are called rather than inlined: `outlined` ones, and users' recursive ones.

Each returns a status and then its result's leaves. Statuses past `BAILED` number exception classes.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from mapfold.compiler.lowering import frames, ir, memory
from mapfold.compiler.lowering.callees import Callee
from mapfold.compiler.lowering.emitter import CONTEXT, Edge, Emitter
from mapfold.compiler.lowering.types import (
    Dead,
    Generator,
    Site,
    Type,
    Unsupported,
    Value,
    contains,
    generalised,
    known,
    variant_types,
)
from mapfold.runtime import context

# Deeper than this is left to CPython, which knows its own limit.
_DEEPEST_RECURSION = 150
_MOST_SPECIALISED = 4


@dataclass
class Routine:
    name: str
    callee: Callee
    is_open: bool = True
    is_recursive: bool = False
    is_settled: bool = True  # nothing in it depends on facts that other code can widen
    text: str = ""
    reasons: list[str] = field(default_factory=list)
    needs: list["Routine"] = field(default_factory=list)


def recurses(e: Emitter, callee: Callee) -> bool:
    """Whether this function has been seen to call itself."""
    if any(frame.callee == callee for frame in e.frames):
        e.facts.establish(("recurses", callee))
    return e.facts.holds(("recurses", callee))


def is_running(e: Emitter | None, code: object) -> bool:
    """Whether the current place is inside a call of this code."""
    return e is not None and (
        any(frame.callee.code is code for frame in e.frames) or is_running(e.caller, code)
    )


def _key(e: Emitter, callee: Callee, types: tuple[Type, ...]) -> Hashable:
    """Recursion that keeps making new types joins the routine that is being compiled, so that it ends."""
    enclosing = []
    caller: Emitter | None = e
    while caller is not None:
        if (routine := e.walk.routines.get(caller.key)) and routine.callee == callee:
            enclosing.append(caller.key)
        caller = caller.caller
    exact = e.facts.path(callee, tuple(map(_rooted, types)), e.walk.is_setting_up)
    if exact in enclosing or len(enclosing) < (_MOST_SPECIALISED if callee.is_runtime else 1):
        return exact
    return enclosing[0]


def _rooted(of: Type) -> Type:
    """Sites that have merged share a layout, and so one copy of a routine."""
    return of.root if isinstance(of, Site) else of


def call(e: Emitter, callee: Callee, variables: dict[str, Value]) -> Value:
    variables = dict(sorted(variables.items()))
    seen = tuple(generalised(value.type) for value in variables.values())
    key = _key(e, callee, seen)
    parameters = {name: e.facts.widen((key, name), of) for name, of in zip(variables, seen, strict=True)}
    arguments = [
        operand
        for value, of in zip(variables.values(), parameters.values(), strict=True)
        for operand in ir.typed(of.leaves, e.convert(value, of))
    ]
    routine = e.walk.routines.get(key) or _reuse(e, key) or _compile(e, key, callee, parameters)
    routine.is_recursive |= routine.is_open
    if (outer := e.walk.routines.get(e.key)) is not None:
        outer.needs.append(routine)
        outer.is_settled &= routine.is_settled and not routine.is_open
    for reason in routine.reasons:
        e.report(Unsupported(reason))
    result = e.facts.get((key, "result"))
    returned = _returned(result)
    if routine.is_open:
        depth = memory.load_context(e, context.CALL_DEPTH, "i64")
        e.require(e.emit(f"icmp slt i64 {depth}, {_DEEPEST_RECURSION}"))
        memory.store_context(e, context.CALL_DEPTH, "i64", e.emit(f"add i64 {depth}, 1"))
        memory.poll(e)
    whole = e.emit(f"call {returned} @{routine.name}({', '.join([f'ptr {CONTEXT}', *arguments])})")
    if routine.is_open:
        memory.store_context(e, context.CALL_DEPTH, "i64", depth)
    _check_status(e, e.emit(f"extractvalue {returned} {whole}, 0"), e.facts.get((key, "raises")))
    if result is None:
        raise Dead
    leaves = (e.emit(f"extractvalue {returned} {whole}, {1 + index}") for index in range(len(result.leaves)))
    return Value(result, tuple(leaves))


def _returned(result: Type | None) -> str:
    return "{" + ", ".join(["i32", *(result.leaves if result else ())]) + "}"


def _check_status(e: Emitter, status: str, raises: Type | None) -> None:
    succeeded = e.emit(f"icmp eq i32 {status}, {context.DONE}")
    if raises is None:
        e.require(succeeded)
        return
    failed = e.fork(succeeded, ir.LIKELY)
    passed, e.block = e.block, failed
    errors = variant_types(raises)
    blocks = e.switch("i32", status, [*(_status(e, error) for error in errors), context.BAILED])
    arms = [(block, Value(error)) for block, error in zip(blocks, errors, strict=False)]
    e.each(arms, lambda error: frames.throw(e, known(error.type).cls))
    e.block = passed


def _status(e: Emitter, error: Type) -> int:
    return context.BAILED + 1 + e.facts.tag(error)


def _reuse(e: Emitter, key: Hashable) -> Routine | None:
    routine: Routine | None = e.facts.keep("settled routines", dict[Hashable, Routine]).get(key)
    if routine is not None:
        e.walk.routines[key] = routine
    return routine


def _compile(e: Emitter, key: Hashable, callee: Callee, parameters: dict[str, Type]) -> Routine:
    name = f"{''.join(filter(str.isalnum, ascii(callee.code.co_name)))}.{key}"
    routine = e.walk.routines[key] = Routine(name, callee)
    changed_before, e.facts.changed = e.facts.changed, False
    inner = Emitter(e.walk, key, e)
    variables = {
        n: Value(of, tuple(inner.function.new_name() for _ in of.leaves)) for n, of in parameters.items()
    }
    frame = frames.Frame(inner, callee, inner.path())
    frame.run(variables)
    returned = _write_exits(inner, routine, frame.returns)
    declared = [text for value in variables.values() for text in ir.typed(value.type.leaves, value.leaves)]
    signature = ", ".join([f"ptr noalias {CONTEXT}", *declared])
    failure = f"%failure = insertvalue {returned} undef, i32 {context.BAILED}, 0\nret {returned} %failure"
    routine.text = inner.function.text(f"define internal {returned} @{name}({signature}) nounwind", failure)
    routine.is_open, routine.reasons = False, inner.reasons[:1]
    passed = [*parameters.values(), *filter(None, [e.facts.get((key, "result"))])]
    routine.is_settled &= callee.is_runtime and not e.facts.changed and not inner.sees_outside
    routine.is_settled &= not any(contains(of, (Site, Generator)) for of in passed)
    if routine.is_settled:
        e.facts.keep("settled routines", dict[Hashable, Routine])[key] = routine
    e.facts.changed |= changed_before
    return routine


def _write_exits(e: Emitter, routine: Routine, returns: list[Edge]) -> str:
    for what, edges in (("result", returns), ("raises", e.escaping)):
        key = (e.key, what)
        changed, was_known = e.facts.changed, e.facts.get(key)
        for edge in edges:
            e.facts.widen(key, edge.values[0].type)
        # Callers have not seen these types yet, unless they are inside.
        if routine.is_recursive:
            e.facts.changed |= e.facts.get(key) != was_known
        elif not any(contains(edge.values[0].type, Site) for edge in edges):
            e.facts.changed = changed
    result = e.facts.get((e.key, "result"))
    returned = _returned(result)
    exits = [(edge.block, [f"i32 {_status(e, edge.values[0].type)}"]) for edge in e.escaping]
    for edge in returns:
        assert result is not None
        leaves = ir.typed(result.leaves, e.convert(edge.values[0], result))
        exits.append((edge.block, [f"i32 {context.DONE}", *leaves]))
    for e.block, members in exits:
        whole = "undef"
        for index, member in enumerate(members):
            whole = e.emit(f"insertvalue {returned} {whole}, {member}, {index}")
        e.block.exit = f"ret {returned} {whole}"
    return returned
