"""A stream function as a plan. Each task stands for a node of a cluster, and a last one for the client."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mapfold.errors import brief
from mapfold.languages.lua.interpreter import Interpreter, LuaError
from mapfold.languages.lua.raw_values import python_of, raw_of
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Barrier, Map, Node, Store, Stored, Streaming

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

    def begun(self, place: str) -> Interpreter:
        """A fresh Lua state, ready for the operations of a "node" or of the "client"."""
        lua = Interpreter(self.modules, interruptible=os.getpid() == self.driver)
        lua.run("begin", *map(lua.to_lua, raw_of((self.module, self.function, place, *self.arguments))))
        return lua


def aggregated(records: Node, call: Call) -> Node:
    """`records` are those of a query with metadata."""
    call.begun("client")  # so that a faulty module or call fails before anything is read
    partial_results = Map((records,), Streaming(partial(_on_node, call), f"{call} in Lua"))

    def in_one_task(store: Store, node: Node) -> Node:
        client = Streaming(partial(_on_client, call, store.keep(node)), f"{call} on the client")
        return Map((Records([None]),), client, keyed=False)

    return Barrier((partial_results,), in_one_task, f"the client's part of {call}", keyed=False)


def _on_node(call: Call, pairs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[int, Any]]:
    lua = call.begun("node")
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


def _on_client(call: Call, stored: Stored, _: object) -> Iterator[tuple[None, Any]]:
    lua = call.begun("client")
    items: Iterable[Any] = _partial_results(call, stored.load())
    if lua.run("has_operations")[0]:
        items = _pushed_through(lua, items)
    return ((None, python_of(item)) for item in items)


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
        yield from call.begun("node").run("finish")[1]
