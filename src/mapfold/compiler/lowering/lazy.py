"""Lists that are never built, because they are only looped over. See `intrinsics.lazy_list`.

Such a list is a record of the generator function and its arguments. Any other use of it establishes that
its place of creation needs a real list, which the next walk then builds there.
"""

from dataclasses import dataclass

from mapfold.compiler.lowering import calls
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import Record, Value, fields_of, record


@dataclass(frozen=True)
class Lazy:
    path: int


def is_lazy(value: Value) -> bool:
    return isinstance(value.type, Record) and isinstance(value.type.cls, Lazy)


def create(e: Emitter, items: Value, *arguments: Value) -> Value:
    lazy = Lazy(e.path())
    value = record(lazy, [items, *arguments])
    return settle(e, value) if e.facts.holds(lazy) else value


def iterate(e: Emitter, value: Value) -> Value:
    items, *arguments = fields_of(value)
    return calls.call(e, items, arguments)


def settle(e: Emitter, value: Value) -> Value:
    """The value, as a real list if it was a lazy one."""
    if not is_lazy(value):
        return value
    assert isinstance(value.type, Record)
    e.facts.establish(value.type.cls)
    return calls.apply(e, list, iterate(e, value))
