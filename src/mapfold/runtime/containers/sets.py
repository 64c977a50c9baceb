"""`set` and `frozenset`.

Members are stored in insertion order, which `stored()` gives to consumers that are blind to order. Real
iteration works out CPython's order, and bails out where the set's history hides it.
"""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime import syntax
from mapfold.runtime.arguments import STARRED
from mapfold.runtime.containers.hashing import hash_of
from mapfold.runtime.containers.set_order import python_hash, table_layout
from mapfold.runtime.containers.tables import ABSENT, Table
from mapfold.runtime.intrinsics import Address, allocate, bail, load_i32, store_i64, wrap
from mapfold.runtime.markers import models, outlined, replaces, unchecked


class AnySet(Table):
    def __init__(self) -> None:
        Table.__init__(self)
        self.order_is_known = True

    def new(self) -> Any:
        """An empty set of this kind."""
        bail()

    def forget_order(self) -> None:
        """For a set that CPython did not build by single adds, in the stored order."""
        self.order_is_known = False

    def include(self, iterable: Any) -> None:
        if isinstance(iterable, (Table, dict)):
            self.forget_order()  # CPython sizes the table for these beforehand
        for member in in_any_order(iterable):
            self.enter(member)

    def exclude(self, member: Any) -> bool:
        position = self.find(member)
        if position == ABSENT:
            return False
        self.forget_order()
        self.remove_at(position)
        return True

    def __iter__(self) -> Iterator[Any]:
        return self.members_at(self.positions_in(self.python_order(), self.version))

    @outlined
    @unchecked
    def python_order(self) -> Address:
        if not self.order_is_known and self.length > 1:
            bail()
        hashes = allocate(8 * self.length)
        index = 0
        while index < self.length:
            store_i64(hashes + 8 * index, python_hash(self.members[self.first + index]))
            index += 1
        return table_layout(hashes, self.length)

    @unchecked
    def positions_in(self, order: Address, version: int) -> Iterator[int]:
        index = 0
        while self.version == version:
            if index == self.length:
                return
            yield self.first + load_i32(order + 4 * index)
            index += 1
        bail()

    def derived(self) -> Any:
        result = self.new()
        result.forget_order()
        return result

    def copy(self) -> Any:
        result = self.new()
        result.include(self)
        return result

    def union(self, *others: Any) -> Any:
        result = self.copy()
        for other in others:
            result.include(other)
        return result

    def intersection(self, *others: Any) -> Any:
        if len(others) == 0:
            return self.copy()
        other = others[0]
        if hasattr(other, "__next__"):
            bail("set.intersection with an iterator")  # CPython may leave some of it unread
        result = self.derived()
        # Of two equal members, such as 1 and 1.0, CPython keeps the one from the side that it loops over.
        if isinstance(other, AnySet) and other.length > self.length:
            result.include_shared(self, other)
        else:
            result.include_shared(other, self)
        return result if len(others) == 1 else result.intersection(*others[1:])

    def difference(self, *others: Any) -> Any:
        if len(others) == 0:
            return self.copy()
        result = self.derived()
        result.include_unshared(self, _as_set(others[0]))
        return result if len(others) == 1 else result.difference(*others[1:])

    def symmetric_difference(self, other: Any, /) -> Any:
        other = _as_set(other)
        result = self.difference(other)
        result.include_unshared(other, self)
        return result

    def include_shared(self, source: Any, other: "AnySet") -> None:
        for member in in_any_order(source):
            if member in other:
                self.enter(member)

    def include_unshared(self, source: "AnySet", other: "AnySet") -> None:
        for member in source.stored():
            if member not in other:
                self.enter(member)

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
        if hasattr(other, "__next__"):
            bail("set.issubset of an iterator")  # how much of it CPython reads depends on the version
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
        self.enter(member)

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
        self.exclude(member)
        return member

    def clear(self) -> None:
        Table.clear(self)
        self.order_is_known = True

    def update(self, *others: Any) -> None:
        for other in others:
            self.include(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            for member in in_any_order(other):
                self.exclude(member)

    def intersection_update(self, *others: Any) -> None:
        self.become(self.intersection(*others))

    def symmetric_difference_update(self, other: Any, /) -> None:
        self.become(self.symmetric_difference(other))

    def become(self, other: AnySet) -> None:
        self.clear()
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
    result = first.copy()
    for other in others:
        result.include(other)
    return result


def in_any_order(iterable: Any) -> Any:
    """The same items, for a consumer to which their order makes no difference."""
    return iterable.stored() if isinstance(iterable, AnySet) else iterable


def _as_set(iterable: Any) -> Any:
    return iterable if isinstance(iterable, AnySet) else set_of(iterable)


@replaces(set)
def set_of(iterable: Any = (), /) -> Set:
    result = Set()
    result.include(iterable)
    return result


@replaces(frozenset)
def frozenset_of(iterable: Any = (), /) -> FrozenSet:
    result = FrozenSet()
    result.include(iterable)
    return result


@replaces(syntax.build_set)
def build_set(*items: Any) -> Set:
    return set_of(items)
