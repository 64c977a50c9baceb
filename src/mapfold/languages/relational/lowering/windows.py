"""Window functions: a sort, and then a shuffle by partition, which keeps that order.

Ranks are computed as the rows stream. Any other function holds one partition.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mapfold.languages.relational.datatypes import INT
from mapfold.languages.relational.expressions import Aggregation, Column, Expression, Literal
from mapfold.languages.relational.library import windows
from mapfold.languages.relational.lowering.accumulating import Accumulator
from mapfold.languages.relational.lowering.code import Code, packed
from mapfold.languages.relational.lowering.evaluation import Row
from mapfold.languages.relational.lowering.flows import Flow, Lowering, Needed, among
from mapfold.languages.relational.lowering.keys import equality_key, ordering_key
from mapfold.languages.relational.lowering.shapes import shape_of_packed, shape_of_row
from mapfold.languages.relational.relations import Frame, Window, Windowed
from mapfold.languages.relational.trees import columns_in
from mapfold.plan.chains import chain, link
from mapfold.plan.nodes import Node, Reduce

_RANKS = ("row_number", "rank", "dense_rank")


class _Place(NamedTuple):
    """Variables: the partition, and the current row's item, its three ranks and the end of its peers."""

    items: str
    item: str
    number: str
    rank: str
    dense_rank: str
    peers_end: str


class _Function:
    """One output. Its `inputs` are computed before the shuffle, and it adds them to `all_inputs`."""

    def __init__(self, windowed: Windowed, all_inputs: list[Expression]) -> None:
        self._windowed, self._all_inputs, self._first = windowed, all_inputs, len(all_inputs)
        function, self.inputs = windowed.function, list(windowed.arguments)
        self._accumulator = Accumulator([function] if isinstance(function, Aggregation) else [])
        if isinstance(function, Aggregation):
            self.inputs = self._accumulator.inputs
        elif function in ("lag", "lead"):
            self.inputs += [Literal(1, INT), Literal(None, self.inputs[0].type)][len(self.inputs) - 1 :]
        all_inputs += self.inputs

    def start(self, code: Code) -> None:
        self._running = self._accumulator.start(code)
        self._low, self._high = code.fresh("0"), code.fresh("0")

    def _inputs_of(self, code: Code, item: str) -> list[str]:
        names = code.unpacked(f"{item}[2]", len(self._all_inputs))
        return names[self._first : self._first + len(self.inputs)]

    def result(self, row: Row, place: _Place) -> str:
        code, function = row.code, self._windowed.function
        count, number = f"len({place.items})", place.number
        if function in _RANKS:
            return place[2 + _RANKS.index(function)]
        if function == "percent_rank":
            return code.fresh(f"({place.rank} - 1) / max({count} - 1, 1)")
        if function == "cume_dist":
            return code.fresh(f"{place.peers_end} / {count}")
        if function == "ntile":
            return code.fresh(code.call(windows.tile, number, count, *self._inputs_of(code, place.item)))
        if function in ("lag", "lead"):
            _, offset, default = self._inputs_of(code, place.item)
            at = code.fresh(
                f"-1 if {offset} is None else {number} - 1 {'-' if function == 'lag' else '+'} {offset}"
            )
            result = code.fresh(default)
            with code.block(f"if 0 <= {at} < {count}"):
                code.write(f"{result} = {self._inputs_of(code, f'{place.items}[{at}]')[0]}")
            return result
        low, high = _edges(code, self._windowed.frame, place)
        return (
            self._aggregated(row, place, low, high)
            if isinstance(function, Aggregation)
            else self._outermost(code, place, low, high)
        )

    def _outermost(self, code: Code, place: _Place, low: str, high: str) -> str:
        result, at = code.fresh("None"), code.variable()
        places = (
            f"{low}, {high}" if self._windowed.function == "first_value" else f"{high} - 1, {low} - 1, -1"
        )
        with code.block(f"for {at} in range({places})"):
            code.write(f"{result} = {self._inputs_of(code, f'{place.items}[{at}]')[0]}")
            code.write(f"if {result} is not None: break" if self._windowed.skip_nulls else "break")
        return result

    def _aggregated(self, row: Row, place: _Place, low: str, high: str) -> str:
        """A frame that only grows keeps its state. Any other is folded anew, so floats add up in order."""
        code, accumulator, running = row.code, self._accumulator, self._running
        with code.block(f"if {low} != {self._low}"):
            accumulator.start(code, running)
            code.write(f"{self._low} = {self._high} = {low}")
        with code.block(f"while {self._high} < {high}"):
            running.add(code, self._inputs_of(code, f"{place.items}[{self._high}]"))
            code.write(f"{self._high} += 1")
        states = (
            code.fresh(f"list({state})" if part.function == "collect" else state)
            for part, state in zip(running.parts, running.states, strict=True)
        )
        return row.binding(accumulator.states, states).value(accumulator.results[0])


