"""A WebMapReduce mapper or reducer in Python, as a function that mapfold can compile."""

import ast
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from threading import local
from types import ModuleType
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.programs.sources import Source
from mapfold.languages.programs.wmr.emitting import as_generators
from mapfold.plan.chains import row_logic

Function = Callable[[Any, Any], Iterable[tuple[Any, Any]]]

_IS_GENERATOR = 0x20
_NUMBER = re.compile(r"(-?)0*([0-9]*)(?:\.([0-9]*))?")
_OPPOSITE_DIGITS = str.maketrans("0123456789", "9876543210")
_outbox = local()


class Wmr:
    """For sources that cannot be rewritten as generators."""

    @staticmethod
    def emit(key: object, value: object) -> None:
        if not hasattr(_outbox, "pairs"):
            raise UsageError("Wmr.emit can be called only while the mapper or the reducer is running")
        _outbox.pairs.append((str(key), str(value)))


def _collect_emits(
    function: Callable[[Any, Any], object], key: object, value: object
) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    _outbox.pairs = pairs
    try:
        function(key, value)
    finally:
        del _outbox.pairs
    return pairs


def load(source: Source, role: str) -> Function:
    """Run the source, and give a function that yields what its mapper or reducer emits."""
    text = source.text.removeprefix("\ufeff")
    if not os.path.exists(source.name):  # so that a traceback can show its lines
        linecache.cache[source.name] = (len(text), None, text.splitlines(keepends=True), source.name)
    rewritten = as_generators(_parsed(text, source.name), role)
    tree = rewritten or _parsed(text, source.name)
    names = vars(ModuleType(f"__{role}__"))
    names.update(__file__=source.name, Wmr=Wmr)
    if "print" in text:
        names["print"] = _print
    if (
        os.path.exists(source.name)
        and (folder := os.path.dirname(os.path.abspath(source.name))) not in sys.path
    ):
        sys.path.append(folder)
    exec(compile(tree, source.name, "exec"), names)
    if not callable(function := names.get(role)):
        raise UsageError(f"{source.name} must define a function {role}")
    if not rewritten and getattr(getattr(function, "__code__", None), "co_flags", 0) & _IS_GENERATOR:
        raise UsageError(
            f"{source.name}: the {role} must call Wmr.emit, not yield. `mapfold run` takes generators"
        )
    return function if rewritten else partial(_collect_emits, function)


def _print(*things: object, file: Any = None, **options: Any) -> None:
    """To standard error, as in the other languages, so that it cannot be taken for results."""
    print(*things, file=file or sys.stderr, **options)


def _parsed(text: str, name: str) -> ast.Module:
    """WebMapReduce adds `from wmr import Wmr` itself, and some sources repeat it."""
    module: ast.Module = compile(text, name, "exec", ast.PyCF_ONLY_AST)  # type: ignore[assignment]
    module.body = [
        node
        for node in module.body
        if not (isinstance(node, ast.ImportFrom) and node.module in ("wmr", "wmr.common"))
    ]
    return module


@row_logic
def as_lines_split(key: Any, value: Any) -> Iterator[tuple[str, Any]]:
    """The pairs of the line `key<TAB>value`: one, unless they hold line feeds. An int value stays an int.

    >>> list(as_lines_split(1, 2)), list(as_lines_split("a\\tb", "c\\nd"))
    ([('1', 2)], [('a', 'b\\tc'), ('d', '')])
    """
    key = str(key)
    if type(value) is not int:
        value = str(value)
    if "\t" in key or "\n" in key or (type(value) is str and "\n" in value):
        for line in f"{key}\t{value}".split("\n"):
            key, _, value = line.partition("\t")
            yield key, value
    else:
        yield key, value


@row_logic
def as_int_if_digits(value: Any) -> Any:
    """The int that `str` turns back into this text, if there is a small one. Otherwise the value."""
    if type(value) is str and len(value) < 19 and value.isascii():
        digits = value.removeprefix("-")
        if digits.isdigit() and (digits[0] != "0" or value == "0"):
            return int(value)
    return value


@row_logic
def leading_number(key: str) -> tuple[int, str]:
    """Sorts as the number that the key starts with, or zero, and is exact at any length.

    >>> sorted(["10", "x", "-2.5", "9.75kg", "-2", "-11"], key=leading_number)
    ['-11', '-2.5', '-2', 'x', '9.75kg', '10']
    """
    if not key:
        return -sys.maxsize, ""  # Hadoop puts it first.
    found = _NUMBER.match(key)
    assert found
    digits = found[2] + (found[3] or "").rstrip("0")
    if not digits:
        return 0, ""
    if found[1]:
        return -1 - len(found[2]), digits.translate(_OPPOSITE_DIGITS) + "~"
    return 1 + len(found[2]), digits
