"""Rewrites functions that call `Wmr.emit` as generators, which is the form that mapfold compiles.

    def words(line):                        def words(line):
        for word in line.split():               for word in line.split():
            Wmr.emit(word, "1")        ->           yield word, 1
    def mapper(key, value):                 def mapper(key, value):
        words(key)                              yield from words(key)

That is sound only if every use of `Wmr`, and of each function that emits, is a plain call from another.
"""

import ast
import re
from collections.abc import Iterator

_SCOPES = (ast.Lambda, ast.ClassDef, ast.AsyncFunctionDef, ast.ListComp, ast.SetComp, ast.DictComp)
_REFLECTION = frozenset({"eval", "exec", "globals", "locals", "vars"})


def as_generators(module: ast.Module, entry: str) -> ast.Module | None:
    """The module, changed in place so that `entry` yields what it emitted, or None if that is not sound."""
    _Loops().visit(module)
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    methods = {
        id(node) for owner in ast.walk(module) if isinstance(owner, ast.ClassDef) for node in owner.body
    }
    emitters: set[str] = set()
    while more := {each.name for each in functions if any(_emitting_calls(each, emitters))} - emitters:
        emitters |= more
    changed = [function for function in functions if function.name in emitters]
    calls = [call for function in changed for call in _emitting_calls(function, emitters)]
    names = [name for node in ast.walk(module) if (name := _name_in(node))]
    if (
        entry not in emitters
        or sum(name == "Wmr" or name in emitters for name in names) != len(calls) + len(changed)
        or len(changed) != len(emitters)
        or any(id(each) in methods or each.decorator_list or _is_generator(each) for each in changed)
        or not _REFLECTION.isdisjoint(names)
        # It cannot pass out of a generator, so a caller could no longer catch it.
        or (len(emitters) > 1 and "StopIteration" in names)
    ):
        return None
    _Yields(calls).visit(module)
    return ast.fix_missing_locations(module)


def _name_in(node: ast.AST) -> str | None:
    """The variable that a node reads or binds."""
    if isinstance(node, ast.alias):
        return node.asname or node.name
    name = getattr(node, "id", None) or getattr(node, "name", None)
    return node.arg if isinstance(node, ast.arg) else name


def _own_nodes(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """These and their descendants, as far as they run in the same frame."""
    for node in nodes:
        if not isinstance(node, (*_SCOPES, ast.GeneratorExp, ast.FunctionDef)):
            yield node
            yield from _own_nodes(list(ast.iter_child_nodes(node)))


def _is_generator(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _own_nodes([*function.body]))


def _is_emit(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name("Wmr"), "emit"), [key, value], []):
            return not isinstance(key, ast.Starred) and not isinstance(value, ast.Starred)
    return False


def _emitting_calls(function: ast.FunctionDef, emitters: set[str]) -> Iterator[ast.Call]:
    for node in _own_nodes([*function.body]):
        if isinstance(node, ast.Call) and (_is_emit(node) or getattr(node.func, "id", None) in emitters):
            yield node


class _Loops(ast.NodeTransformer):
    """`[Wmr.emit(k, v) for ...]`, as a statement, becomes a loop over a generator of `(k, v)`."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.ListComp(ast.Call(args=arguments) as call, loops) if _is_emit(call):
                # Names that no program can spell, so that none of its own is hidden.
                call.args = [ast.Name(name, ast.Load()) for name in (".key", ".value")]
                target = ast.Tuple([ast.Name(name, ast.Store()) for name in (".key", ".value")], ast.Store())
                pairs = ast.GeneratorExp(ast.Tuple(arguments, ast.Load()), loops)
                return ast.copy_location(ast.For(target, pairs, [ast.Expr(call)], []), node)
        return node


class _Yields(ast.NodeTransformer):
    def __init__(self, calls: list[ast.Call]) -> None:
        self._calls = set(calls)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if node not in self._calls:
            return node
        if not _is_emit(node):
            return ast.copy_location(ast.YieldFrom(node), node)
        key, value = node.args
        match value:
            # Pairs are turned into text later, and an int costs less until then.
            case ast.Constant(str(text)) if re.fullmatch(r"0|[1-9][0-9]{0,17}", text):
                value = ast.Constant(int(text))
        return ast.copy_location(ast.Yield(ast.Tuple([key, value], ast.Load())), node)
