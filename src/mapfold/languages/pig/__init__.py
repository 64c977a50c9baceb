"""Pig Latin. A `session` turns statements into the typed rows of `languages.relational`.

text -> parameters -> statements -> grammar.lark -> operations, expressions -> relations
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from mapfold.api.dataset import Dataset

Function = TypeVar("Function", bound=Callable[..., Any])


def pig(
    script: str | os.PathLike[str], alias: str | None = None, /, **names: Any
) -> Dataset[tuple[Any, ...]]:
    """Run a script's statements, and give the tuples of `alias`, or else of the last dumped or defined.

    `script` is text, or a `Path`. Of `names`, a `Dataset` or a list becomes a relation, a function
    becomes a UDF, and anything else is a `$parameter`.

    >>> def initial(name) -> str:
    ...     return name[0]
    >>> script = "r = FOREACH (GROUP pets BY initial(name)) GENERATE group, SUM(pets.legs) * $n;"
    >>> pets = [{"name": "cat", "legs": 4}, {"name": "crow", "legs": 2}]
    >>> list(pig(script, pets=pets, initial=initial, n=10))
    [('c', 60)]
    """
    from mapfold.languages.pig.embedding import dataset_of

    return dataset_of(script, alias, names)


def outputSchema(schema: str) -> Callable[[Function], Function]:
    """Declare what a UDF gives, as in `@outputSchema("n:int")`."""
    return marking("outputSchema", schema)


def marking(attribute: str, value: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        setattr(function, attribute, value)
        return function

    return mark
