"""Finding the library's members. A subject is imported when a script first names one of its structures."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

_SUBJECTS = {
    "general": "Bool Either Fn General Option op",
    "integers": "Int Word",
    "reals": "Math Real",
    "text": "Char String StringCvt",
    "lists": "Bag List Relational",
    "sequences": "ListPair Vector",
    "ranges": "Range",
    "dates": "Date Time",
    "variants": "Variant",
    "layout": "PP",
    "datalog": "Datalog",
    "system": "Interact Sys",
    "files": "Mapfold",
}
SUBJECT_OF = {structure: subject for subject, names in _SUBJECTS.items() for structure in names.split()}

_UNQUALIFIED = {
    "Bool": "not",
    "Char": "chr ord",
    "General": "before exnMessage exnName ignore",
    "Interact": "use useSilently",
    "List": "app foldl foldr hd length map nil null rev tl",
    "Option": "getOpt isSome valOf",
    "Real": "ceil floor round trunc",
    "Relational": "compare count empty iterate max min nonEmpty only sum",
    "String": "concat explode fields implode size str substring tokens",
    "Sys": "clearEnv env plan set show showAll unset",
    "op": "abs",
}
# The members that need no structure's name. Operators are the members of "op".
TOP_LEVEL = {
    **{name: (structure, name) for structure, names in _UNQUALIFIED.items() for name in names.split()},
    "bag": ("Bag", "fromList"),
    "real": ("Real", "fromInt"),
    "vector": ("Vector", "fromList"),
    "op @": ("List", "@"),
    "op ^": ("String", "^"),
    "op /": ("Real", "/"),
    "op o": ("General", "o"),
}
READERS = frozenset(f"Mapfold.{name}" for name in ("csv", "jsonl", "lines", "parquet", "sqlite"))


class Inline(NamedTuple):
    """A Python expression in {0}, {1} and the names of `values`. It uses each argument once, in order."""

    code: str


class Numeric(NamedTuple):
    """The member of this name in whichever of these structures is for the first argument's type."""

    structures: tuple[str, ...]


class Special(NamedTuple):
    """A function that depends on more than its arguments: `make(type of the use, session)` gives it."""

    make: Callable[[Any, Any], Any]


class Rejected(Exception):
    """Why a `Special` cannot be used at some type."""


class Builtin(NamedTuple):
    """In its `signature`, `collection` is either a list or a bag."""

    name: str
    signature: str
    value: Any


Members = dict[str, tuple[str, Any]]


@cache
def members_of(structure: str) -> dict[str, Builtin]:
    members = import_module(f"{__package__}.{SUBJECT_OF[structure]}").STRUCTURES[structure]
    return {name: Builtin(f"{structure}.{name}", *member) for name, member in members.items()}


def builtin(name: str) -> Builtin:
    structure, _, member = name.partition(".")
    return members_of(structure)[member]


def comparisons(of: str, operators: str = "< <= > >=") -> Members:
    spelling = {"=": "==", "<>": "!="}
    signature = f"{of} * {of} -> bool"
    return {
        name: (signature, Inline(f"{{0}} {spelling.get(name, name)} {{1}}")) for name in operators.split()
    }
