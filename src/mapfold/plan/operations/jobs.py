"""A mapper and a reducer as a plan.

Sorted values are a sort before the job's own shuffle, which keeps the order that it is given. A partitioner
is a prefix on the key, which the combiner and the reducer never see.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mapfold.plan.chains import Link, chain, link
from mapfold.plan.composing import unpack
from mapfold.plan.nodes import Logic, Map, Node, PerTask, Reduce, Session, UserFunction
from mapfold.plan.operations.holding import each_of_group
from mapfold.plan.operations.ordering import rank

KeyFunction = Callable[[Any], Any]
Links = tuple[Link, ...]


def job_plan(
    parents: tuple[Node, ...],
    mapper: Logic,
    reducer: Logic | None,
    combiner: Logic | None = None,
    sort_values: KeyFunction | bool = False,
    partitioner: KeyFunction | None = None,
) -> Node:
    if reducer is None:
        return Map(parents, mapper)
    prefix: Links = ()
    if partitioner is not None:
        prefix = (link("key = {0}({1}(key)), key", rank, partitioner),)
        strip = (link("key = key[1]"),)
        reducer = _between(strip, reducer, ())
        combiner = None if combiner is None else _between(strip, combiner, prefix)
    mapped: Node
    if sort_values is False:
        mapped = Map(parents, _between((), mapper, prefix))
    else:
        by = "value" if sort_values is True else "{1}(value)"
        ranking = link(f"key, value = {{0}}({by}), (key, value)", rank, sort_values)
        unsorted = Map(parents, _between((), mapper, (ranking,)))
        mapped = Reduce((unsorted,), chain(each_of_group("key, value", "sort_values"), *prefix))
    return Reduce((mapped,), reducer, combiner, partitioned=partitioner is not None, may_skip_keys=True)


def _between(before: Links, logic: Logic, after: Links) -> Logic:
    """`logic`, with `before` applied to what it is given, and `after` to each pair that it gives."""
    if not before and not after:
        return logic
    ending = (unpack("a job"), *after)
    call = link("pairs = {0}(key, value)\nfor value in () if pairs is None else pairs:", None)

    def wrapped(function: UserFunction) -> UserFunction:
        label = getattr(function, "__name__", type(function).__name__)
        return chain(*before, call._replace(captured=(function,), label=label), *ending).function()

    if not isinstance(logic, PerTask):
        return wrapped(logic)

    def extra(pairs: Iterable[Any] | None) -> Iterator[Any]:
        finish = chain(*ending).function()
        for pair in pairs or ():
            yield from finish(None, pair)

    def start() -> Session:
        opening, function, closing = logic.start()
        return Session(extra(opening), wrapped(function), closing and (lambda: extra(closing())))

    return logic._replace(start=start)
