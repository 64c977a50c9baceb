"""A query that waits to see whether its sources are files. Most never are, and need none of the engine."""

from typing import Any

from mapfold.languages.morel import core


class Deferred:
    """Call it with the values of the query's free `variables`."""

    __slots__ = ("query", "session", "variables")

    def __init__(self, query: core.Query, variables: list[core.Binding], session: Any) -> None:
        self.query, self.variables, self.session = query, variables, session

    def __call__(self, *values: Any) -> Any:
        from mapfold.languages.morel.translation.lowering import lowered

        return lowered(self.query, self.session, dict(zip(self.variables, values, strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker's collections are all lists, so it never makes the call.
        return tuple, ()
