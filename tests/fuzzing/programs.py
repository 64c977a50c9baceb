"""Hypothesis strategies for random programs, and for the arguments that they take."""

import itertools
import math
import re
from functools import cache

from fuzzing import grammar
from hypothesis import strategies as st

PARAMETERS = "number, other, real, text, word, optional, mixed, numbers, words"
EXAMPLES = [(1, 1, 0.5, "a", "a", o, m, [1], ["a"]) for o, m in [(None, 1), (1, "a"), (1, 0.5), (1, True)]]

_MISTYPED = 0.02  # the share of operands whose type may be wrong, which native code must not trust
_HOLE = re.compile(r"`(.*?)`")
_TYPE_VARIABLE = re.compile(r"(?<=[`.=])[TUKON]\b")


def _lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def _bindings(heading, wanted):
    """What the heading's type variable must be for it to give the wanted type, or None if it cannot."""
    if heading[-1] not in grammar.TYPE_VARIABLES:
        return {} if heading == wanted else None
    rest = wanted.removeprefix(heading[:-1])
    fits = wanted.startswith(heading[:-1]) and rest in grammar.TYPE_VARIABLES[heading[-1]]
    return {heading[-1]: rest} if fits else None


@cache
def _templates(wanted, is_leaf):
    found = []
    for heading, text in (grammar.LEAVES if is_leaf else grammar.EXPRESSIONS).items():
        if (bound := _bindings(heading, wanted)) is not None:
            templates = re.split(r"\n +|  ", text) if is_leaf else _lines(text)
            found += [(template, bound) for template in templates]
    return found


class _Writer:
    def __init__(self, random):
        self.random = random
        self.numbers = itertools.count()
        self.variables = {}  # those that the whole function shares, with their types

    def program(self):
        statements = []
        for _ in range(self.random.randint(1, 3)):
            statement = self.statement({}, 2, "block")
            if self.random.random() < 0.6:
                statement = f"try:\n{_indented(statement)}\nexcept Exception:\n    trace.append('failed')"
            statements.append(statement)
        shared = self.variables
        self.variables = None  # the first values use only the parameters
        start = [f"{name} = {self.expression(of, {}, 0)}" for name, of in shared.items()]
        results = [_as_data(name, of) for name, of in shared.items()]
        body = [
            "trace = []",
            *start,
            *statements,
            f"return trace, [*numbers], [*words], {', '.join(results)}",
        ]
        return f"def program({PARAMETERS}):\n" + _indented("\n".join(body)) + "\n"

    def statement(self, scope, depth, kind):
        if kind == "body" and self.random.random() < 0.25:
            return f"if {self.expression('bool', scope, 1)}:\n    {self.random.choice(['break', 'continue'])}"
        is_compound = self.random.random() < 0.35 * depth
        template = self.random.choice(
            _lines(grammar.COMPOUND_STATEMENTS if is_compound else grammar.STATEMENTS)
        )
        template = re.sub(r"; (>*)", lambda found: "\n" + "    " * len(found[1]), template)
        template = self.instantiate(template.replace("@", f"t{next(self.numbers)}"), {})
        return "\n".join(self.fill_line(line, scope, depth, kind) for line in template.split("\n"))

    def fill_line(self, line, scope, depth, kind):
        nested = re.fullmatch(r"( *)`(block|body|inner)(.*)`", line)
        if not nested:
            return self.fill(line, scope, self.random.choice([1, 1, 2, 2, 3]))
        indent, inner_kind, names = nested.groups()
        scope = scope | dict(name.split("=") for name in names.split())
        inner_kind = kind if inner_kind == "block" else inner_kind
        count = self.random.randint(1, 2)
        block = "\n".join(self.statement(scope, depth - 1, inner_kind) for _ in range(count))
        return _indented(block, indent)

    def instantiate(self, template, bound):
        chosen = {name: self.random.choice(types) for name, types in grammar.TYPE_VARIABLES.items()} | bound
        return _TYPE_VARIABLE.sub(lambda found: chosen[found[0]], template)

    def fill(self, template, scope, depth):
        def filled(hole):
            wanted, *names = hole[1].split()
            if wanted.startswith("="):
                return self.variable(wanted[1:])
            return self.expression(wanted, scope | dict(name.split("=") for name in names), depth)

        return _HOLE.sub(filled, template)

    def variable(self, of):
        name = f"{of.replace('.', '_')}_{self.random.choice('aab')}"
        self.variables[name] = of
        return name

    def expression(self, wanted, scope, depth):
        if self.variables and _templates(wanted, False) and self.random.random() < _MISTYPED:
            wanted = "any"
        if depth > 0 and self.random.random() < 0.7 and _templates(wanted, False):
            template, bound = self.random.choice(_templates(wanted, False))
            return self.fill(self.instantiate(template, bound), scope, depth - 1)
        local = [name for name, of in scope.items() if of == wanted]
        shared = [name for name, of in (self.variables or {}).items() if of == wanted]
        for names, chance in ((local, 0.7), (shared, 0.5)):
            if names and self.random.random() < chance:
                return self.random.choice(names)
        template, bound = self.random.choice(_templates(wanted, True))
        return self.fill(self.instantiate(template, bound), scope, 0)


