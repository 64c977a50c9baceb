"""Fitting a call's arguments to what a function takes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.pig.casting import can_become, cast
from mapfold.languages.pig.schemas import Type, bag_of, map_of, open_tuple
from mapfold.languages.pig.terms import Term, applied
from mapfold.languages.relational.expressions import Literal
from mapfold.languages.scripts import unsupported

# In a signature, these stand for any tuple, bag or map.
TUPLE, BAG, MAP = Type("tuple"), Type("bag"), Type("map")


class Invocation(NamedTuple):
    name: str
    arguments: list[Term]
    options: tuple[str, ...] = ()

    def fitted(self, *signatures: Sequence[Type]) -> list[Term]:
        """The arguments, cast for the signature that they match, or else for the first that they can."""
        given = [argument.type for argument in self.arguments]
        candidates = [wanted for wanted in signatures if len(wanted) == len(given)]
        for fits in (_is_same_kind, can_become):
            for wanted in candidates:
                if all(_is_same_kind(*pair) or fits(*pair) for pair in zip(given, wanted, strict=True)):
                    return list(map(conformed, self.arguments, wanted))
        takes = " or ".join(f"({', '.join(type.kind for type in wanted)})" for wanted in signatures)
        raise UsageError(f"{self.name} takes {takes}, not ({', '.join(map(str, given))})")

    def constant(self, argument: Term, what: str) -> Any:
        if not isinstance(argument.value, Literal) or argument.value.value is None:
            raise unsupported(f"{self.name} with a {what} that is not a constant")
        return argument.value.value


Builder = Callable[[Invocation], Term]


def _is_same_kind(given: Type, wanted: Type) -> bool:
    return given.kind == wanted.kind


def conformed(term: Term, wanted: Type) -> Term:
    if not wanted.is_nested:
        return cast(term, wanted)
    if term.type.kind == wanted.kind:
        return term
    shapes = {TUPLE: open_tuple(term.type), BAG: bag_of(open_tuple(term.type)), MAP: map_of(term.type)}
    return cast(term, shapes[wanted])


def plain(function: Callable[..., Any], result: Type, *parameters: Type) -> Builder:
    """A function with one signature, which gives null for a null argument."""
    return lambda call: applied(function, result, *call.fitted(parameters))
