"""The row functions of a plan: a query's steps between two shuffles, as one generator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.depth import DeepInWorkers
from mapfold.languages.morel.library.catalog import READERS
from mapfold.languages.morel.library.distributed import Distributed
from mapfold.languages.morel.library.values import Raised, Remote, listed
from mapfold.languages.morel.prelude import DESCENDING
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.expressions import Translator, evaluated
from mapfold.languages.morel.translation.queries import is_own_key, is_plain
from mapfold.languages.morel.types import COLLECTION, REAL, Type, arguments_of, fields_of, resolved
from mapfold.plan.operations.ordering import rank


class Stage(Translator):
    """A collection that every row consults is computed once, and captured as a plain list."""

    def __init__(self, session: Any, known: Mapping[core.Binding, Any]) -> None:
        super().__init__(session, known)
        self._subqueries: dict[int, list[Any] | None] = {}

    def value_of(self, binding: core.Binding) -> Any:
        value = super().value_of(binding)
        if isinstance(value, Distributed):
            return value.held()
        return listed(value) if arguments_of(binding.type, COLLECTION) else value

    def known_items(self, expression: core.Expression) -> list[Any] | None:
        expression = core.settled(expression)
        if isinstance(expression, core.Constant | core.Use) or not all(
            map(self.is_known, core.free(expression))
        ):
            return super().known_items(expression)
        if id(expression) not in self._subqueries:
            try:
                self._subqueries[id(expression)] = listed(evaluated(expression, self.session, self.known))
            except (Raised, ZeroDivisionError):  # which is a failure only if some row gets there
                self._subqueries[id(expression)] = None
        return self._subqueries[id(expression)]

    def _value(self, expression: core.Expression) -> str:
        is_read = isinstance(expression, core.Call) and core.builtin_call(expression)[0] in READERS
        if is_read or (isinstance(expression, core.Query) and not expression.is_test):
            if (items := self.known_items(expression)) is not None:
                return self.constant(items)
        if isinstance(expression, core.Constant) and isinstance(expression.value, Remote):
            return self.constant(listed(expression.value))
        return super()._value(expression)

    def function(self, name: str, body: Callable[[], object]) -> Callable[[Any, Any], Any]:
        """A function of `key` and `value`."""
        with self.definition(name, ["key", "value"]):
            body()
        function: Callable[[Any, Any], Any] = self.finish(name)
        vars(function)["depth"] = DeepInWorkers()
        return function

    def stored(self, expression: core.Expression, of: Type) -> str:
        """The value in the form that passes between stages fastest."""
        code = self.value(expression)
        return f"listed({code})" if arguments_of(of, COLLECTION) else code

    def packed(self, bindings: Sequence[core.Binding], is_atom: bool = False) -> str:
        parts = [self.stored(core.Use(binding), binding.type) for binding in bindings]
        return parts[0] if is_atom else tupled(parts)

    def key(self, expression: core.Expression, of: Type) -> str:
        """A key of the engine's that is equal and in order when the values are."""
        expression = core.settled(expression)
        if isinstance(expression, core.Construct) and expression.constructor.family is DESCENDING:
            inner = self.key(expression.payload, arguments_of(of, DESCENDING)[0])
            return f"{self.constant(rank)}({inner}, True)"
        if isinstance(expression, core.Tuple):
            return tupled(
                [self.key(*pair) for pair in zip(expression.items, fields_of(of).values(), strict=True)]
            )
        code = self.value(expression)
        return code if is_own_key(of) else self._key_of(self.held(code), of)

    def _key_of(self, code: str, of: Type) -> str:
        """Reals and records of them are spelt out, since `flattened` does not compile."""
        if is_own_key(of):
            return code
        if resolved(of) == REAL:
            return f"real_key({code})"
        if is_plain(of) and (fields := fields_of(of)):
            return tupled([self._key_of(f"{code}[{at}]", each) for at, each in enumerate(fields.values())])
        return f"flattened({code})"
