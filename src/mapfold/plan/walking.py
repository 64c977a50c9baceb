"""Visiting a plan, which may be deep and may use one node in several places."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mapfold.plan.inputs import Input
from mapfold.plan.nodes import Node

Item = TypeVar("Item")
Folded = TypeVar("Folded")


def parents_of(node: Node) -> tuple[Node, ...]:
    return () if isinstance(node, Input) else node.parents


def needs_first(root: Item, needs: Callable[[Item], Sequence[Item]]) -> Iterator[Item]:
    """Each item once, after all that it needs."""
    seen, path = {id(root)}, [(root, iter(needs(root)))]
    while path:
        for item in path[-1][1]:
            if id(item) not in seen:
                seen.add(id(item))
                path.append((item, iter(needs(item))))
                break
        else:
            yield path.pop()[0]


def nodes_of(plan: Node) -> Iterator[Node]:
    return needs_first(plan, parents_of)


def fold(plan: Node, combine: Callable[[Node, tuple[Folded, ...]], Folded]) -> Folded:
    """Call `combine` once for each node, with what it gave for the node's parents."""
    results: dict[int, Folded] = {}
    for node in nodes_of(plan):
        results[id(node)] = combine(node, tuple(results[id(parent)] for parent in parents_of(node)))
    return results[id(plan)]


def with_parents(node: Node, parents: tuple[Node, ...]) -> Node:
    return node if isinstance(node, Input) else node._replace(parents=parents)


def transformed(plan: Node, change: Callable[[Node], Node]) -> Node:
    """The plan with each node changed, after its parents."""
    return fold(plan, lambda node, parents: change(with_parents(node, parents)))
