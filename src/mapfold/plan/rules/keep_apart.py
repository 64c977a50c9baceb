"""Where bad records are skipped, fuse nothing into a reducer or a join.

A function that raises loses all of what entered its stage. Fused after a sort, that would be every element
with the same sort key, and after a join it would depend on the join's strategy.
"""

from mapfold.plan.chains import Chain
from mapfold.plan.nodes import Map, Node, Reduce
from mapfold.plan.rules.top_k import top_k
from mapfold.plan.walking import transformed


def keep_apart(plan: Node) -> Node:
    # A sealed sort would no longer be seen to suit top-k.
    return transformed(top_k(plan), lambda node: sealed(node) if isinstance(node, Reduce) else node)


def sealed(node: Node) -> Node:
    """The node with a function in place of its chain, so that other rules leave it alone."""
    match node:
        case Map(mapper=Chain() as links):
            return node._replace(mapper=links.function())
        case Reduce(reducer=Chain() as links):
            leading_keys = None if node.may_skip_keys else node.leading_keys
            return node._replace(reducer=links.function(), leading_keys=leading_keys)
    return node
