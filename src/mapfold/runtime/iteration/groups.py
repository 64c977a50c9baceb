"""`itertools.groupby`."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.containers.comparing import same
from mapfold.runtime.iteration.adapters import Adapter
from mapfold.runtime.markers import models, replaces


class Cursor:
    """What the groups share. Each of the first two is `None` or a tuple."""

    def __init__(self) -> None:
        self.pending: Any = None  # the key and the item that was read last, if no group has given it
        self.group_key: Any = None
        self.group_number = 0


@models(itertools.groupby)
@dataclass(frozen=True, eq=False)
class GroupBy(Adapter):
    source: Iterator[Any]
    key: Any
    cursor: Cursor

    def peek(self) -> Any:
        pending = self.cursor.pending
        if pending is None:
            item = next(self.source)
            pending = self.cursor.pending = (item if self.key is None else self.key(item), item)
        return pending

    def __next__(self) -> tuple[Any, "Group"]:
        cursor = self.cursor
        cursor.group_number += 1
        while True:
            key = self.peek()[0]
            group_key = cursor.group_key
            if group_key is None or not same(group_key[0], key):
                cursor.group_key = (key,)
                return key, Group(self, key, cursor.group_number)
            cursor.pending = None


@models(type(next(itertools.groupby("a"))[1]))
@dataclass(frozen=True, eq=False)
class Group(Adapter):
    groups: GroupBy
    key: Any
    number: int

    def __next__(self) -> Any:
        cursor = self.groups.cursor
        if cursor.group_number != self.number:
            raise StopIteration
        key, item = self.groups.peek()
        if not same(self.key, key):
            raise StopIteration
        cursor.pending = None
        return item


@replaces(itertools.groupby)
def groupby(iterable: Any, key: Any = None) -> GroupBy:
    return GroupBy(iter(iterable), key, Cursor())
