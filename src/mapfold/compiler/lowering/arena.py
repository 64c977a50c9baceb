"""The intrinsics that allocate, copy and mark memory, and `Array`."""

from mapfold.compiler.lowering import memory
from mapfold.compiler.lowering.emitter import CONTEXT, Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    ADDRESS,
    INT,
    NONE,
    Site,
    Value,
    generalised,
)
from mapfold.runtime import context
from mapfold.runtime import intrinsics as rt

_ITEMS = "[items]"
_UNLIKELY_WORD = 0x6D2B_79F5_1C83_A4E7
_LARGEST_ALLOCATION = 1 << 40


def _move(e: Emitter, target: str, source: str, size: str) -> None:
    e.call_symbol(
        "void", "llvm.memmove.p0.p0.i64", f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false"
    )


@lowers(rt.copy_bytes)
def _copy_bytes(e: Emitter, target: Value, source: Value, size: Value) -> Value:
    _move(e, e.operand(target, ADDRESS), e.operand(source, ADDRESS), e.operand(size, INT))
    return NONE


def _rounded_up(e: Emitter, size: str) -> str:
    return e.emit(f"and i64 {e.emit(f'add i64 {size}, 7')}, -8")


def _bounded(e: Emitter, count: Value) -> str:
    operand = e.operand(count, INT)
    e.require(e.emit(f"icmp ult i64 {operand}, {_LARGEST_ALLOCATION}"))
    return operand


@lowers(rt.allocate)
def _allocate(e: Emitter, size: Value) -> Value:
    return Value(ADDRESS, (memory.allocate(e, _rounded_up(e, _bounded(e, size))),))


@lowers(rt.shrink)
def _shrink(e: Emitter, address: Value, size: Value) -> Value:
    top = e.offset(e.operand(address, ADDRESS), _rounded_up(e, e.operand(size, INT)))
    memory.store_context(e, context.ARENA_TOP, "ptr", top)
    return NONE


@lowers(rt.release_all)
def _release_all(e: Emitter) -> Value:
    return _release_to(e, Value(ADDRESS, (memory.load_context(e, context.ARENA_START, "ptr"),)))


@lowers(rt.release_to)
def _release_to(e: Emitter, top: Value) -> Value:
    # The same bytes are about to hold other fields, which LLVM has been told cannot happen.
    e.do('fence syncscope("singlethread") seq_cst')
    memory.store_context(e, context.ARENA_TOP, "ptr", e.operand(top, ADDRESS))
    memory.store_context(e, context.GROWING_TEXT, "ptr", "null")
    return NONE


@lowers(rt.growing_text)
def _growing_text(e: Emitter) -> Value:
    return Value(ADDRESS, (e.offset(CONTEXT, context.GROWING_TEXT),))


@lowers(rt.start_visits)
def _start_visits(e: Emitter) -> Value:
    # A step that changes every byte, so that an old mark is no near miss for a new one.
    mark = e.emit(f"add i64 {memory.load_context(e, context.VISIT, 'i64')}, {_UNLIKELY_WORD}")
    memory.store_context(e, context.VISIT, "i64", mark)
    memory.store_context(e, context.VISITED_SPAN, "i64", "-1")
    memory.store_context(e, context.VISITED_SPAN + 8, "i64", "0")
    return NONE


@lowers(rt.visit_span)
def _visit_span(e: Emitter, start: Value, end: Value) -> Value:
    """Keeps only the smallest span that covers all the visits."""
    first, last = (e.emit(f"ptrtoint ptr {e.operand(bound, ADDRESS)} to i64") for bound in (start, end))
    low, high = (memory.load_context(e, context.VISITED_SPAN + offset, "i64") for offset in (0, 8))
    is_before, is_after = e.emit(f"icmp ule i64 {last}, {low}"), e.emit(f"icmp uge i64 {first}, {high}")
    e.require(e.emit(f"or i1 {is_before}, {is_after}"))
    for offset, choose, old, new in ((0, "umin", low, first), (8, "umax", high, last)):
        wider = e.call_symbol("i64", f"llvm.{choose}.i64", f"i64 {old}", f"i64 {new}")
        memory.store_context(e, context.VISITED_SPAN + offset, "i64", wider)
    return NONE


@lowers(rt.visit_once)
def _visit_once(e: Emitter, mutable: Value) -> Value:
    """The object keeps a mark of its last visit. What lay there before matches by no more than chance."""
    if isinstance(mutable.type, Site):
        mark = memory.load_context(e, context.VISIT, "i64")
        e.require(e.emit(f"icmp ne i64 {memory.swap_mark(e, mutable.type, mutable.leaves[0], mark)}, {mark}"))
    return NONE


# Arrays


def _site(array: Value) -> Site:
    assert isinstance(array.type, Site)
    return array.type


def _item_address(e: Emitter, array: Value, index: Value) -> str:
    return e.offset(
        array.leaves[0], e.emit(f"mul i64 {e.operand(index, INT)}, {memory.size_of(_site(array))}")
    )


@lowers(rt.Array)
def _new_array(e: Emitter, length: Value) -> Value:
    site = memory.site_here(e, rt.Array)
    return Value(
        site, (memory.allocate(e, e.emit(f"mul i64 {_bounded(e, length)}, {memory.size_of(site)}")),)
    )


@lowers(rt.Array.__getitem__)
def _get_item(e: Emitter, array: Value, index: Value) -> Value:
    return memory.load_field(e, _site(array), _item_address(e, array, index), _ITEMS)


@lowers(rt.Array.__setitem__, split=2)
def _set_item(e: Emitter, array: Value, index: Value, item: Value) -> Value:
    memory.store_field(e, _site(array), _item_address(e, array, index), _ITEMS, item, generalised(item.type))
    return NONE


@lowers(rt.Array.move)
def _move_items(
    e: Emitter, target: Value, start: Value, source: Value, source_start: Value, count: Value
) -> Value:
    memory.check_writable(e, _site(target))
    e.facts.share_layout(_site(target), _site(source), _ITEMS)
    size = e.emit(f"mul i64 {e.operand(count, INT)}, {memory.size_of(_site(target))}")
    _move(e, _item_address(e, target, start), _item_address(e, source, source_start), size)
    return NONE
