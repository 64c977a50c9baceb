"""`Datalog`."""

from typing import Any

from mapfold.languages.morel.datalog.checking import check
from mapfold.languages.morel.datalog.parsing import DatalogError, parsed
from mapfold.languages.morel.datalog.translating import translated
from mapfold.languages.morel.library.catalog import Members, Special
from mapfold.languages.morel.library.values import NONE, Option
from mapfold.languages.morel.library.variants import wrapped
from mapfold.languages.morel.printing.types import type_text
from mapfold.languages.morel.source import CompileError


def _morel_for(text: str) -> str:
    program = parsed(text)
    check(program)
    return translated(program)


def _translation(text: str) -> Option:
    try:
        return 1, _morel_for(text)
    except DatalogError:
        return NONE


def _verdict(session: Any, text: str) -> str:
    try:
        return type_text(session.type_of(_morel_for(text)))
    except DatalogError as error:
        return str(error)
    except CompileError as error:
        return f"Compilation error: {error.message}"


STRUCTURES: dict[str, Members] = {
    "Datalog": {
        "execute": (
            "string -> variant",
            Special(lambda _, session: lambda text: wrapped(*session.evaluate(_morel_for(text)))),
        ),
        "translate": ("string -> string option", _translation),
        "validate": ("string -> string", Special(lambda _, session: lambda text: _verdict(session, text))),
    }
}
