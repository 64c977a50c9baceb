"""The functions that the compiler turns into instructions itself, rather than through the runtime."""

from collections.abc import Callable
from typing import TypeVar

from mapfold.compiler.lowering.types import Value

# Takes the emitter and the arguments. None passes the call on to the runtime's replacement.
Rule = Callable[..., Value | None]
R = TypeVar("R", bound=Rule)

RULES: dict[object, tuple[Rule, int | None]] = {}


def lowers(*originals: object, split: int | None = None) -> Callable[[R], R]:
    """The first `split` arguments, by default all, are neither unions nor lazy lists on entry."""

    def register(rule: R) -> R:
        for original in originals:
            RULES[original] = (rule, split)
        return rule

    return register
