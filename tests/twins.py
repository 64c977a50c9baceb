"""Tables of expressions, checked against CPython through the runtime's replacements, and compiled."""

import ast
import math
import os
import string
from dataclasses import dataclass
from functools import cache
from itertools import product
from types import BuiltinMethodType, MethodWrapperType

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from native import Compiled

import mapfold.runtime.library  # noqa: F401
from mapfold.runtime import intrinsics, syntax
from mapfold.runtime.markers import REPLACEMENTS

EXAMPLES = int(os.environ.get("MAPFOLD_TEST_EXAMPLES", 50))
BAILED = "bailed"

_PACKAGES = ("mapfold.runtime.text", "mapfold.runtime.numbers", "mapfold.runtime.formatting")
_METHODS = {
    ast.Add: "__add__",
    ast.Mult: "__mul__",
    ast.Mod: "__mod__",
    ast.Pow: "__pow__",
    ast.Eq: "__eq__",
    ast.NotEq: "__ne__",
    ast.Lt: "__lt__",
    ast.LtE: "__le__",
    ast.Gt: "__gt__",
    ast.GtE: "__ge__",
}


@dataclass(frozen=True, eq=False)
class Table:
    """Expressions over `a`, `b` and so on, which the strategies give.

    None may bail out on the `common` arguments or, if there are none of those, on any.
    """

    name: str
    strategies: list
    expressions: list
    common: tuple = ()

    def source(self, expression):
        return f"lambda {', '.join(string.ascii_lowercase[: len(self.strategies)])}: {expression}"


def _call(function, *arguments, **keywords):
    if function not in REPLACEMENTS and isinstance(function, BuiltinMethodType | MethodWrapperType):
        method = getattr(type(function.__self__), function.__name__, None)
        if method in REPLACEMENTS:
            function, arguments = method, (function.__self__, *arguments)
    is_ours = REPLACEMENTS.get(function, _call).__module__.startswith(_PACKAGES)
    return (REPLACEMENTS[function] if is_ours else function)(*arguments, **keywords)


def _operate(name, left, right):
    result = _call(getattr(left, name), right)
    return _call(getattr(right, "__r" + name[2:]), left) if result is NotImplemented else result


def _apply(name, *arguments, keywords=()):
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), list(keywords))


class _UseReplacements(ast.NodeTransformer):
    def generic_visit(self, node):
        match super().generic_visit(node):
            case ast.Call(function, arguments, keywords):
                return _apply("_call", function, *arguments, keywords=keywords)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                if isinstance(operator, ast.In):
                    return _apply("_operate", ast.Constant("__contains__"), right, left)
                return _apply("_operate", ast.Constant(_METHODS[type(operator)]), left, right)
            case ast.Subscript(value, key):
                if isinstance(key, ast.Slice):
                    key = _apply("slice", *(part or ast.Constant(None) for _, part in ast.iter_fields(key)))
                return _apply("_operate", ast.Constant("__getitem__"), value, key)
            case ast.FormattedValue(value, -1, spec):
                return _apply("_call", ast.Name("format", ast.Load()), value, spec or ast.Constant(""))
            case ast.JoinedStr(parts):
                return _apply("_call", ast.Name("build_string", ast.Load()), *parts)
        return node


@cache
def ordinary(source):
    return eval(source, {"math": math, "__name__": "job"})


@cache
def interpreted(source):
    tree = ast.fix_missing_locations(_UseReplacements().visit(ast.parse(source, mode="eval")))
    names = {"math": math, "_call": _call, "_operate": _operate, "build_string": syntax.build_string}
    return eval(compile(tree, source, "eval"), names)


def outcome(function, arguments):
    """A repr, which tells 1 from True and 0.0 from -0.0, or the class of the exception."""
    try:
        return repr(function(*arguments))
    except intrinsics.Bailout:
        return BAILED
    except Exception as error:
        return type(error)
    finally:
        intrinsics.release_all()


@cache
def _rows(table):
    rows = list(table.common)

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.tuples(*table.strategies))
    def collect(row):
        rows.append(row)

    collect()
    return rows


def _may_bail(table, row):
    return bool(table.common) and row not in table.common


def check_interpreted(table):
    for row, source in product(_rows(table), map(table.source, table.expressions)):
        actual = outcome(interpreted(source), row)
        if actual != BAILED or not _may_bail(table, row):
            assert actual == outcome(ordinary(source), row), (source, row)


def check_compiled(table):
    """One function holds all of a table's expressions, so that what they share is compiled once."""
    choices = "".join(f"({text}) if which == {n} else " for n, text in enumerate(table.expressions))
    function = ordinary(table.source(choices + "None").replace("lambda", "lambda which,", 1))
    compiled = Compiled.over(function, [(0, *row) for row in _rows(table)])
    for row, (which, expression) in product(_rows(table), enumerate(table.expressions)):
        assert compiled.agrees(which, *row) or _may_bail(table, row), (expression, row, compiled.gaps)


def text_of(*pieces, most=8):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)
