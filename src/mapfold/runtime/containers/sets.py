"""`set` and `frozenset`.

Members are stored in insertion order, which `stored()` gives to consumers that are blind to order. Real
iteration is in CPython's order, so each operation here builds its result by the steps that CPython takes.
"""

import sys
from typing import Any

from mapfold.runtime import syntax
from mapfold.runtime.arguments import STARRED
from mapfold.runtime.containers.hashing import hash_of
from mapfold.runtime.containers.ordered_table import OrderedTable
from mapfold.runtime.containers.ordered_table import in_any_order as in_any_order
from mapfold.runtime.intrinsics import bail, wrap
from mapfold.runtime.markers import models, outlined, replaces, unchecked

_SUBSET_STOPS_EARLY = sys.version_info >= (3, 12)


class AnySet(OrderedTable):
    def new(self) -> Any:
        """An empty set of this kind."""
        bail()

    def copy(self) -> Any:
        result = self.new()
        result.include(self)
        return result

    def union(self, *others: Any) -> Any:
        return union_of_all(self, others)

    def intersection(self, *others: Any) -> Any:
        if len(others) == 0:
            return self.copy()
        other = others[0]
        result = self.new()
        # Of two equal members, such as 1 and 1.0, CPython keeps the one from the side that it loops over.
        if isinstance(other, AnySet) and other.length > self.length:
            result.include_filtered(self, other, True)
        else:
            result.include_filtered(other, self, True)
        if isinstance(other, AnySet) and other is self:
            result.forget_order()
        return result if len(others) == 1 else result.intersection(*others[1:])

    def difference(self, *others: Any) -> Any:
        if len(others) == 0:
            return self.copy()
        result, other = self.new(), others[0]
        can_search = isinstance(other, AnySet) or type(other) is dict
        # CPython's choice between the two ways shows only in the order.
        if can_search and not (result.order_is_wanted() and self.length >> 2 > len(other)):
            result.include_filtered(self, other, False)
        else:
            result.include(self)
            result.exclude_all(other)
        if len(others) > 1:
            for other in others[1:]:
                result.exclude_all(other)
        return result

    def symmetric_difference(self, other: Any, /) -> Any:
        other = _as_set(other)
        result = self.new()
        result.forget_order()
        result.insert_filtered(self.stored(), other, False)
        result.insert_filtered(other.stored(), self, False)
        return result

    def isdisjoint(self, other: Any, /) -> bool:
        for member in in_any_order(other):
            if member in self:
                return False
        return True

    def issuperset(self, other: Any, /) -> bool:
        for member in in_any_order(other):
            if member not in self:
                return False
        return True

    def issubset(self, other: Any, /) -> Any:
        if hasattr(other, "__next__") and _SUBSET_STOPS_EARLY:
            return len(self.intersection(other)) == self.length
        return _as_set(other).issuperset(self)

    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, AnySet) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if isinstance(other, AnySet) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if isinstance(other, AnySet) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, AnySet) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        return self.length == other.length and self.issuperset(other)

    def __ne__(self, other: Any) -> Any:
        return not self.__eq__(other) if isinstance(other, AnySet) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self.issuperset(other) if isinstance(other, AnySet) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return other.issuperset(self) if isinstance(other, AnySet) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        return self.length > other.length and self.issuperset(other)

    def __lt__(self, other: Any) -> Any:
        return other.__gt__(self) if isinstance(other, AnySet) else NotImplemented


@models(frozenset)
class FrozenSet(AnySet):
    def new(self) -> "FrozenSet":
        return FrozenSet()

    def copy(self) -> "FrozenSet":
        return self

    @outlined
    @unchecked
    def hash_value(self) -> int:
        total = 0
        for member in self.stored():
            total = wrap(total + hash_of(member))
        return total


@models(set)
class Set(AnySet):
    def new(self) -> "Set":
        return Set()

    def add(self, member: Any, /) -> None:
        self.insert(member)

    def discard(self, member: Any, /) -> None:
        self.exclude(member)

    def remove(self, member: Any, /) -> None:
        if not self.exclude(member):
            raise KeyError

    def pop(self) -> Any:
        if self.length == 0:
            raise KeyError
        if self.length > 1:
            bail()  # which member goes depends on earlier pops too
        member = self.members[self.first]
        self.forget_order()
        self.exclude(member)
        return member

    def update(self, *others: Any) -> None:
        for other in others:
            self.include(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self.exclude_all(other)

    def intersection_update(self, *others: Any) -> None:
        self.become(self.intersection(*others))

    def symmetric_difference_update(self, other: Any, /) -> None:
        self.become(self.symmetric_difference(other))

    def become(self, other: AnySet) -> None:
        self.clear()
        self.forget_order()
        self.include(other)

    def __ior__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        self.include(other)
        return self

    def __isub__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        self.difference_update(other)
        return self

    def __iand__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __ixor__(self, other: Any) -> Any:
        if not isinstance(other, AnySet):
            return NotImplemented
        self.symmetric_difference_update(other)
        return self


@replaces((AnySet.union, STARRED))
def union_of_all(first: AnySet, others: Any) -> Any:
    result = first.new()
    result.include(first)
    for other in others:
        if not (isinstance(other, AnySet) and other is first):
            result.include(other)
    return result


@replaces((set.union, STARRED))
def union_of_sets(sets: Any) -> Any:
    return union_of_all(_first_set(sets), sets[1:])


@replaces((AnySet.intersection, STARRED))
def intersection_of_all(first: AnySet, others: Any) -> Any:
    if len(others) == 0:
        return first.copy()
    result = first
    for other in others:
        result = result.intersection(other)
    return result


@replaces((set.intersection, STARRED))
def intersection_of_sets(sets: Any) -> Any:
    return intersection_of_all(_first_set(sets), sets[1:])


def _first_set(sets: Any) -> Any:
    first = sets[0] if len(sets) else None
    return first if isinstance(first, Set) else bail()


def _as_set(iterable: Any) -> Any:
    return iterable if isinstance(iterable, AnySet) else set_of(iterable)


@replaces(set)
def set_of(iterable: Any = (), /) -> Set:
    result = Set()
    result.include(iterable)
    return result


@replaces(frozenset)
def frozenset_of(iterable: Any = (), /) -> FrozenSet:
    if isinstance(iterable, FrozenSet):
        return iterable
    result = FrozenSet()
    if isinstance(iterable, Set):
        result.forget_order()  # newer Pythons take over the table of a set that nothing else holds
    result.include(iterable)
    return result


@replaces(syntax.build_set)
def build_set(*items: Any) -> Set:
    return set_of(items)
