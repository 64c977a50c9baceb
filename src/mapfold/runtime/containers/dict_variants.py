"""`defaultdict`, `OrderedDict` and `Counter`."""

import operator
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.arguments import keywords_of
from mapfold.runtime.containers.arguments import OMITTED
from mapfold.runtime.containers.comparing import Comparison, equal_sequences
from mapfold.runtime.containers.dicts import Dict, filled, with_keys
from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.lists import list_of
from mapfold.runtime.containers.ranking import first_few, sorted_list
from mapfold.runtime.containers.tables import ABSENT
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import models, replaces

_PLAIN_DATA = (int, float, str, tuple, list, dict, set, frozenset)


@models(defaultdict)
class DefaultDict(Dict):
    def __init__(self, default_factory: Any) -> None:
        Dict.__init__(self)
        self.default_factory = default_factory

    def new(self) -> "DefaultDict":
        return DefaultDict(self.default_factory)

    def missing(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError
        version = self.version
        value = self.default_factory()
        if self.version != version:
            bail()  # Python versions differ on a factory that adds the key itself
        self[key] = value
        return value


@replaces(defaultdict)
def defaultdict_of(default_factory: Any = None, source: Any = OMITTED, /) -> Any:
    if isinstance(default_factory, _PLAIN_DATA):
        bail()
    return filled(DefaultDict(default_factory), source)


@models(OrderedDict)
class Ordered(Dict):
    def new(self) -> "Ordered":
        return Ordered()

    def popitem(self, last: Any = True) -> tuple[Any, Any]:
        return self.take_at(self.used - 1 if last else self.first)

    def move_to_end(self, key: Any, last: Any = True) -> None:
        if not last:
            bail("OrderedDict.move_to_end to the front")
        position = self.find(key)
        if position == ABSENT:
            raise KeyError
        stored_key, value = self.take_at(position)
        self[stored_key] = value

    def equals(self, other: Any) -> bool:
        if not Dict.equals(self, other):
            return False
        return not isinstance(other, Ordered) or bool(equal_sequences(list_of(self), list_of(other)))


@replaces(OrderedDict)
def ordered_dict_of(source: Any = OMITTED, /, **more: Any) -> Any:
    return keywords_of(more).assign_to(filled(Ordered(), source))


@replaces(OrderedDict.fromkeys)
def ordered_from_keys(iterable: Any, value: Any = None) -> Any:
    return with_keys(Ordered(), iterable, value)


def _count_of(item: tuple[Any, Any]) -> Any:
    return item[1]


def _larger(count: Any, other: Any) -> Any:
    return other if count < other else count


def _smaller(count: Any, other: Any) -> Any:
    return count if count < other else other


@models(Counter)
class Tally(Dict):
    def new(self) -> "Tally":
        return Tally()

    def missing(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def update(self, iterable: Any = None, /, **more: Any) -> None:
        if len(keywords_of(more).names):
            bail("Counter.update with keywords")
        if not isinstance(iterable, (dict, Dict)):
            self.count_all(iterable, 1)
        elif self.length == 0:
            self.assign(iterable)
        else:
            for key, count in iterable.items():
                self[key] = count + self[key]

    def subtract(self, iterable: Any = None, /) -> None:
        if not isinstance(iterable, (dict, Dict)):
            self.count_all(iterable, -1)
        else:
            for key, count in iterable.items():
                self[key] = self[key] - count

    def count_all(self, iterable: Any, amount: int) -> None:
        if iterable is None:
            return
        if hasattr(iterable, "keys"):
            bail("a mapping other than a dict")
        for key in iterable:
            position, is_new = self.enter(key)
            self.contents[position] = amount if is_new else self.contents[position] + amount

    def most_common(self, n: Any = None) -> Any:
        if n is None:
            return sorted_list(self.items(), key=_count_of, reverse=True)
        return first_few(n, self.items(), _count_of, True)

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Iterator[Any]:
        return _repeated(iter(self.items()))

    def equals(self, other: Any) -> bool:
        if not isinstance(other, Tally):
            return Dict.equals(self, other)
        return self.holds_throughout(other, operator.eq)

    def holds_throughout(self, other: "Tally", relation: Comparison) -> bool:
        for key, count in self.items():
            if not relation(count, other[key]):
                return False
        for key, count in other.items():
            if not relation(self[key], count):
                return False
        return True

    def __le__(self, other: Any) -> Any:
        return self.holds_throughout(other, operator.le) if isinstance(other, Tally) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self.holds_throughout(other, operator.ge) if isinstance(other, Tally) else NotImplemented

    def combined(self, other: Any, combine: Comparison) -> "Tally":
        """The positive results of `combine` on each key's two counts."""
        if not isinstance(other, Tally):
            bail("arithmetic between a Counter and another type")
        result = Tally()
        for key, count in self.items():
            result.set_if_positive(key, combine(count, other[key]))
        for key, count in other.items():
            if key not in self:
                result.set_if_positive(key, combine(0, count))
        return result

    def set_if_positive(self, key: Any, count: Any) -> None:
        if not isinstance(count, (int, float)) or isinstance(count, bool):
            bail()
        if count > 0:
            self[key] = count

    def __add__(self, other: Any) -> "Tally":
        return self.combined(other, operator.add)

    def __sub__(self, other: Any) -> "Tally":
        return self.combined(other, operator.sub)

    def __or__(self, other: Any) -> "Tally":
        return self.combined(other, _larger)

    def __and__(self, other: Any) -> "Tally":
        return self.combined(other, _smaller)

    def __pos__(self) -> "Tally":
        result = Tally()
        for key, count in self.items():
            result.set_if_positive(key, count)
        return result

    def __iadd__(self, other: Any) -> "Tally":
        for key, count in other.items():
            self[key] += count
        return self.keep_positive()

    def __isub__(self, other: Any) -> "Tally":
        for key, count in other.items():
            self[key] -= count
        return self.keep_positive()

    def __ior__(self, other: Any) -> "Tally":
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self.keep_positive()

    def __iand__(self, other: Any) -> "Tally":
        for key, count in self.items():
            if other[key] < count:
                self[key] = other[key]
        return self.keep_positive()

    def keep_positive(self) -> "Tally":
        for key in list_of(key for key, count in self.items() if not count > 0):
            self.pop(key)
        return self


def _repeated(items: Iterator[tuple[Any, Any]]) -> Iterator[Any]:
    for key, count in items:
        for _ in range(as_int(count)):
            yield key


@replaces(Counter)
def counter_of(iterable: Any = None, /) -> Tally:
    result = Tally()
    if isinstance(iterable, (dict, Dict)):
        result.assign(iterable)
    else:
        result.count_all(iterable, 1)
    return result
