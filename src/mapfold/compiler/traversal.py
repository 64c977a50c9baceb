"""Questions about a graph's shape."""

from mapfold.compiler.graph import Block, Branch, Exit, Jump, Next, Yield


def exit_targets(exit: Exit) -> list[int]:
    match exit:
        case Jump(to) | Yield(_, to):
            return [to]
        case Branch(_, first, second) | Next(_, _, first, second):
            return [first, second]
    return []


def exit_reads(exit: Exit) -> tuple[str, ...]:
    return () if isinstance(exit, Jump) else (exit[0],)


def successors(block: Block) -> list[int]:
    """Where control can go from `block`, with its handler last."""
    return exit_targets(block.exit) + ([] if block.handler is None else [block.handler])
