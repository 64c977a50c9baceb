"""Turns labelled blocks into a graph's: numbered in order, without what only the stack needed."""

from collections.abc import Callable

from mapfold.compiler.bytecode.builder import ENTRY
from mapfold.compiler.bytecode.tables import DELEGATED_RESULT
from mapfold.compiler.graph import Block, Branch, Jump, Kind, Next, Op, Yield
from mapfold.compiler.traversal import exit_reads, successors


def tidy(blocks: dict[int, Block]) -> tuple[Block, ...]:
    blocks = _skip_empty_blocks(_drop_unused_values(blocks))
    order = _reverse_postorder(blocks)
    numbers = {label: number for number, label in enumerate(order)}
    return tuple(_relabel(blocks[label], numbers.__getitem__) for label in order)


def _drop_unused_values(blocks: dict[int, Block]) -> dict[int, Block]:
    used = {name for block in blocks.values() for op in block.ops for name in op.args}
    used.update(name for block in blocks.values() for name in exit_reads(block.exit))

    def is_needed(op: Op) -> bool:
        is_inert = op.kind in (Kind.CONSTANT, Kind.FUNCTION) or op.detail is DELEGATED_RESULT
        return not is_inert or op.target in used

    return {label: block._replace(ops=tuple(filter(is_needed, block.ops))) for label, block in blocks.items()}


def _skip_empty_blocks(blocks: dict[int, Block]) -> dict[int, Block]:
    kept = {block.exit.resume for block in blocks.values() if isinstance(block.exit, Yield)}

    def destination(label: int) -> int:
        seen = set()
        while label not in kept and label not in seen:
            seen.add(label)
            block = blocks[label]
            if not block.ops and isinstance(block.exit, Jump):
                label = block.exit.to
        return label

    return {label: _relabel(block, destination) for label, block in blocks.items()}


def _reverse_postorder(blocks: dict[int, Block]) -> list[int]:
    """Later successors are visited first, which puts a loop's body before what follows the loop."""
    order = []
    seen = {ENTRY}
    path = [(ENTRY, successors(blocks[ENTRY]))]
    while path:
        label, remaining = path[-1]
        if not remaining:
            order.append(label)
            path.pop()
        elif (successor := remaining.pop()) not in seen:
            seen.add(successor)
            path.append((successor, successors(blocks[successor])))
    return order[::-1]


def _relabel(block: Block, new: Callable[[int], int]) -> Block:
    match exit := block.exit:
        case Jump(to):
            exit = Jump(new(to))
        case Branch(condition, if_true, if_false):
            exit = Branch(condition, new(if_true), new(if_false))
        case Next(iterator, target, body, done):
            exit = Next(iterator, target, new(body), new(done))
        case Yield(value, resume):
            exit = Yield(value, new(resume))
    return block._replace(exit=exit, handler=None if block.handler is None else new(block.handler))
