"""The parts of `itertools` that pass items along.

They are generators, which an exception ends, whereas some of CPython's would go on. `or_bail` keeps
that from showing.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.containers.arguments import OMITTED, Omitted
from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.lists import List
from mapfold.runtime.intrinsics import bail, poll
from mapfold.runtime.iteration.adapters import Adapter, Filter, iterate_each, numbers_from
from mapfold.runtime.markers import models, replaces


def or_bail(iterator: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from iterator
    except Exception:
        bail()


@replaces(itertools.chain)
def chain(*iterables: Any) -> Iterator[Any]:
    return or_bail(_chain(iterables))


def _chain(iterables: tuple[Any, ...]) -> Iterator[Any]:
    if len(iterables) > 0:
        for item in iterables[0]:  # noqa: UP028 (`yield from` would close a user's generator)
            yield item
        yield from _chain(iterables[1:])


@replaces(itertools.chain.from_iterable)
def chain_from_iterable(iterable: Any, /) -> Iterator[Any]:
    return or_bail(item for inner in iterable for item in inner)


@replaces(itertools.islice)
def islice(iterable: Any, /, *bounds: Any) -> Iterator[Any]:
    if not 1 <= len(bounds) <= 3:
        bail()
    start = 0 if len(bounds) == 1 else _bound(bounds[0], 0)
    stop = _bound(bounds[0] if len(bounds) == 1 else bounds[1], -1)
    step = _bound(bounds[2], 1) if len(bounds) == 3 else 1
    if step == 0:
        bail()
    return or_bail(_islice(iter(iterable), start, stop, step))


def _bound(value: Any, default: int) -> int:
    if value is None:
        return default
    if as_int(value) < 0:
        bail()
    return as_int(value)


def _islice(source: Iterator[Any], wanted: int, stop: int, step: int) -> Iterator[Any]:
    """Reads the larger of `wanted` and `stop` items, as CPython does. A negative `stop` is none."""
    end = wanted if wanted > stop >= 0 else stop
    if end == 0:
        return
    position = 0
    for item in source:
        if position == wanted:
            yield item
            wanted += step
        position += 1
        if position == end:
            return


@replaces(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    if not isinstance(start, (int, float)) or not isinstance(step, (int, float)) or isinstance(start, bool):
        bail()
    return _interruptible(numbers_from(start, step))


def _interruptible(endless: Iterator[Any]) -> Iterator[Any]:
    for item in endless:
        poll()
        yield item


@replaces(itertools.repeat)
def repeat(object: Any, times: Any = OMITTED) -> Iterator[Any]:
    turns = numbers_from(0, 0) if isinstance(times, Omitted) else range(as_int(times))
    return _interruptible(object for _ in turns)


@replaces(itertools.cycle)
def cycle(iterable: Any, /) -> Iterator[Any]:
    return _interruptible(or_bail(_cycle(iter(iterable))))


def _cycle(source: Iterator[Any]) -> Iterator[Any]:
    seen = List()
    for item in source:
        seen.append(item)
        yield item
    while seen.length:
        yield from seen


@replaces(itertools.accumulate)
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return or_bail(_accumulate(iter(iterable), func, initial))


def _accumulate(source: Iterator[Any], function: Any, initial: Any) -> Iterator[Any]:
    total = None  # then a tuple of one, as `None` may be an item
    if initial is not None:
        total = (initial,)
        yield initial
    for item in source:
        if total is None:
            total = (item,)
        else:
            total = (total[0] + item if function is None else function(total[0], item),)
        yield total[0]


@replaces(itertools.pairwise)
def pairwise(iterable: Any, /) -> Iterator[Any]:
    return or_bail(_pairwise(iter(iterable)))


def _pairwise(source: Iterator[Any]) -> Iterator[Any]:
    previous = None
    for item in source:
        if previous is not None:
            yield previous[0], item
        previous = (item,)


@replaces(itertools.takewhile)
def takewhile(predicate: Any, iterable: Any, /) -> Iterator[Any]:
    return or_bail(_takewhile(predicate, iter(iterable)))


def _takewhile(predicate: Any, source: Iterator[Any]) -> Iterator[Any]:
    for item in source:
        if not predicate(item):
            return
        yield item


@replaces(itertools.dropwhile)
def dropwhile(predicate: Any, iterable: Any, /) -> Iterator[Any]:
    return or_bail(_dropwhile(predicate, iter(iterable)))


def _dropwhile(predicate: Any, source: Iterator[Any]) -> Iterator[Any]:
    dropping = True
    for item in source:
        if not dropping or not predicate(item):
            dropping = False
            yield item


@replaces(itertools.starmap)
def starmap(function: Any, iterable: Any, /) -> Iterator[Any]:
    return or_bail(function(*arguments) for arguments in iterable)


@replaces(itertools.compress)
def compress(data: Any, selectors: Any) -> Iterator[Any]:
    return or_bail(item for item, selected in zip(data, selectors, strict=False) if selected)


@models(itertools.filterfalse)
@dataclass(frozen=True, eq=False)
class FilterFalse(Filter):
    def accepts(self, item: Any) -> bool:
        return not Filter.accepts(self, item)


@replaces(itertools.filterfalse)
def filterfalse(function: Any, iterable: Any, /) -> Adapter:
    return FilterFalse(function, iter(iterable))


@replaces(itertools.zip_longest)
def zip_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    return or_bail(_zip_longest(_fused_each(iterate_each(iterables)), fillvalue))


def _fused_each(sources: tuple[Any, ...]) -> Any:
    """Each source inside a generator, which stays spent even if the source would go on."""
    if len(sources) == 0:
        return ()
    return (((item,) for item in sources[0]),) + _fused_each(sources[1:])  # noqa: RUF005


def _zip_longest(sources: tuple[Any, ...], filler: Any) -> Iterator[Any]:
    while True:
        row, is_live = _advance_or_fill(sources, filler)
        if not is_live:
            return
        yield row


def _advance_or_fill(sources: tuple[Any, ...], filler: Any) -> tuple[Any, bool]:
    if len(sources) == 0:
        return (), False
    found = next(sources[0], None)
    rest, is_live = _advance_or_fill(sources[1:], filler)
    return (filler if found is None else found[0],) + rest, is_live or found is not None  # noqa: RUF005
