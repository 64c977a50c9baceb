"""Translating expressions, and whole statements."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.library.values import Desc, Remote, Tree, listed
from mapfold.languages.morel.prelude import DESCENDING, VARIANT
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.members import Callee, as_value
from mapfold.languages.morel.translation.queries import QueryTranslator
from mapfold.languages.morel.types import Constructor, fields_of

# CPython's parser takes 200 nested brackets, so at every so many levels an expression gets a name.
_LEVELS = 24
_UNKNOWN = object()


class Translator(QueryTranslator):
    _depth = 0

    def value(self, expression: core.Expression) -> str:
        self._depth += 1
        code = self._value(core.settled(expression))
        self._depth -= 1
        return self.held(code) if self._depth % _LEVELS == _LEVELS - 1 else code

    def _value(self, expression: core.Expression) -> str:
        match expression:
            case core.Constant(value):
                return self.constant(value)
            case core.Use(binding):
                return self.use(binding)
            case core.Call():
                return self.call(expression)
            case core.Field(subject, label, of):
                return f"{self.value(subject)}[{list(fields_of(of)).index(label)}]"
            case core.Tuple(items):
                return tupled(self.values(items))
            case core.Items(items):
                known = _literal(expression)
                return (
                    f"[{', '.join(self.values(items))}]"
                    if known is _UNKNOWN or not items
                    else self.constant(known)
                )
            case core.Member():
                return self.member(expression)
            case core.Construct(constructor, payload):
                return self._construct(constructor, payload)
            case core.Lambda():
                return self.anonymous(expression)
            case core.Query():
                return self.query(expression)
            case core.Let(declarations, body):
                self.declare(declarations)
                return self.value(body)
            case core.If() if not _is_long_chain(expression):
                return self._conditional(expression)
        result = self.fresh()
        self.give(expression, result)
        return result

    def _construct(self, constructor: Constructor, payload: core.Expression | None) -> str:
        if constructor.payload is None:
            return f"({constructor.tag},)"
        build = _builder(constructor)
        if payload is None:
            return self.constant(as_value(Callee(build, (0,))), constructor.name)
        if constructor.family is VARIANT:
            return f"{self.constant(build)}({self.value(payload)})"
        if constructor.family is DESCENDING:
            return f"Desc({self.value(payload)})"
        pair = f"({constructor.tag}, {self.value(payload)})"
        return f"Tree({pair})" if constructor.family.is_recursive else pair

    def _conditional(self, choice: core.If) -> str:
        """An expression, unless a branch needs statements."""
        condition, start, result = self.value(choice.condition), len(self.lines), self.fresh()
        codes = []
        for header, branch in ((f"if {condition}:", choice.then), ("else:", choice.otherwise)):
            with self.block(header):
                codes.append(self.value(branch))
                self.emit(f"{result} = {codes[-1]}")
        if len(self.lines) > start + 4:
            return result
        del self.lines[start:]
        if codes[1] == "False" or codes[0] == "True":
            return f"({condition} and {codes[0]})" if codes[1] == "False" else f"({condition} or {codes[1]})"
        return f"({codes[0]} if {condition} else {codes[1]})"

    def give(self, expression: core.Expression, target: str | None) -> None:
        match expression := core.settled(expression):
            case core.If():
                self._branch(expression, target)
            case core.Case(subject, clauses, span):
                self.choose(clauses, [self.subject(subject)], span, lambda body: self.give(body, target))
            case core.Let(declarations, body):
                self.declare(declarations)
                self.give(body, target)
            case core.Call() if target is None:
                self.tail_call(expression)
            case _:
                self.emit(
                    f"{target} = {self.value(expression)}" if target else f"return {self.value(expression)}"
                )

    def _branch(self, choice: core.If, target: str | None) -> None:
        """A chain of `else if` stays flat, however long. A branch that returns needs no `else`."""
        place, keyword = self.place, "if"
        rest: core.Expression = choice
        while isinstance(rest, core.If):
            start = len(self.lines)
            if keyword == "elif":
                self.open("else:")
            condition = self.value(rest.condition)
            if keyword == "elif" and len(self.lines) == start + 1:
                del self.lines[start:]
                self.indent -= 1
            else:
                keyword = "if"
            with self.block(f"{keyword} {condition}:"):
                self.give(rest.then, target)
            rest, keyword = core.settled(rest.otherwise), "elif" if target else "if"
        if target:
            self.open("else:")
        self.give(rest, target)
        self.close(place)

    def declare(self, declarations: Sequence[core.Declaration]) -> None:
        for declaration in declarations:
            if isinstance(declaration, core.Functions):
                self.functions(declaration)
            else:
                self.require_match(declaration.pattern, self.subject(declaration.value), declaration.span)

    def known_items(self, expression: core.Expression) -> list[Any] | None:
        if isinstance(expression, core.Use) and self.is_known(expression.binding):
            items = self.value_of(expression.binding)
            # Only in a function could the cost of going through them be repaid.
            return (
                listed(items)
                if not isinstance(items, Remote) and (self.frame.loops or self.indent > 1)
                else None
            )
        items = _literal(expression)
        return items if isinstance(items, list) else None

    def program(
        self, declarations: Sequence[core.Declaration], results: Callable[[], str]
    ) -> Callable[[], Any]:
        with self.definition("statement", []):
            self.declare(declarations)
            self.emit(f"return {results()}")
        return self.finish("statement")  # type: ignore[no-any-return]


def evaluated(expression: core.Expression, session: Any, known: Mapping[core.Binding, Any]) -> Any:
    translator = Translator(session, known)
    return translator.program([], lambda: translator.value(expression))()


def _builder(constructor: Constructor) -> Callable[[Any], Any]:
    tag = constructor.tag
    if constructor.family is DESCENDING:
        return lambda payload: Desc(payload)
    if constructor.family is VARIANT:
        from mapfold.languages.morel.library.variants import variant

        return lambda payload: variant(tag, payload)
    if constructor.family.is_recursive:
        return lambda payload: Tree((tag, payload))
    return lambda payload: (tag, payload)


def _literal(expression: core.Expression) -> Any:
    if isinstance(expression, core.Constant):
        return expression.value
    if not isinstance(expression, core.Tuple | core.Items):
        return _UNKNOWN
    parts = []
    for item in expression.items:
        parts.append(_literal(item))
        if parts[-1] is _UNKNOWN:
            return _UNKNOWN
    return parts if isinstance(expression, core.Items) else tuple(parts)


def _is_long_chain(expression: core.Expression) -> bool:
    for _ in range(4):
        if not isinstance(expression, core.If):
            return False
        expression = expression.otherwise
    return True
