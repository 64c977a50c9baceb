"""Which columns of a row a function can look at, proved from its graph.

The row may be copied between variables, passed to plain functions that obey the same rules, and asked
for constant keys with `row[key]`, `row.get(key)` or `key in row`. Any other use may see every column.
"""

import operator
from types import FunctionType
from typing import Any, NamedTuple

from mapfold.compiler.bytecode import read_graph
from mapfold.compiler.effects import shared_write
from mapfold.compiler.graph import CAUGHT, Graph, Kind, Next, Op, UnreadableBytecode
from mapfold.compiler.signatures import captured, global_value
from mapfold.compiler.traversal import exit_reads, exit_targets

# These reach a function's variables without naming them.
_INTROSPECTION = frozenset(
    "locals vars eval exec breakpoint set_trace _getframe currentframe stack f_locals tb_frame".split()
)
_DEEPEST_CALL = 16


class _Known(NamedTuple):
    value: Any


class _Cell(NamedTuple):
    content: Any


_ROW, _GETTER = object(), object()  # the row, and its method `get`
_MAYBE_ROW = object()  # one of those on some paths, and something else on others

# What the variables hold. One that is missing holds nothing that leads to the row.
State = dict[str, object]


class _Escapes(Exception):
    pass


def columns_used(mapper: Any) -> frozenset[str] | None:
    """The keys of `row` that `mapper(key, row)` can depend on, or None if that may be any.

    >>> sorted(columns_used(lambda _, row: [(row["city"], row.get("people", 0))]))
    ['city', 'people']
    """
    columns: set[str] = set()
    try:
        _Walk(mapper, {1}, 2, columns, 0).run()
    except (_Escapes, UnreadableBytecode):
        return None
    # The walk took globals and cells as they are now.
    return None if shared_write(mapper) else frozenset(columns)


class _Walk:
    """One call, with `count` positional arguments, of which those at `rows` are the row."""

    def __init__(self, function: object, rows: set[int], count: int, columns: set[str], depth: int) -> None:
        if type(function) is not FunctionType or depth > _DEEPEST_CALL:
            raise _Escapes
        code = function.__code__
        if count > code.co_argcount or _INTROSPECTION.intersection(code.co_names):
            raise _Escapes
        self._function, self._columns, self._depth = function, columns, depth
        self._graph: Graph = read_graph(code)
        entry: State = {name: _Cell(content) for name, content in captured(function)}
        self._states = {0: entry | {code.co_varnames[index]: _ROW for index in rows}}
        self._pending = [0]

    def run(self) -> None:
        while self._pending:
            block = self._graph.blocks[index := self._pending.pop()]
            state = dict(self._states[index])
            for op in (*block.ops, None):
                if block.handler is not None:
                    self._flow(block.handler, {name: held for name, held in state.items() if name != CAUGHT})
                if op is not None:
                    self._step(op, state)
            if any(_leads_to_row(state.get(name)) for name in exit_reads(block.exit)):
                raise _Escapes
            for target in exit_targets(block.exit):
                item = (
                    block.exit.target if isinstance(block.exit, Next) and target == block.exit.body else None
                )
                self._flow(target, {name: held for name, held in state.items() if name != item})

    def _flow(self, target: int, state: State) -> None:
        before = self._states.get(target)
        after = state if before is None else _merged(before, state)
        if before is None or after.keys() != before.keys() or any(after[n] is not before[n] for n in after):
            self._states[target] = after
            self._pending.append(target)

    def _step(self, op: Op, state: State) -> None:
        held = self._result(op, [state.get(name) for name in op.args])
        if op.target is not None:
            state.pop(op.target, None)
            if held is not None:
                state[op.target] = held

    def _result(self, op: Op, args: list[object]) -> object:
        if op.kind in (Kind.COPY, Kind.MOVE):
            return args[0]
        if op.kind is Kind.CONSTANT:
            return _Known(op.detail)
        if op.kind is Kind.LOAD_GLOBAL:
            return _Known(global_value(self._function, op.detail, None))
        if op.kind is Kind.LOAD_CELL and isinstance(args[0], _Cell):
            return _Known(args[0].content)
        if not any(map(_leads_to_row, args)):
            return None
        if op.kind is Kind.ATTRIBUTE and args[0] is _ROW and op.detail == "get":
            return _GETTER
        if op.kind is Kind.APPLY and op.detail in (operator.getitem, operator.contains) and args[0] is _ROW:
            self._look_up(args[1:])
        elif op.kind is Kind.CALL and not op.detail:
            self._call(args[0], args[1:])
        else:
            raise _Escapes
        return None

    def _look_up(self, args: list[object]) -> None:
        key = args[0] if args else None
        if not isinstance(key, _Known) or type(key.value) is not str or any(map(_leads_to_row, args)):
            raise _Escapes
        self._columns.add(key.value)

    def _call(self, callee: object, args: list[object]) -> None:
        if callee is _GETTER:
            self._look_up(args)
        elif not isinstance(callee, _Known) or any(arg is _GETTER or arg is _MAYBE_ROW for arg in args):
            raise _Escapes
        elif type(callee.value) is operator.itemgetter:
            for key in callee.value.__reduce__()[1]:
                self._look_up([_Known(key)])
        else:
            rows = {index for index, arg in enumerate(args) if arg is _ROW}
            _Walk(callee.value, rows, len(args), self._columns, self._depth + 1).run()


def _leads_to_row(held: object) -> bool:
    return held is _ROW or held is _GETTER or held is _MAYBE_ROW


def _merged(first: State, second: State) -> State:
    merged: State = {}
    for name in first.keys() | second.keys():
        one, other = first.get(name), second.get(name)
        if one is other or (
            isinstance(one, _Known) and isinstance(other, _Known) and one.value is other.value
        ):
            merged[name] = one
        elif _leads_to_row(one) or _leads_to_row(other):
            merged[name] = _MAYBE_ROW
    return merged
