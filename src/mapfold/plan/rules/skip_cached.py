"""Read a cache that is already filled, and forget how it was made."""

from mapfold.plan.nodes import Node
from mapfold.plan.operations.caching import content_if_cached
from mapfold.plan.walking import transformed


def skip_cached(plan: Node) -> Node:
    return transformed(plan, content_if_cached)
