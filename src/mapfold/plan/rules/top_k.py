"""Turn sort-then-take into top-k.

If every key gives at least one pair, the first n pairs come from the first n keys. Each of those is among
the first n of any run that has it, so map tasks write no others.
"""

from mapfold.plan.chains import Chain
from mapfold.plan.nodes import Barrier, Node, Reduce
from mapfold.plan.operations.ordering import First
from mapfold.plan.walking import transformed


def top_k(plan: Node) -> Node:
    return transformed(plan, _bounded)


def _bounded(node: Node) -> Node:
    match node:
        case Barrier((Reduce(reducer=Chain(links)) as parent,), First(count)):
            if not any(link.may_drop for link in links):
                return node._replace(parents=(parent._replace(leading_keys=count),))
    return node
