"""Datalog's syntax, which is a part of Souffle's."""

import re
from typing import NamedTuple, NoReturn

from mapfold.errors import UsageError

_TOKEN = re.compile(
    r"""(?:\s|//[^\n]*|/\*.*?\*/)*+"""
    r"""(\.(?:decl|input|output)\b|[0-9]+|[A-Za-z_]\w*|"(?:[^"\\]|\\.)*"|:-|[!<>]=|\S|$)""",
    re.DOTALL,
)
_TYPES = {"int": "int", "number": "int", "string": "string", "symbol": "string"}
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")

# Its tokens: variables, constants, arithmetic and brackets.
Term = tuple[str, ...]


class DatalogError(UsageError):
    """Its message begins with "Parse error" or "Compilation error"."""


class Atom(NamedTuple):
    name: str
    terms: list[Term]
    is_negated: bool = False


class Comparison(NamedTuple):
    operator: str
    terms: list[Term]


class Rule(NamedTuple):
    """A fact has no body."""

    head: Atom
    body: list[Atom | Comparison]


class Program(NamedTuple):
    relations: dict[str, list[tuple[str, str]]]  # each one's columns, with their types
    rules: list[Rule]
    inputs: dict[str, str]  # the path of each, as a string constant
    outputs: list[str]


def is_variable(token: str) -> bool:
    return token.isidentifier()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_TOKEN.finditer(text))[::-1]

    @property
    def next(self) -> str:
        return self.tokens[-1][1]

    def accept(self, *tokens: str) -> str:
        return self.tokens.pop()[1] if self.next in tokens else ""

    def refuse(self, expected: str) -> NoReturn:
        offset = self.tokens[-1].start(1)
        line, column = self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)
        raise DatalogError(f"Parse error: expected {expected} at line {line}, column {column}")

    def expect(self, *tokens: str) -> str:
        return self.accept(*tokens) or self.refuse(" or ".join(f'"{token}"' for token in tokens))

    def name(self) -> str:
        return self.tokens.pop()[1] if is_variable(self.next) else self.refuse("a name")

    def program(self) -> Program:
        program = Program({}, [], {}, [])
        while self.next:
            if self.accept(".decl"):
                name, columns = self.name(), list[tuple[str, str]]()
                self.expect("(")
                while not self.accept(")"):
                    if columns:
                        self.expect(",", ")")
                    column, _ = self.name(), self.expect(":")
                    columns.append((column, _TYPES[self.expect(*_TYPES)]))
                program.relations[name] = columns
            elif self.accept(".input"):
                name = self.name()
                program.inputs[name] = self.tokens.pop()[1] if self.next[:1] == '"' else f'"{name}.csv"'
            elif self.accept(".output"):
                program.outputs.append(self.name())
            else:
                program.rules.append(self._rule())
        return program

    def _rule(self) -> Rule:
        head, body = self._atom(False), list[Atom | Comparison]()
        while self.accept("," if body else ":-"):
            body.append(self._condition())
        self.expect(".")
        return Rule(head, body)

    def _condition(self) -> Atom | Comparison:
        if self.accept("!"):
            return self._atom(True)
        if is_variable(self.next) and self.tokens[-2][1] == "(":
            return self._atom(False)
        left = self._term()
        return Comparison(self.expect(*_COMPARISONS), [left, self._term()])

    def _atom(self, is_negated: bool) -> Atom:
        name, terms = self.name(), list[Term]()
        self.expect("(")
        while not self.accept(")"):
            if terms:
                self.expect(",", ")")
            terms.append(self._term())
        return Atom(name, terms, is_negated)

    def _term(self) -> Term:
        sign = "~" if self.accept("-") else ""
        if not sign and self.accept("("):
            term = ("(", *self._term(), self.expect(")"))
        elif self.next.isdigit() or (not sign and (is_variable(self.next) or self.next[1:].endswith('"'))):
            term = (sign + self.tokens.pop()[1],)
        else:
            self.refuse("a variable or a constant")
        operator = self.accept("+", "-", "*", "/", "%")
        return (*term, operator, *self._term()) if operator else term


def parsed(text: str) -> Program:
    return _Parser(text).program()
