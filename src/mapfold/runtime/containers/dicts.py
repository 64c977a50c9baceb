"""`dict` and its views."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime import syntax
from mapfold.runtime.arguments import keywords_of
from mapfold.runtime.containers.arguments import OMITTED, Omitted
from mapfold.runtime.containers.comparing import occurs, same
from mapfold.runtime.containers.sets import AnySet, in_any_order, set_of
from mapfold.runtime.containers.tables import ABSENT, Table
from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import models, outlined, replaces, unchecked


@models(dict)
class Dict(Table):
    """`contents[i]` is the value of `members[i]`."""

    def __init__(self) -> None:
        Table.__init__(self)
        self.contents: Array[Any] = Array(self.capacity)

    def new(self) -> Any:
        """An empty dict of this kind."""
        return Dict()

    def missing(self, key: Any) -> Any:
        raise KeyError

    @unchecked
    def grow_values(self) -> None:
        contents: Array[Any] = Array(self.capacity)
        contents.move(0, self.contents, 0, self.used - 1)
        self.contents = contents

    def move_value(self, target: int, source: int) -> None:
        self.contents[target] = self.contents[source]

    def __getitem__(self, key: Any) -> Any:
        position = self.find(key)
        return self.missing(key) if position == ABSENT else self.contents[position]

    def __setitem__(self, key: Any, value: Any) -> None:
        position, _ = self.enter(key)
        self.contents[position] = value

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def get(self, key: Any, default: Any = None, /) -> Any:
        position = self.find(key)
        return default if position == ABSENT else self.contents[position]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        position, is_new = self.enter(key)
        if is_new:
            self.contents[position] = default
        return self.contents[position]

    def pop(self, key: Any, default: Any = OMITTED, /) -> Any:
        position = self.find(key)
        if position != ABSENT:
            return self.take_at(position)[1]
        if isinstance(default, Omitted):
            raise KeyError
        return default

    def popitem(self) -> tuple[Any, Any]:
        return self.take_at(self.used - 1)

    def take_at(self, position: int) -> tuple[Any, Any]:
        if self.length == 0:
            raise KeyError
        item = self.members[position], self.contents[position]
        self.remove_at(position)
        return item

    def assign(self, source: Any) -> None:
        assign_pairs(self, source)

    def update(self, source: Any = (), /, **more: Any) -> None:
        self.assign(source)
        keywords_of(more).assign_to(self)

    def copy(self) -> Any:
        result = self.new()
        result.assign(self)
        return result

    def __iter__(self) -> Iterator[Any]:
        return self.stored()

    def __reversed__(self) -> Iterator[Any]:
        return self.members_at(self.positions(True))

    def keys(self) -> "Keys":
        return Keys(self)

    def values(self) -> "Values":
        return Values(self)

    def items(self) -> "Items":
        return Items(self)

    @outlined  # as dicts may nest to any depth
    def equals(self, other: Any) -> bool:
        if self.length != len(other):
            return False
        for key, value in other.items():
            position = self.find(key)
            if position == ABSENT or not same(self.contents[position], value):
                return False
        return True

    def __eq__(self, other: Any) -> Any:
        return self.equals(other) if isinstance(other, (dict, Dict)) else NotImplemented

    def __ne__(self, other: Any) -> Any:
        return not self.equals(other) if isinstance(other, (dict, Dict)) else NotImplemented

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, (dict, Dict)):
            return NotImplemented
        if isinstance(other, (defaultdict, OrderedDict)):
            bail("`|` with a subclass of dict on the right")  # which may decide the result's type
        result = self.copy()
        result.assign(other)
        return result

    def __ior__(self, other: Any) -> Any:
        self.assign(other)
        return self


def assign_pairs(target: Any, source: Any) -> None:
    if isinstance(source, (dict, Dict)):
        pairs = source.items()
    elif hasattr(source, "keys"):
        bail("a mapping other than a dict")
    else:
        pairs = source
    for key, value in pairs:
        target[key] = value


@dataclass(frozen=True, eq=False)
class View:
    source: Any

    def at(self, position: int) -> Any:
        bail()

    def each(self, positions: Iterator[int]) -> Iterator[Any]:
        for position in positions:
            yield self.at(position)

    def __iter__(self) -> Iterator[Any]:
        return self.each(self.source.positions())

    def __reversed__(self) -> Iterator[Any]:
        return self.each(self.source.positions(True))

    def __len__(self) -> int:
        return len(self.source)

    def __bool__(self) -> bool:
        return bool(self.source)

    def __eq__(self, other: Any) -> Any:
        bail("comparing this view of a dict")

    def __ne__(self, other: Any) -> Any:
        return not self.__eq__(other)


@models(type({}.values()))
@dataclass(frozen=True, eq=False)
class Values(View):
    def at(self, position: int) -> Any:
        return self.source.contents[position]

    def __contains__(self, value: Any) -> bool:
        return occurs(value, self)


@dataclass(frozen=True, eq=False)
class SetLikeView(View):
    def as_set(self) -> Any:
        return _unordered(set_of(self))

    def __eq__(self, other: Any) -> Any:
        return self.as_set() == _comparable(other)

    def __le__(self, other: Any) -> Any:
        return self.as_set() <= _comparable(other)

    def __lt__(self, other: Any) -> Any:
        return self.as_set() < _comparable(other)

    def __ge__(self, other: Any) -> Any:
        return self.as_set() >= _comparable(other)

    def __gt__(self, other: Any) -> Any:
        return self.as_set() > _comparable(other)

    def isdisjoint(self, other: Any, /) -> Any:
        return self.as_set().isdisjoint(other)

    def __or__(self, other: Any) -> Any:
        return _unordered(self.as_set().union(other))

    def __sub__(self, other: Any) -> Any:
        return _unordered(self.as_set().difference(other))

    def __rsub__(self, other: Any) -> Any:
        return _unordered(set_of(other).difference(self))

    def __xor__(self, other: Any) -> Any:
        return self.as_set().symmetric_difference(other)

    def __and__(self, other: Any) -> Any:
        # Of two equal members, CPython keeps the one from the side that it loops over.
        if isinstance(other, SetLikeView) and len(other) > len(self):
            return _unordered(other.as_set().intersection(self))
        if type(other) is set and len(other) >= len(self):
            return _unordered(other.intersection(self))
        if hasattr(other, "__next__"):
            bail("`&` of a dict's view and an iterator")
        result = _unordered(set_of())
        result.insert_filtered(in_any_order(other), self, True)
        return result

    def __ror__(self, other: Any) -> Any:
        return _unordered(set_of(other).union(self))

    def __rand__(self, other: Any) -> Any:
        return self.__and__(other)


def _unordered(members: Any) -> Any:
    members.forget_order()
    return members


def _comparable(other: Any) -> Any:
    if isinstance(other, SetLikeView):
        return other.as_set()
    if not isinstance(other, AnySet):
        bail("comparing this view of a dict")
    return other


@models(type({}.keys()))
@dataclass(frozen=True, eq=False)
class Keys(SetLikeView):
    def at(self, position: int) -> Any:
        return self.source.members[position]

    def __contains__(self, key: Any) -> bool:
        return key in self.source


@models(type({}.items()))
@dataclass(frozen=True, eq=False)
class Items(SetLikeView):
    def at(self, position: int) -> Any:
        return self.source.members[position], self.source.contents[position]

    def __contains__(self, item: Any) -> bool:
        if not isinstance(item, tuple) or len(item) != 2:
            return False
        position = self.source.find(item[0])
        return position != ABSENT and same(self.source.contents[position], item[1])


@replaces(dict)
def dict_of(source: Any = OMITTED, /, **more: Any) -> Any:
    return keywords_of(more).assign_to(filled(Dict(), source))


def filled(target: Any, source: Any) -> Any:
    if not isinstance(source, Omitted):
        target.update(source)
    return target


@replaces(dict.fromkeys)
def from_keys(iterable: Any, value: Any = None, /) -> Any:
    return with_keys(Dict(), iterable, value)


def with_keys(target: Any, keys: Any, value: Any) -> Any:
    for key in keys:
        target[key] = value
    return target


@replaces(syntax.build_dict)
def build_dict(*keys_and_values: Any) -> Dict:
    result = Dict()
    if len(keys_and_values) > 0:
        keys, values = keys_and_values[::2], keys_and_values[1::2]
        index = 0
        while index < len(keys):  # a loop, so that the code to insert is compiled once
            result[keys[index]] = values[index]
            index += 1
    return result
