"""Follows every path through a function that was given the values."""

import functools
import operator
import sys
from collections.abc import Iterator

from mapfold.compiler.combining.folds import YIELDED, Fold, Round, before, fold, observed_by_sum
from mapfold.compiler.combining.frames import Frame, Variables, attribute, enter, unwrap
from mapfold.compiler.combining.terms import (
    ITEM,
    POSITION,
    SAME,
    SAME_INT,
    Bag,
    EmptyList,
    Items,
    Known,
    Linear,
    Method,
    Nested,
    Stream,
    Term,
    is_int,
    is_one_of,
    is_same,
    require,
    require_same,
)
from mapfold.compiler.graph import CAUGHT, Branch, Kind, Next, Op, Return
from mapfold.compiler.signatures import split_arguments
from mapfold.compiler.traversal import exit_reads, exit_targets
from mapfold.runtime import syntax
from mapfold.runtime.summaries import COUNT, MAX, MIN, SUM

_MOST_BLOCKS = 3000
_MOST_DEPTH = 12
_INFINITY = Known(float("inf"))  # Stands for either sign, as folds try every relation.
_INT_ARITHMETIC = (operator.add, operator.iadd, operator.sub, operator.isub, operator.mul, operator.neg)


class Proof:
    def __init__(self) -> None:
        self.observed = 0
        self._blocks_run = self._depth = 0

    def call(self, callee: Term, args: list[Term], keywords: Variables) -> set[Term]:
        """Everything that the call may return."""
        if isinstance(callee, Method):  # a bag's `sort`
            require(not args and not keywords)
            return {SAME}
        require_same(callee)
        if all(map(is_same, [*args, *keywords.values()])):
            return {SAME if keywords else _same_result(callee, args)}
        callee, args, keywords = unwrap(callee, args, keywords)
        if isinstance(callee, Known) and (result := self._consume(callee, args, keywords)) is not None:
            return {result}
        frame, variables = enter(callee, args, keywords)
        if frame.flow.graph.is_generator and (stream := _as_stream(frame, dict(variables))):
            return {stream}
        self._depth += 1
        require(self._depth < _MOST_DEPTH)
        results = self._explore(frame, variables)
        self._depth -= 1
        if frame.flow.graph.is_generator:
            require_same(*results)
            return {SAME}
        return results

    def _explore(self, frame: Frame, entry: Variables) -> set[Term]:
        results, seen, pending = set(), set(), [(0, entry)]
        while pending:
            index, variables = pending.pop()
            variables = {name: variables[name] for name in frame.flow.live[index] if name in variables}
            if (state := (index, *variables.items())) in seen:
                continue
            seen.add(state)
            self._blocks_run += 1
            require(self._blocks_run < _MOST_BLOCKS)
            block, states = frame.flow.graph.blocks[index], [variables]
            for op in (*block.ops, None):
                if block.handler is not None:
                    pending += [(block.handler, _without_empty_lists(each)) for each in states]
                if op is not None:
                    states = [after for each in states for after in self._step(frame, op, each)]
                    require(len(states) < _MOST_BLOCKS)
            for variables in states:
                read = [variables.get(name, SAME) for name in exit_reads(block.exit)]
                if isinstance(block.exit, Return):
                    results.add(_released(read[0], variables))
                elif isinstance(block.exit, Next) and isinstance(read[0], Stream):
                    self._run_loop(frame, index, block.exit, variables)
                    pending.append((block.exit.done, variables))
                else:
                    if not (isinstance(block.exit, Branch) and isinstance(read[0], Bag)):
                        require_same(*[_released(term, variables) for term in read])
                    if isinstance(block.exit, Next):
                        variables[block.exit.target] = SAME
                    pending += [(target, variables) for target in exit_targets(block.exit)]
        return results

    def _step(self, frame: Frame, op: Op, variables: Variables) -> Iterator[Variables]:
        """The states that can follow `op`. It may reuse `variables`."""
        target = op.target or ""
        if op.kind is Kind.UNBIND or (op.kind is Kind.MOVE and op.args[0] not in variables):
            variables.pop(target, None)
            yield variables
            return
        for result in self._evaluate(frame, op, variables):
            yield variables | {target: result}

    def _evaluate(self, frame: Frame, op: Op, variables: Variables) -> set[Term]:
        if op.kind in (Kind.CONSTANT, Kind.LOAD_GLOBAL, Kind.LOAD_CELL):
            return {frame.look_up(op)}
        if op.kind in (Kind.COPY, Kind.MOVE):
            return {variables.get(op.args[0], SAME)}
        args = [_released(variables.get(name, SAME), variables) for name in op.args]
        match op.kind:
            case Kind.APPLY if op.detail is syntax.build_list and not args:
                _released(made := EmptyList(op.target or ""), variables)  # An earlier one is another list.
                return {made}
            case Kind.APPLY:
                return self.call(Known(op.detail), args, {})
            case Kind.CALL:
                return self.call(args[0], *split_arguments(args[1:], op.detail))
            case Kind.ATTRIBUTE if isinstance(args[0], Bag) and op.detail == "sort":
                return {Method(args[0], op.detail)}
        require_same(*args)
        match op.kind:
            case Kind.ATTRIBUTE:
                return {attribute(args[0], op.detail)}
            case Kind.FUNCTION:
                return {Nested(op.detail.code, Known(frame.home))}
            case Kind.IMPORT if op.detail[0] in sys.modules and "." not in op.detail[0] and not op.detail[2]:
                return {Known(sys.modules[op.detail[0]])}
        # Globals and captured variables are taken as known, so they must stay put.
        require(op.kind is not Kind.STORE_GLOBAL)
        require(op.kind is not Kind.STORE_CELL or op.args[0] not in frame.cells)
        return {SAME}

    def _run_loop(self, frame: Frame, header: int, loop: Next, variables: Variables) -> None:
        result = _fold_loop(frame, header, loop, variables)
        require(YIELDED not in result.outputs)
        self.observed |= result.observed
        variables.update(result.finals)
        for name, term in variables.items():
            if term in result.outputs:
                variables[name] = Bag(result.outputs[term])

    def _consume(self, callee: Known, args: list[Term], keywords: Variables) -> Term:
        """The result of a library function that takes the values, or None if this is not such a call."""
        function = callee.value
        match args:
            case [step, Stream() | Bag() as source] if function is map and not keywords:
                case = Round({}, {})
                case.emit(YIELDED, case.call(step, [source.element], {}))
                return Stream(case.outputs[YIELDED])
            case [step, Stream() | Bag() as source, *start] if function is functools.reduce and not keywords:
                return self._reduce(step, source.element, start)
            case [Stream() | Bag() as source, *rest]:
                require_same(*rest, *keywords.values())
            case _:
                return None
        element, options = source.element, [*rest, *keywords.values()]
        has_int_start = len(options) <= 1 and set(keywords) <= {"start"} and all(map(is_int, options))
        if function is enumerate and has_int_start:
            return Stream(Items((POSITION, element)))
        if not options:
            if function is iter:
                return Stream(element)
            if is_one_of(callee, list, tuple):
                return Bag(element)
            if isinstance(source, Bag) and function is len:
                return self._observe(COUNT, SAME_INT)
            if isinstance(source, Bag) and is_one_of(callee, bool, operator.truth, operator.not_):
                return SAME  # There are always some stand-ins.
        if not isinstance(element, Linear):
            return None
        if function is sum and has_int_start:
            return self._observe(observed_by_sum(element), SAME_INT)
        if function is sorted and not options:
            return Bag(element, is_sorted=True)
        if is_one_of(callee, min, max) and not rest and set(keywords) <= {"default"}:
            return self._extreme(element, function is max, SAME if keywords else SAME_INT)
        if function is operator.getitem and isinstance(source, Bag) and source.is_sorted:
            require(len(rest) == 1 and isinstance(rest[0], Known) and is_int(rest[0]))
            require(rest[0].value in (0, -1))
            return self._extreme(element, rest[0].value == -1, SAME_INT)
        if not options and is_one_of(callee, getattr(sys.modules.get("statistics"), "mean", SAME)):
            return self._observe(COUNT | SUM, SAME)  # It works in exact fractions.
        return None

    def _reduce(self, step: Term, element: Term, start: list[Term]) -> Term:
        require_same(*start)
        starts = {"so far": start[0] if start else SAME_INT}
        ends = []

        def advance(case: Round) -> Variables:
            ends.append(case.call(step, [before("so far"), element], {}))
            return {"so far": ends[-1]}

        result = fold(starts, advance)
        if not start:  # The first value starts the fold, so it must count as the others do.
            require(element == ITEM and (result.observed in (MIN, MAX) or ends[0] == Linear("so far", 1, 0)))
        return self._observe(result.observed, result.finals["so far"])

    def _extreme(self, element: Linear, largest: bool, result: Term) -> Term:
        return self._observe(MAX if largest == (element.times > 0) else MIN, result)

    def _observe(self, bits: int, result: Term) -> Term:
        self.observed |= bits
        return result


