"""The table under a set, which can tell the order in which CPython would iterate it.

While a set has only had members added one at a time, that order is worked out on demand. Any other change
needs CPython's layout kept in step from then on. Only sets whose order some code asks for pay for that:
the others just note that their order is lost.
"""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers import set_layout
from mapfold.runtime.containers.set_order import python_hash
from mapfold.runtime.containers.tables import ABSENT, Table
from mapfold.runtime.intrinsics import Address, bail, may_be
from mapfold.runtime.markers import outlined


class OrderedTable(Table):
    def __init__(self) -> None:
        Table.__init__(self)
        self.order_is_known = True
        self.layout: Address | None = None
        self.is_listed: bool | None = None
        self.wish: bool | None = None  # only its type counts

    def want_order(self) -> None:
        """Make `order_is_wanted` hold, from the start, for all sets that are created where this one was."""
        if not may_be(self.is_listed, bool) and self.length < 0:  # a captured set cannot be written to
            self.wish = True

    def order_is_wanted(self) -> bool:
        return may_be(self.wish, bool)

    def forget_order(self) -> None:
        self.order_is_known = False

    def keep_listed_order(self) -> None:
        """For a set that will not change, whose members were stored in CPython's order."""
        self.order_is_known, self.is_listed = False, True

    def can_tell_layout(self) -> bool:
        if self.order_is_known:
            return True
        self.want_order()
        return self.length <= 1

    def keeps_order(self) -> bool:
        """Call before any change but a single add. If it holds, the caller must keep `layout` in step."""
        if self.order_is_wanted() and self.order_is_known:
            return True
        self.forget_order()
        return False

    def current_layout(self) -> Address:
        layout = self.layout
        return layout if layout is not None and self.order_is_known else self.replayed()

    @outlined
    def replayed(self) -> Address:
        layout = set_layout.empty()
        for position in self.positions():
            layout = set_layout.added(layout, python_hash(self.members[position]), position)
        return layout

    def __iter__(self) -> Iterator[Any]:
        if self.is_listed:
            return self.stored()
        if not self.can_tell_layout():
            bail()
        return self.members_in(self.current_layout(), self.version)

    def members_in(self, layout: Address, version: int) -> Iterator[Any]:
        for _, position in set_layout.entries(layout):
            if self.version != version:
                bail()
            yield self.members[position]
        if self.version != version:
            bail()

    def insert(self, member: Any) -> None:
        position, is_new = self.enter(member)
        layout = self.layout
        if layout is not None and is_new and self.order_is_known:
            self.layout = set_layout.added(layout, python_hash(self.members[position]), position)

    def exclude(self, member: Any) -> bool:
        position = self.find(member)
        if position == ABSENT:
            return False
        if self.keeps_order():
            layout = self.layout = self.current_layout()
            set_layout.remove(layout, python_hash(self.members[position]), position)
        self.remove_at(position)
        return True

    def compact(self) -> None:
        if self.layout is None:  # which holds positions
            Table.compact(self)

    def clear(self) -> None:
        Table.clear(self)
        self.order_is_known, self.layout = True, None

    def include(self, iterable: Any) -> None:
        if isinstance(iterable, OrderedTable):
            if iterable is not self and iterable.length:
                self.merge(iterable)
            return
        if type(iterable) is dict and self.keeps_order():
            self.layout = set_layout.reserved(self.current_layout(), len(iterable))
        for member in iterable:
            self.insert(member)

    def merge(self, other: "OrderedTable") -> None:
        if self.keeps_order() and other.can_tell_layout():
            self.merge_in_order(other, other.current_layout())
            return
        self.forget_order()
        for member in other.stored():
            self.enter(member)

    @outlined
    def merge_in_order(self, other: "OrderedTable", source: Address) -> None:
        layout = set_layout.reserved(self.current_layout(), other.length)
        is_copy = set_layout.takes_slots_of(layout, source)
        for hashed, source_position in set_layout.entries(source):
            position, is_new = self.enter(other.members[source_position])
            if is_new and not is_copy:
                layout = set_layout.added(layout, hashed, position)
        self.layout = set_layout.renumbered(source) if is_copy else layout

    def exclude_all(self, iterable: Any) -> None:
        if isinstance(iterable, OrderedTable) and iterable is self:
            self.clear()
            return
        for member in in_any_order(iterable):
            self.exclude(member)
        layout = self.layout
        if layout is not None and self.order_is_known:
            self.layout = set_layout.purged(layout)

    def include_filtered(self, source: Any, other: Any, shared: bool) -> None:
        """Add those of the source's members that are in `other`, or those that are not."""
        if not isinstance(source, OrderedTable) or (
            self.keeps_order() and (source.is_listed or source.can_tell_layout())
        ):
            self.insert_filtered(source, other, shared)
        else:
            self.forget_order()
            self.insert_filtered(source.stored(), other, shared)

    def insert_filtered(self, members: Any, other: Any, shared: bool) -> None:
        for member in members:
            if (member in other) == shared:
                self.insert(member)
                if shared and self.length == len(other):
                    return  # as CPython does, which shows in what is left of an iterator


def in_any_order(iterable: Any) -> Any:
    """The same items, for a consumer to which their order makes no difference."""
    return iterable.stored() if isinstance(iterable, OrderedTable) else iterable
