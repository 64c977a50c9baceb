"""Walks one function's graph in place of a call to it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from mapfold.compiler.flow import flow_of
from mapfold.compiler.graph import (
    CAUGHT,
    Block,
    Branch,
    Jump,
    Kind,
    Next,
    Raise,
    Return,
    UnreadableBytecode,
    Yield,
)
from mapfold.compiler.lowering import classes, generators, ir, memory, operators, ops
from mapfold.compiler.lowering.callees import Callee
from mapfold.compiler.lowering.emitter import Edge, Emitter
from mapfold.compiler.lowering.types import (
    UNBOUND,
    Const,
    Dead,
    Generator,
    Raised,
    Type,
    Unsupported,
    Value,
    generalised,
    known,
    without,
)

Variables = dict[str, Value]

_DEEPEST_INLINING = 120


class Frame:
    """Blocks are visited once, in order, so only a loop's header needs to assume anything."""

    def __init__(self, e: Emitter, callee: Callee, path: int, generator: Generator | None = None) -> None:
        if len(e.frames) > _DEEPEST_INLINING:
            raise Unsupported("calls that nest too deeply")
        try:
            self.flow = flow_of(callee.code)
        except UnreadableBytecode as error:
            raise Unsupported(str(error)) from None
        self.e, self.callee, self.path, self.generator = e, callee, path, generator
        self.variables: Variables = {}
        self.line = callee.code.co_firstlineno
        self.index = 0
        self.returns: list[Edge] = []
        self.on_yield: Callable[[Value, int], None] | None = None
        self._waiting: defaultdict[int, list[Edge]] = defaultdict(list)
        # For each loop's header, how to go round again with these variables.
        self._repeats: dict[int, Callable[[Variables], None]] = {}

    @property
    def handler(self) -> int | None:
        return self.flow.graph.blocks[self.index].handler

    def run(self, variables: Variables) -> None:
        e = self.e
        outer = e.place, e.in_runtime, e.is_unchecked
        self._waiting[0].append(self._edge(0, variables))
        e.frames.append(self)
        e.sees_outside |= not self.callee.is_runtime
        for index, block in enumerate(self.flow.graph.blocks):
            if edges := self._waiting.pop(index, None):
                self.index = index
                try:
                    self._visit(block, edges)
                except Dead as stop:
                    e.report(stop)
        e.frames.pop()
        e.place, e.in_runtime, e.is_unchecked = outer

    def _edge(self, target: int, variables: Variables) -> Edge:
        return Edge(self.e.block, [variables.get(name, UNBOUND) for name in self.flow.live[target]])

    def jump(self, target: int, variables: Variables) -> None:
        """Send the current block to a block of the graph."""
        if target > self.index:
            self._waiting[target].append(self._edge(target, variables))
            return
        if target not in self._repeats:
            raise Unsupported("a loop that is entered in its middle")
        if not self.callee.is_runtime and not self._follows_polling_generator(target, variables):
            memory.poll(self.e)
        self._repeats[target](variables)

    def _follows_polling_generator(self, header: int, variables: Variables) -> bool:
        """A loop over a user's generator goes round only as often as the loops in that."""
        advance = self.flow.graph.blocks[header].exit
        if not isinstance(advance, Next) or advance.iterator in self.flow.loops[header].assigned:
            return False
        iterator = variables.get(advance.iterator, UNBOUND).type
        return isinstance(iterator, Generator) and not iterator.callee.is_runtime

    def _visit(self, block: Block, edges: list[Edge]) -> None:
        self.variables = dict(zip(self.flow.live[self.index], self.e.merge(edges), strict=True))
        if self.index in self.flow.loops:
            carried = self._carried_types()
            if isinstance(block.exit, Next) and not block.ops and block.handler is None:
                name = block.exit.iterator
                if isinstance(carried.get(name, self.variables[name].type), Generator):
                    self._loop_over_generator(block, block.exit, carried)
                    return
            self._open_loop(carried)
        self._run_block(block)

    def _carried_types(self) -> dict[str, Type]:
        e, loop = self.e, self.flow.loops[self.index]
        types = {}
        for name, value in self.variables.items():
            # Resuming a generator enters its loop from the side, so there nothing stays as it was.
            if name in loop.assigned or loop.yields:
                seen = generalised(value.type) if name in loop.assigned else value.type
                types[name] = e.facts.widen((self.path, self.index, name), seen)
                e.convert(value, types[name])  # fail now, if at all, and leave no phi half made
        return types

    def _loop_over_generator(self, header: Block, step: Next, carried: dict[str, Type]) -> None:
        """A loop with no header: each way in resumes the generator itself, so LLVM knows at which yield.

        The generator's code cannot see the loop's variables, so no handler here may need them.
        """
        e, index = self.e, self.index

        def go_on(target: int, edges: list[Edge]) -> None:
            item = dict(zip([step.target], e.merge(edges), strict=False))
            kept = {name: e.stowed((self.path, index, name), of) for name, of in carried.items()}
            self.jump(target, self.variables | kept | item)

        def repeat(variables: Variables) -> None:
            for name, of in carried.items():
                value = variables.get(name, UNBOUND)
                if e.facts.widen((self.path, index, name), value.type) != of:
                    return  # The walk will be repeated.
                e.stow((self.path, index, name), value, of)
            again(variables[step.iterator])

        for name, of in carried.items():
            e.stow((self.path, index, name), self.variables[name], of)
        self._reach_exit(header)
        items: list[Edge] = []
        ends: list[Edge] = []
        again = generators.resume(e, self.variables[step.iterator], items, ends)
        self._repeats[index] = repeat
        go_on(step.done, ends)
        go_on(step.body, items)

    def _open_loop(self, types: dict[str, Type]) -> None:
        e = self.e
        header = e.new_block()
        carried = {}
        for name, of in types.items():
            phis = [e.function.new_phi(header, leaf) for leaf in of.leaves]
            carried[name] = (Value(of, tuple(phi.name for phi in phis)), phis)
        self._repeats[self.index] = partial(self._close_loop, self.index, header, carried)
        self._repeats[self.index](self.variables)
        self.variables.update((name, value) for name, (value, _) in carried.items())
        e.block = header

    def _close_loop(
        self,
        index: int,
        header: ir.Block,
        carried: dict[str, tuple[Value, list[ir.Phi]]],
        variables: Variables,
    ) -> None:
        e = self.e
        incoming: list[tuple[ir.Phi, str]] = []
        for name, (assumed, phis) in carried.items():
            value = variables.get(name, UNBOUND)
            if e.facts.widen((self.path, index, name), value.type) == assumed.type:
                incoming += zip(phis, e.convert(value, assumed.type), strict=True)
        for phi, operand in incoming:
            phi.add(operand, e.block)
        e.block.exit = f"br label %{header.label}"

    def _run_block(self, block: Block) -> None:
        e, variables = self.e, self.variables
        for position, op in enumerate(block.ops):
            self.line, e.place = op.line, (self.path, self.index, position)
            is_handed_in = op.kind in (Kind.CALL, Kind.CALL_STARRED) and op.args[0] not in self.flow.globals
            e.in_runtime = self.callee.is_runtime and not is_handed_in
            e.is_unchecked = self.callee.is_unchecked and op.kind is Kind.APPLY
            result = ops.perform(e, self, op)
            if op.target is not None:
                variables[op.target] = result
        self._reach_exit(block)
        match block.exit:
            case Jump(to):
                self.jump(to, variables)
            case Branch(condition, if_true, if_false):
                self._branch(operators.truth(e, variables[condition]), if_true, if_false)
            case Next(iterator, target, body, done):
                items, ends = generators.advance(e, variables[iterator])
                if ends:
                    e.merge(ends)
                    self.jump(done, variables)
                self.jump(body, {**variables, target: e.merge(items)[0]})
            case Yield(value, resume):
                assert self.on_yield is not None
                self.on_yield(variables[value], resume)
            case Return(value):
                self.returns.append(Edge(e.block, [variables[value]]))
            case Raise(error):
                e.by_case(variables[error], lambda case: throw(e, classes.exception_class(e, case)))

    def _reach_exit(self, block: Block) -> None:
        self.line, self.e.place = block.exit_line, (self.path, self.index)
        self.e.in_runtime, self.e.is_unchecked = self.callee.is_runtime, False

    def _branch(self, condition: Value, if_true: int, if_false: int) -> None:
        e = self.e
        if isinstance(condition.type, Const):
            self.jump(if_true if known(condition.type) else if_false, self.variables)
            return
        otherwise = e.fork(condition.leaves[0])
        for block, target, holds in ((e.block, if_true, True), (otherwise, if_false, False)):
            e.block, variables = block, self.variables
            try:
                if narrowing := condition.narrowing:
                    subject, not_if_true, not_if_false = narrowing
                    narrowed = without(subject, not_if_true if holds else not_if_false)
                    variables = {name: narrowed if v is subject else v for name, v in variables.items()}
                self.jump(target, variables)
            except Dead as stop:
                e.report(stop)


def throw(e: Emitter, cls: type) -> NoReturn:
    """Send the current block to the nearest handler."""
    error = Value(Const(Raised(cls)))
    for frame in reversed(e.frames):
        if frame.handler is not None:
            frame.jump(frame.handler, {**frame.variables, CAUGHT: error})
            raise Dead
        if frame.generator is not None:
            if issubclass(cls, StopIteration):
                raise Dead  # CPython makes it a RuntimeError
            generators.finish(e, frame.generator)
    e.escaping.append(Edge(e.block, [error]))
    raise Dead


def throw_unless(e: Emitter, condition: str, cls: type) -> None:
    failed = e.fork(condition, ir.LIKELY)
    passed, e.block = e.block, failed
    try:
        throw(e, cls)
    except Dead:
        e.block = passed


def inline(e: Emitter, callee: Callee, variables: Variables) -> Value:
    frame = Frame(e, callee, e.path(id(callee.code)))
    frame.run(variables)
    return e.merge(frame.returns)[0]