def _fold_loop(frame: Frame, header: int, loop: Next, variables: Variables) -> Fold:
    require(header in frame.flow.loops and not frame.flow.graph.blocks[header].ops)
    carried = frame.flow.loops[header].assigned.intersection(frame.flow.live[header]) - {CAUGHT}
    starts = {name: variables.get(name, SAME) for name in carried}
    require(all(term is SAME or term is SAME_INT or isinstance(term, Known) for term in starts.values()))

    def advance(case: Round) -> Variables:
        inside = variables | {name: before(name) for name in carried if starts[name] is not SAME}
        inside[loop.target] = variables[loop.iterator].element
        case.run(frame, inside, loop.body, header)
        return {name: inside.get(name, SAME) for name in carried}

    return fold(starts, advance)


def _as_stream(frame: Frame, variables: Variables) -> Stream | None:
    """What a generator amounts to if all it does is loop over the values and yield once for each."""
    blocks = frame.flow.graph.blocks
    for op in blocks[0].ops:
        source = variables.get(op.args[0]) if op.args else None
        if op.target is None or not isinstance(source, (Stream, Bag)):
            return None
        if op.kind is not Kind.COPY and (op.kind is not Kind.APPLY or op.detail is not iter):
            return None
        variables[op.target] = Stream(source.element)
    if exit_targets(blocks[0].exit) != [1] or exit_reads(blocks[0].exit):
        return None
    loop = blocks[1].exit
    if not isinstance(loop, Next) or not isinstance(variables.get(loop.iterator), Stream):
        return None
    end = blocks[loop.done]
    if not isinstance(end.exit, Return) or [op.kind for op in end.ops] != [Kind.CONSTANT]:
        return None
    result = _fold_loop(frame, 1, loop, variables)
    require(not result.finals and list(result.outputs) == [YIELDED])
    return Stream(result.outputs[YIELDED])


def _released(term: Term, variables: Variables) -> Term:
    """`term`, as code that the proof does not follow gets it. Such code may fill an empty list."""
    if not isinstance(term, EmptyList):
        return term
    variables.update({name: SAME for name, held in variables.items() if held == term})
    return SAME


def _without_empty_lists(variables: Variables) -> Variables:
    return {name: SAME if isinstance(term, EmptyList) else term for name, term in variables.items()}


def _same_result(callee: Term, args: list[Term]) -> Term:
    """Works out enough about calls on other data to tell what an accumulator starts from."""
    match args:
        case [Known(value=str(text))] if is_one_of(callee, float) and type(text) is str:
            is_infinity = text.lower() in ("inf", "+inf", "-inf", "infinity", "-infinity")
            return _INFINITY if is_infinity else SAME
        case [Known(value=float(number))] if is_one_of(callee, operator.neg) and type(number) is float:
            return _INFINITY if abs(number) == _INFINITY.value else SAME
    return SAME_INT if is_one_of(callee, *_INT_ARITHMETIC) and all(map(is_int, args)) else SAME
