"""A stream function as a plan. Each task stands for a node of a cluster, and a last one for the client."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mapfold.errors import brief
from mapfold.languages.lua.heap import use_huge_pages
from mapfold.languages.lua.interpreter import Interpreter, LuaError
from mapfold.languages.lua.raw_values import Raw, python_of, raw_of
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Barrier, Map, Node, Store, Stored, Streaming
from mapfold.storage.record_store.bins import INTEGERS

# Few, so that a task in the calling process notices soon when its time is up.
_RECORDS_AT_ONCE = 32

# A node's pairs have these keys. It says that it ran, and whether `map` ended the stream with a nil.
_BEGAN, _ITEM, _ENDED = range(3)


class Call(NamedTuple):
    """`module.function(arguments)`. `modules` has the source of every registered module."""

    modules: Mapping[str, str]
    module: str
    function: str
    arguments: tuple[Any, ...]
    # The process that made the call. Ctrl-C kills any other, whatever it is running.
    driver: int

    def __str__(self) -> str:
        return f"{self.module}.{self.function}"

    def made(self, is_mute: bool = False) -> Interpreter:
        """A fresh Lua state, in which the function has listed its operations."""
        lua = Interpreter(self.modules, os.getpid() == self.driver, is_mute)
        lua.run("call", *map(lua.to_lua, raw_of((self.module, self.function, *self.arguments))))
        return lua

    def on_node(self) -> Interpreter:
        lua = self.made()
        lua.run("begin_node")
        return lua


def aggregated(records: Node, call: Call) -> Node:
    """`records` are those of a query with metadata. A faulty module or call fails here and now."""
    sums_maps = call.made(is_mute=True).run("reduces_by_summing_maps")[0]
    partial_results = Map((records,), Streaming(partial(_on_node, call), f"{call} in Lua"))

    def in_one_task(store: Store, node: Node) -> Node:
        client = Streaming(partial(_on_client, call, sums_maps, store.keep(node)), f"{call} on the client")
        return Map((Records([None]),), client, keyed=False)

    return Barrier((partial_results,), in_one_task, f"the client's part of {call}", keyed=False)


def _on_node(call: Call, pairs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[int, Any]]:
    if os.getpid() != call.driver:
        use_huge_pages()
    lua = call.on_node()
    yield _BEGAN, None
    has_ended = False
    while not has_ended and (records := [record for _, record in islice(pairs, _RECORDS_AT_ONCE)]):
        try:
            has_ended, items = lua.run("push", lua.records(records))
        except LuaError as error:
            if error.position:
                error.args = (
                    f"{error}\n  on the record with the key {brief(records[error.position - 1][0])}",
                )
            raise
        yield from ((_ITEM, item) for item in items)
    yield from ((_ITEM, item) for item in lua.run("finish")[1])
    if has_ended:
        yield _ENDED, None


def _on_client(call: Call, sums_maps: bool, stored: Stored, _: object) -> Iterator[tuple[None, Any]]:
    lua = call.made()
    operations, _ = lua.run("begin_client")
    items: Iterable[Raw] = _partial_results(call, stored.load())
    if sums_maps and (total := _sum_of_maps(items)) is not None:
        items, operations = [total], operations - 1
    elif sums_maps:
        items = _partial_results(call, stored.load())
    return ((None, python_of(item)) for item in (_pushed_through(lua, items) if operations else items))


def _sum_of_maps(items: Iterable[Raw]) -> Raw | None:
    """What `map.merge(a, b, math.sum)` makes of maps of integers, or None if Lua itself must say.

    Only one core can do this step, and taking large maps into Lua and out again would be most of it.
    """
    total: dict[Raw, int] | None = None
    for item in items:
        if type(item) is not dict or not {int}.issuperset(map(type, item.values())):
            return None
        if total is None:
            total = item
            continue
        for key, count in item.items():
            total[key] = total.get(key, 0) + count
    fits = total and min(total.values()) in INTEGERS and max(total.values()) in INTEGERS
    return total if fits else None


def _pushed_through(lua: Interpreter, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        has_ended, results = lua.run("push", lua.items([item]))
        yield from results
        if has_ended:
            break
    yield from lua.run("finish")[1]


def _partial_results(call: Call, pairs: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    """Up to where the stream ended, so that the result does not depend on how the records were shared out."""
    has_begun = False
    for what, item in pairs:
        has_begun = True
        if what == _ENDED:
            return
        if what == _ITEM:
            yield item
    if not has_begun:  # No task runs without records, but `aggregate` still gives its start.
        yield from call.on_node().run("finish")[1]
