"""Which variables are live where, and where the loops are."""

from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from mapfold.compiler.bytecode import read_graph
from mapfold.compiler.graph import CAUGHT, Block, Graph, Kind, Next, Yield
from mapfold.compiler.spreading import without_list_spreads
from mapfold.compiler.traversal import exit_reads, exit_targets, successors


class Loop(NamedTuple):
    assigned: frozenset[str]
    yields: bool


class Flow(NamedTuple):
    graph: Graph
    live: list[list[str]]  # on entry to each block, in a fixed order
    loops: dict[int, Loop]  # by header
    globals: set[str | None]  # the temporaries that hold one


@lru_cache(maxsize=4096)
def _flow(code: CodeType, _identity: int) -> Flow:
    graph = without_list_spreads(read_graph(code))
    loads = {op.target for block in graph.blocks for op in block.ops if op.kind is Kind.LOAD_GLOBAL}
    return Flow(graph, [sorted(names) for names in _live(graph.blocks)], _loops(graph.blocks), loads)


def flow_of(code: CodeType) -> Flow:
    return _flow(code, id(code))  # equal code objects may come from different files


def _live(blocks: tuple[Block, ...]) -> list[set[str]]:
    live: list[set[str]] = [set() for _ in blocks]
    changed = True
    while changed:
        changed = False
        for index in reversed(range(len(blocks))):
            block = blocks[index]
            names = set().union(*(live[target] for target in exit_targets(block.exit)))
            if isinstance(block.exit, Next) and block.exit.target not in live[block.exit.done]:
                names.discard(block.exit.target)
            names.update(exit_reads(block.exit))
            for op in reversed(block.ops):
                names.discard(op.target or "")
                names.update(op.args)
            if block.handler is not None:
                names |= live[block.handler] - {CAUGHT}
            if names != live[index]:
                live[index], changed = names, True
    return live


def _loops(blocks: tuple[Block, ...]) -> dict[int, Loop]:
    predecessors: list[list[int]] = [[] for _ in blocks]
    for index, block in enumerate(blocks):
        for successor in successors(block):
            predecessors[successor].append(index)
    loops = {}
    for header, sources in enumerate(predecessors):
        pending = [source for source in sources if source >= header]
        if not pending:
            continue
        members = {header}
        while pending:
            if (index := pending.pop()) not in members:
                members.add(index)
                pending += predecessors[index]
        body = [blocks[index] for index in members]
        assigned = {op.target for block in body for op in block.ops if op.target}
        assigned.update(block.exit.target for block in body if isinstance(block.exit, Next))
        loops[header] = Loop(frozenset({*assigned, CAUGHT}), any(isinstance(b.exit, Yield) for b in body))
    return loops
