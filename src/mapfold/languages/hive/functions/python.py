"""Plain Python functions as UDFs. They are compiled with the query that calls them."""

import importlib
import os
import sys
import typing
from collections.abc import Callable, Iterable
from inspect import Parameter, isfunction, signature
from types import ModuleType
from typing import Any

from mapfold.errors import MissingInputError
from mapfold.languages.hive.conversions import as_argument
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions.signatures import Builder
from mapfold.languages.relational.datatypes import ANY, DOUBLE, STRING
from mapfold.languages.relational.expressions import Expression
from mapfold.languages.relational.python_values import type_of_annotation, udf
from mapfold.languages.scripts import importing_beside

_CONVERTED = {str: STRING, float: DOUBLE}


def builder_for(function: Callable[..., Any]) -> Builder:
    """Its annotations give the result's type. A parameter's type that rules out None makes NULL give NULL."""
    if not isfunction(function):
        return lambda *arguments: udf(function, ANY, *arguments)
    try:
        hints = typing.get_type_hints(function)
    except NameError:
        hints = {}
    parameters = [
        each for each in signature(function).parameters.values() if each.kind < Parameter.KEYWORD_ONLY
    ]

    def build(*arguments: Expression) -> Expression:
        wanted = [
            hints.get(parameters[min(index, len(parameters) - 1)].name, Any)
            for index in range(len(arguments))
        ]
        values = (
            as_argument(value, _CONVERTED[hint]) if hint in _CONVERTED else value
            for value, hint in zip(arguments, wanted, strict=True)
        )
        is_strict = all(
            type_of_annotation(hint) and type(None) not in typing.get_args(hint) for hint in wanted
        )
        return udf(function, type_of_annotation(hints.get("return")) or ANY, *values, strict=is_strict)

    build.__signature__ = signature(function)  # type: ignore[attr-defined]
    return build


def functions_in(path: str) -> dict[str, Callable[..., Any]]:
    """Run a file as a script, under a name that keeps its `__main__` block idle."""
    if not os.path.isfile(path):
        raise MissingInputError(f"no such file of functions: {path!r}")
    module = ModuleType(f"__udfs_{os.urandom(4).hex()}__")
    module.__file__ = path = os.path.abspath(path)
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    # Dataclasses look their module up as they are made. It is then removed, so workers get copies.
    sys.modules[module.__name__] = module
    try:
        with importing_beside(path):
            exec(code, vars(module))
    finally:
        del sys.modules[module.__name__]
    own = {name: value for name, value in vars(module).items() if callable(value)}
    return {
        name: value for name, value in own.items() if getattr(value, "__module__", None) == module.__name__
    }


def find_function(attribute: str, files: Iterable[str]) -> tuple[Callable[..., Any], str | None]:
    """`module.function` or `function` in one of the files, or else in a module that can be imported."""
    module, _, name = attribute.replace(":", ".").rpartition(".")
    module = module.removesuffix(".py")
    for path in [*files, *filter(os.path.isfile, [f"{module}.py"])]:
        is_meant = path.endswith(".py") and os.path.basename(module) in ("", os.path.basename(path)[:-3])
        if is_meant and (function := functions_in(path).get(name)):
            return function, os.path.abspath(path)
    try:
        function = getattr(importlib.import_module(module), name, None) if module[:1].isidentifier() else None
    except ModuleNotFoundError:
        function = None
    if not callable(function):
        raise StatementError(
            f"there is no Python function {attribute}, and Java UDFs are not supported: "
            "write AS 'name' USING FILE 'file.py'"
        )
    return function, None
