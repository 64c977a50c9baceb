"""Keeping a result for later jobs."""

from mapfold.plan.nodes import Barrier, Node, Store, Stored


class Cache:
    """Filled by the first job that needs it. Its files go when nothing refers to it."""

    stored: Stored | None = None

    def __call__(self, store: Store, node: Node) -> Node:
        self.stored = self.stored or store.keep_beyond_job(node)
        return self.stored


def content_if_cached(node: Node) -> Node:
    if isinstance(node, Barrier) and isinstance(node.resolve, Cache):
        return node.resolve.stored or node
    return node


def cached(node: Node) -> Node:
    return Barrier((node,), Cache(), "a cache, which this job fills", node.keyed)
