"""Rewrites `(a, *rest)`, which bytecode builds as a list, into joins of tuples that keep each item's type."""

import operator
from collections import Counter

from mapfold.compiler.graph import Block, Graph, Kind, Op
from mapfold.compiler.traversal import exit_reads
from mapfold.runtime import syntax

_WRAPPERS = {"append": syntax.build_tuple, "extend": tuple}


def without_list_spreads(graph: Graph) -> Graph:
    uses = Counter(name for block in graph.blocks for op in block.ops for name in op.args)
    uses.update(name for block in graph.blocks for name in exit_reads(block.exit))
    return graph._replace(blocks=tuple(_rewritten(block, uses) for block in graph.blocks))


def _rewritten(block: Block, uses: Counter[str]) -> Block:
    ops = list(block.ops)
    for index, op in enumerate(block.ops):
        if op.kind is Kind.APPLY and op.detail is syntax.build_list and str(op.target).startswith("$"):
            ops = _as_tuple(ops, ops.index(block.ops[index]), uses) or ops
    return block._replace(ops=tuple(ops))


def _as_tuple(ops: list[Op], start: int, uses: Counter[str]) -> list[Op] | None:
    """Only where the list is added to, turned into a tuple, and seen by nothing else."""
    name = ops[start].target
    assert name is not None
    *additions, last = [index for index, op in enumerate(ops) if index == start or name in op.args]
    if ops[last].detail is not tuple or ops[last].kind is not Kind.APPLY or len(additions) != uses[name]:
        return None
    rewritten = ops.copy()
    rewritten[start] = ops[start]._replace(detail=syntax.build_tuple)
    for index in additions[1:]:
        method, call = ops[index], ops[index + 1]
        if (
            method.kind is not Kind.ATTRIBUTE
            or method.detail not in _WRAPPERS
            or call.args[:1] != (method.target,)
        ):
            return None
        assert method.target is not None
        rewritten[index] = Op(Kind.APPLY, method.target, call.args[1:], _WRAPPERS[method.detail], call.line)
        rewritten[index + 1] = Op(Kind.APPLY, name, (name, method.target), operator.add, call.line)
    return rewritten
