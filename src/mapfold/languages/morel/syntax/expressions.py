"""Parsing expressions and queries."""

from abc import abstractmethod

from mapfold.languages.morel.source import CompileError
from mapfold.languages.morel.syntax import tree
from mapfold.languages.morel.syntax.patterns import LITERALS, PATTERN_STARTS, PatternParser, tuple_of
from mapfold.languages.morel.syntax.tree import Apply, Field, Name, Node, Select, Step

_LEVELS = ("implies", "orelse", "andalso", "o", "< <= > >= = <> elem notelem", ":: @", "+ - ^", "* / div mod")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_ATOM_STARTS = LITERALS | set(
    "name ( [ { # op let fn if case raise from exists forall current ordinal elements type_string".split()
)
DECLARATION_STARTS = frozenset({"val", "fun", "datatype", "type", "over", "signature"})
_VERBS = ("extend", "replace", "remove", "rename")
# The constructor of a range, by its operator and by which bounds it has.
_RANGES = {
    ("..", True, True): "CLOSED",
    ("..^", True, True): "CLOSED_OPEN",
    ("^..", True, True): "OPEN_CLOSED",
    ("^..^", True, True): "OPEN",
    ("..", True, False): "AT_LEAST",
    ("^..", True, False): "GREATER_THAN",
    ("..", False, True): "AT_MOST",
    ("..^", False, True): "LESS_THAN",
    ("..", False, False): "ALL",
}
_DOTS = frozenset(operator for operator, _, _ in _RANGES)


