"""Sorting, which is a shuffle and nothing more, and taking the first elements."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mapfold.plan.chains import chain, link, named, row_logic
from mapfold.plan.composing import as_values, then
from mapfold.plan.nodes import Barrier, Node, Reduce, Store
from mapfold.plan.operations.holding import each_of_group
from mapfold.runtime.holding import one_at_a_time
from mapfold.runtime.ordering import key_as_text
from mapfold.storage.keys import encode_element


@row_logic
def rank(key: Any, reverse: bool = False) -> str:
    """A string that sorts as `key` does, or in reverse. A tuple of these can mix directions.

    >>> rank(2) < rank(10) and rank("a", reverse=True) > rank("ab", reverse=True)
    True
    """
    return key_as_text(key, reverse, encode_element)


@row_logic
def _frozen(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple([_frozen(item) if isinstance(item, (list, tuple)) else item for item in items])


@row_logic
def _sortable(key: Any) -> Any:
    """Lists sort as tuples do, but only tuples are keys."""
    is_nested = isinstance(key, tuple) and any(isinstance(item, (list, tuple)) for item in key)
    return _frozen(key) if is_nested or isinstance(key, list) else key


@row_logic
def _packed(key: Any, element: Any) -> tuple[Any] | None:
    """A string that is its own key travels once."""
    return None if type(key) is str and type(element) is str and key == element else (element,)


@row_logic
def _unpacked(key: Any, values: Iterable[tuple[Any] | None]) -> Iterator[Any]:
    for packed in one_at_a_time(values):
        if packed is not None:
            yield packed[0]
        else:
            yield key if type(key) is str else str.__str__(key)  # an equal key of a subclass came first


def sorted_by(node: Node, key: Callable[[Any], Any] | None, reverse: bool) -> Node:
    label = "sort_by" if key is None else named("sort_by", key)
    keying = link(
        "key = {1}(value)" if key is None else "key = {1}({0}(value))",
        key,
        _sortable,
        label=f"keys for {label}",
    )
    if reverse:
        packing = link("key = {0}(key, True)", rank)
        unpacking = each_of_group("value", label)
    else:
        packing = link("value = {0}(key, value)", _packed)
        unpacking = link("for value in {0}(key, value):", _unpacked, label=label)
    restoring = link("key, value = value" if node.keyed else "key = None")
    keyed = then(as_values(node), keying, packing, keyed=True)
    return Reduce((keyed,), chain(unpacking, restoring), keyed=node.keyed)


class First:
    __match_args__ = ("count",)

    def __init__(self, count: int) -> None:
        self.count = count

    def __call__(self, store: Store, node: Node) -> Node:
        return store.keep_first(node, self.count)


def first(node: Node, count: int) -> Node:
    return Barrier((node,), First(count), f"the first {count}, after which reading stops", node.keyed)
