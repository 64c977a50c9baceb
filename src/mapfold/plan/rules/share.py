"""Compute once, and store, what a plan uses twice. Files and lists are simply read again."""

from collections import Counter

from mapfold.plan.inputs import Input
from mapfold.plan.nodes import Barrier, Node, Store
from mapfold.plan.walking import fold, nodes_of, parents_of, with_parents


def share(plan: Node) -> Node:
    uses = Counter(id(parent) for node in nodes_of(plan) for parent in parents_of(node))

    def visit(node: Node, parents: tuple[Node, ...]) -> Node:
        rebuilt = with_parents(node, parents)
        if uses[id(node)] < 2 or (isinstance(node, Input) and not node.is_one_shot):
            return rebuilt
        return Barrier((rebuilt,), _keep, "one stored copy", node.keyed)

    return fold(plan, visit)


def _keep(store: Store, node: Node) -> Node:
    return store.keep(node)