class ExpressionParser(PatternParser):
    _computes = 0

    @abstractmethod
    def declaration(self) -> tree.Declaration: ...

    def expression(self) -> Node:
        start = self.position
        node = self._infix(0)
        while self.accept(":"):
            node = tree.Typed(node, self.annotation(), self.since(start))
        return node

    def _infix(self, lowest: int) -> Node:
        start = self.position
        node = self._operand()
        while (level := _PRECEDENCE.get(self.kind, -1)) >= lowest:
            operator = self.advance().kind
            right = self._infix(level + (operator not in ("::", "@")))
            node = tree.Infix(operator, node, right, self.since(start))
        return node

    def _operand(self) -> Node:
        start = self.position
        if self.accept("~"):
            return Apply(Name("op ~", self.since(start)), self._operand(), self.since(start))
        node = self.selection()
        while self._starts_atom():
            node = Apply(node, self.selection(is_argument=True), self.since(start))
            node = self._selections(node, start, stops_at_method=False)
        is_declaration = self.peek(2).kind in DECLARATION_STARTS | {"in"} and not self._computes
        if self.kind == "over" and not is_declaration:
            self.advance()
            return tree.Infix("over", node, self._infix(0), self.since(start))
        return node

    def _starts_atom(self) -> bool:
        return self.kind in _ATOM_STARTS and not self.is_outer_join()

    def selection(self, is_argument: bool = False) -> Node:
        # In `xs.drop(2).drop 1`, the second method is called on all that precedes it.
        start, stops_at_method = self.position, is_argument and self.kind != "name"
        return self._selections(self._atom(), start, stops_at_method)

    def _selections(self, node: Node, start: int, stops_at_method: bool) -> Node:
        while self.kind in (".", "?.") and not (stops_at_method and self.peek(2).kind in _ATOM_STARTS):
            is_safe = self.advance().kind == "?."
            node = Select(node, self.label(), self.since(self.position - 1), self.since(start), is_safe)
        return node

    def _atom(self) -> Node:
        start, kind = self.position, self.kind
        if kind in LITERALS:
            return self.literal()
        if kind not in _ATOM_STARTS:
            self.refuse("an expression")
        text = self.advance().text
        match kind:
            case "name":
                return Name(text, self.since(start))
            case "op":
                if self.kind not in _PRECEDENCE and self.kind not in ("~", "name"):
                    self.refuse("an operator")
                prefix = "" if self.kind == "name" else "op "
                return Name(prefix + self.advance().text, self.since(start))
            case "current" | "ordinal" | "elements":
                return tree.Keyword(kind, self.since(start))
            case "#":
                return Select(None, self.label(), self.since(start), self.since(start))
            case "(":
                items = self.listed(self._sequence, ")")
                return items[0] if len(items) == 1 else tuple_of(items, self.since(start))
            case "[":
                return self._list(start)
            case "{":
                return self._record(start)
            case "let":
                return self._let(start)
            case "fn":
                return tree.Function(self.separated(self._clause, "|"), self.since(start))
            case "case":
                subject = self.expression()
                self.expect("of")
                return tree.Case(subject, self.separated(self._clause, "|"), self.since(start))
            case "if":
                condition = self.expression()
                self.expect("then")
                then = self.expression()
                self.expect("else")
                return tree.If(condition, then, self.expression(), self.since(start))
            case "raise":
                return tree.Prefix(kind, self.expression(), self.since(start))
            case "type_string":
                return tree.Prefix(kind, self.selection(), self.since(start))
        steps = self._scans("") if self.kind in PATTERN_STARTS else []
        while more := self._steps():
            steps += more
        return tree.Query(kind, steps, self.since(start))

    def _sequence(self) -> Node:
        start = self.position
        first = self.expression()
        if not self.accept(";"):
            return first
        dropped = tree.Values("", [(Name("_", first.span), first)], first.span)
        return tree.Let([dropped], self._sequence(), self.since(start))

    def _let(self, start: int) -> Node:
        declarations = []
        while not self.accept("in"):
            if not self.accept(";"):
                declarations.append(self.declaration())
        body = self._sequence()
        self.expect("end")
        return tree.Let(declarations, body, self.since(start))

    def _clause(self) -> tree.Clause:
        start, pattern = self.position, self.pattern()
        self.expect("=>")
        return tree.Clause([pattern], self.expression(), self.since(start))

    def _list(self, start: int) -> Node:
        items = self.listed(self._list_item, "]")
        if not any(name for name, _ in items):
            return tree.Items([item for _, item in items], self.since(start))
        ranges: list[Node] = []
        for name, bounds in items:
            constructor = Name(f"op {name or 'POINT'}", bounds.span)
            ranges.append(constructor if name == "ALL" else Apply(constructor, bounds, bounds.span))
        return tree.Items(ranges, self.since(start), has_ranges=True)

    def _list_item(self) -> tuple[str, Node]:
        start = self.position
        low = [] if self.kind in _DOTS else [self.expression()]
        if self.kind not in _DOTS:
            return "", low[0]
        operator = self.advance().kind
        high = [] if self.kind in (",", "]") else [self.expression()]
        if not (name := _RANGES.get((operator, bool(low), bool(high)))):
            raise CompileError(f"syntax error: '{operator}' needs a bound beside '^'", self.since(start))
        bounds = low + high
        return name, bounds[0] if len(bounds) == 1 else tuple_of(bounds, self.since(start))

    def _record(self, start: int) -> Node:
        fields = [] if self.kind == "}" else self.separated(self._field, ",")
        modifiers = []
        while self.kind in _VERBS and len(fields) == 1 and fields[0].label is None:
            modifiers.append(self._modifier())
        self.expect("}")
        if modifiers:
            return tree.Modified(fields[0].value, modifiers, self.since(start))
        return tree.Record(fields, self.since(start))

    def _field(self) -> Field:
        start = self.position
        if self.is_label() and self.peek(1).kind == "=":
            label, span = self.advance().text, self.since(start)
            self.advance()
            return Field(label, self.expression(), span)
        return Field(None, self.expression(), self.since(start))

    def _modifier(self) -> tree.Modifier:
        start = self.position
        verbs = [self.advance().kind]
        while self._is_adverb():
            word = self.advance().text
            verbs.append(self.advance().text if word == "or" else word)
        if "lenient" in verbs and "replace" not in verbs:
            raise CompileError("'lenient' is only valid after 'replace'", self.since(start))
        item = self._removed if verbs[0] == "remove" else self._field
        return tree.Modifier(frozenset(verbs), [item()] if "all" in verbs else self.separated(item, ","))

    def _is_adverb(self) -> bool:
        word, following = self.peek().text, self.peek(1).kind
        if word == "or":
            return following in ("skip", *_VERBS)
        return word in ("lenient", "all") and self.kind == "name" and following in _ATOM_STARTS

    def _removed(self) -> Field:
        label, span = self.label(), self.since(self.position - 1)
        return Field(label, Name(label, span), span)

    def _scans(self, side: str) -> list[Step]:
        return self.separated(lambda: self._scan(side), ",")

    def _scan(self, side: str) -> Step:
        start, pattern = self.position, self.pattern()
        if self.kind not in ("in", "="):
            return Step("unbounded", [], self.since(start), pattern)
        keyword, source = self.advance().kind, self.expression()
        condition = self.expression() if self.accept("on") else None
        return Step(keyword, [source], self.since(start), pattern, condition, side)

    def _steps(self) -> list[Step]:
        start, keyword = self.position, self.kind
        if keyword == "join" or self.is_outer_join():
            side = "" if keyword == "join" else self.advance().text
            self.advance()
            return self._scans(side)
        pattern, extra, option = None, None, ""
        operands: list[Node] = []
        if keyword in ("distinct", "unorder"):
            self.advance()
        elif keyword in ("union", "except", "intersect"):
            self.advance()
            option = "distinct" if self.accept("distinct") else ""
            operands = self.separated(self.expression, ",")
        elif keyword in ("yield", "group", "yieldAll"):
            self.advance()
            if self.kind == "name" and self.peek(1).kind == ("in" if keyword == "yieldAll" else "="):
                pattern = self.atomic_pattern()
                self.advance()
            operands = [self.expression()]
            extra = self._computed() if keyword == "group" and self.accept("compute") else None
        elif self.accept("compute"):
            extra = self._computed()
        elif self.accept("through"):
            pattern = self.pattern()
            self.expect("in")
            operands = [self.expression()]
        elif keyword in ("where", "order", "take", "skip", "into", "require"):
            self.advance()
            operands = [self.expression()]
        else:
            return []
        return [Step(keyword, operands, self.since(start), pattern, extra, option)]

    def _computed(self) -> Node:
        self._computes += 1
        try:
            return self.expression()
        finally:
            self._computes -= 1
