"""A file registered `USING jython` is Python 2. This gives it Python 2's meaning where Python 3 most
often differs silently, and the names that Python 3 dropped. Its syntax must be common to both."""

import ast
import builtins
from functools import reduce
from typing import Any

from mapfold.languages.relational.library.maths import round_half_up
from mapfold.plan.chains import row_logic

_METHODS = {
    "iteritems": "items",
    "iterkeys": "keys",
    "itervalues": "values",
    "has_key": "__contains__",
    "tostring": "__str__",
}
_LIST_MAKERS = ("map", "filter", "zip", "range", "keys", "values", "items")


@row_logic
def _divide(dividend: Any, divisor: Any) -> Any:
    return (
        dividend // divisor if isinstance(dividend, int) and isinstance(divisor, int) else dividend / divisor
    )


@row_logic
def _round(number: float, digits: int = 0) -> float:
    """Only an exact half goes away from zero."""
    number = float(number)
    is_half = digits < 0 or number * 2.0 ** (digits + 1) % 2 == 1
    return round_half_up(number, digits) if is_half else round(number, digits)


NAMES = {
    "_python2_divide": _divide,
    "_python2_list": builtins.list,
    "basestring": str,
    "long": int,
    "reduce": reduce,
    "round": _round,
    "unichr": chr,
    "unicode": str,
    "xrange": range,
}


def _called(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0])


class _Python2(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        futures = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
        self._floors = not any(alias.name == "division" for node in futures for alias in node.names)
        self._own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self._looped = {node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)}

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        """Scripts import this package of Pig's for the decorators, which they already have."""
        return ast.copy_location(ast.Pass(), node) if node.module == "org.apache.pig.scripting" else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return _called("_python2_divide", node.left, node.right) if self._is_floored(node.op) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if not self._is_floored(node.op):
            return node
        old = ast.copy_location(
            type(node.target)(**{**dict(ast.iter_fields(node.target)), "ctx": ast.Load()}), node
        )
        return ast.copy_location(ast.Assign([node.target], _called("_python2_divide", old, node.value)), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in self._own:
            return node
        if isinstance(node.func, ast.Attribute) and name in _METHODS:
            node.func.attr = _METHODS[name]
        is_built_in = name in _LIST_MAKERS and isinstance(node.func, ast.Name) == hasattr(builtins, name)
        return _called("_python2_list", node) if is_built_in and node not in self._looped else node

    def _is_floored(self, operator: ast.operator) -> bool:
        return self._floors and isinstance(operator, ast.Div)


def as_python_3(tree: ast.Module) -> ast.Module:
    converted: ast.Module = ast.fix_missing_locations(_Python2(tree).visit(tree))
    return converted