def _edges(code: Code, frame: Frame, place: _Place) -> list[str]:
    """The frame's first place, and the place after its last."""
    count, edges = f"len({place.items})", []
    for offset, is_end in ((frame.start, False), (frame.end, True)):
        peers = place.peers_end if is_end else f"{place.rank} - 1"
        if offset is None:
            edge = count if is_end else "0"
        elif frame.rows:
            edge = f"min(max({place.number} + {code.constant(offset - 1 + is_end)}, 0), {count})"
        elif offset == 0:
            edge = peers
        else:
            edge = code.call(
                windows.range_edge,
                place.items,
                f"{place.number} - 1",
                code.constant(offset),
                str(is_end),
                peers,
            )
        edges.append(code.fresh(edge))
    return edges


def window_flow(lowering: Lowering, window: Window, needed: Needed) -> Flow:
    outputs = {column: each for column, each in window.outputs if column in needed}
    if not outputs:
        return lowering.flow(window.input, needed)
    inputs: list[Expression] = []
    functions = [_Function(each, inputs) for each in outputs.values()]
    carried = among(window.input.columns, needed)
    has_ranges = any(
        not each.frame.rows and (each.frame.start or each.frame.end) for each in outputs.values()
    )
    flow = lowering.stage(
        [_partitioned(lowering, window, inputs, carried, has_ranges)], "window", reduces=True
    )
    flow.value_shape = shape_of_packed([(), (), shape_of_row(inputs), shape_of_row(carried)])
    code = flow.code
    holds = any(each.function not in _RANKS for each in outputs.values())
    items = code.fresh("list(value)") if holds else "value"
    place = _Place(items, code.variable(), code.variable(), code.variable(), code.variable(), code.fresh("0"))
    for function in functions:
        function.start(code)
    code.open(f"for {', '.join(place[1:5])} in {code.call(windows.ranked, items)}")
    if holds:
        end = code.call(windows.peers_end, items, f"{place.number} - 1", place.peers_end)
        code.write(f"{place.peers_end} = {end}")
    flow.bind(carried, f"{place.item}[3]")
    flow.row = flow.row.binding(outputs, [function.result(flow.row, place) for function in functions])
    return flow


def _partitioned(
    lowering: Lowering,
    window: Window,
    inputs: Sequence[Expression],
    carried: Sequence[Column],
    has_ranges: bool,
) -> Node:
    flow = lowering.flow(window.input, {*carried, *columns_in(window.partition, window.order, *inputs)})
    partition, order = equality_key(flow.row, window.partition), ordering_key(flow.row, window.order)
    value = "None"
    if has_ranges:
        value = flow.code.named(flow.row.value(window.order[0].value))
        value = f"None if {value} is None else {'-' * window.order[0].descending}{value}"
    item = packed([order, value, flow.packed(inputs), flow.packed(carried)])
    if not window.order:
        return flow.emit(partition, item)
    return Reduce(
        (flow.emit(order, f"({partition}, {item})"),), chain(link("for key, value in value:", label="sort"))
    )