def _as_data(name, of):
    """A variable as plain data that shares no part with another, as a native result must be."""
    kind = of.partition(".")[0]
    copier = {"iter": "list", "queue": "list", "counter": "dict", "document": "dict"}.get(kind, kind)
    copied = f"{copier}({name})" if copier in ("list", "dict", "set") else name
    may_nest = of.endswith(("any", ".list.int", "document"))
    return f"{name}.item" if of == "box" else f"repr({copied})" if may_nest else copied


def _indented(text, indent="    "):
    return "\n".join(indent + line for line in text.split("\n"))


def _sharing_variables(source):
    """Make nested functions write to the program's variables, not to locals of the same names."""
    shared = re.findall(r"^    (\w+_[ab]) = ", source, re.MULTILINE)
    declaration = f"nonlocal {', '.join(dict.fromkeys(shared))}" if shared else "pass"
    return re.sub(r"^( +)def .*", rf"\g<0>\n\1    {declaration}", source, flags=re.MULTILINE)


def _program(random):
    return _sharing_variables(_Writer(random).program())


_EDGE_INTS = [2**63 - 1, -(2**63), 2**62, 2**53 + 1, -(2**31), 2**32, 10**18, 3037000500]
_EDGE_FLOATS = [math.nan, math.inf, -math.inf, -0.0, 0.0, 0.5, 2.5, 2.675, 1e16, 1e22, 5e-324, 2.0**63, 0.1]
_PIECES = [
    *"aaabb  ,,-._012AZ\t\n'\"\\éÉß\xa0\x1c\u2028İΣǅ٣²中😀\0",
    *["ab", "12", "1.5", "1e3", "nan", "2024-02-29", "[1, 2.0]", '{"a": null}', "true", "a b" * 23],
]


def _row(random):
    def integer():
        return random.choice(_EDGE_INTS) if random.random() < 0.06 else random.randint(-4, 12)

    def text(longest):
        return "".join(random.choices(_PIECES, k=random.randint(0, longest)))

    real = random.choice([random.choice(_EDGE_FLOATS), random.uniform(-9, 9), integer() / 4])
    optional = random.choice([None, integer()])
    mixed = random.choice([integer(), text(1), real, True, False])
    longest = random.choice([5] * 9 + [80])  # long enough to grow tables and change the sorting algorithm
    numbers = [integer() for _ in range(random.randint(0, longest))]
    words = [text(2) for _ in range(random.randint(0, longest))]
    return (
        integer(),
        integer(),
        real,
        text(random.choice([1, 4, 12])),
        text(2),
        optional,
        mixed,
        numbers,
        words,
    )


# Compiling is too slow for Hypothesis to shrink or mutate a program, so each is drawn afresh from a seed.
_randoms = st.randoms(use_true_random=True)
programs = _randoms.map(_program)
rows = _randoms.map(lambda random: [_row(random) for _ in range(60)])
