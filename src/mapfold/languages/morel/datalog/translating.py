"""A Datalog program as a Morel expression. Recursion is semi-naive, through `Relational.iterate`."""

from collections.abc import Sequence
from itertools import count

from mapfold.languages.morel.datalog.checking import strata
from mapfold.languages.morel.datalog.parsing import Atom, Comparison, Program, Rule, Term, is_variable
from mapfold.languages.morel.syntax.tokens import quoted

_SPELLINGS = {"/": "div", "%": "mod", "!=": "<>"}


def _tuple(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _appended(parts: Sequence[str], indent: int) -> str:
    return parts[0] if len(parts) == 1 else f"\n{' ' * indent}@ ".join(f"({part})" for part in parts)


class _RuleWriter:
    def __init__(self, program: Program, rule: Rule) -> None:
        self.rule = rule
        self.names: dict[str, str] = {}
        self._taken = {*program.relations, "true", "false", "nil", "not"}
        self._spare = (f"v{number}" for number in count())

    def _fresh(self, wanted: str = "") -> str:
        while not wanted[:1].isalpha() or wanted in self._taken or quoted(wanted) != wanted:
            wanted = next(self._spare)
        self._taken.add(wanted)
        return wanted

    def _term(self, term: Term) -> str:
        words = [self.names.get(token) or _SPELLINGS.get(token, token) for token in term]
        return "".join(
            " " * (at > 0 and words[at - 1] != "(" and word != ")") + word for at, word in enumerate(words)
        )

    def _pattern(self, atom: Atom, ties: list[tuple[str, Term]]) -> str:
        parts = []
        for term in atom.terms:
            if term == ("_",):
                parts.append("_")
            elif len(term) == 1 and is_variable(term[0]) and term[0] not in self.names:
                parts.append(self.names.setdefault(term[0], self._fresh(term[0].lower())))
            else:
                ties.append((name := self._fresh(), term))
                parts.append(name)
        return _tuple(parts)

    def _equal(self, name: str, term: Term) -> str:
        return (
            f"{self._term(term)} = {name}"
            if term[0] in self.names and not term[1:]
            else f"{name} = {self._term(term)}"
        )

    def query(self, sources: Sequence[str]) -> str:
        """`sources` has what to scan for each positive atom."""
        ties: list[tuple[str, Term]] = []
        scans = [
            f"{self._pattern(atom, ties)} in {source}"
            for atom, source in zip(_positive(self.rule), sources, strict=True)
        ]
        tests = [self._equal(*tie) for tie in ties]
        for part in self.rule.body:
            if isinstance(part, Comparison):
                tests.append(
                    f" {_SPELLINGS.get(part.operator, part.operator)} ".join(map(self._term, part.terms))
                )
            elif part.is_negated:
                ties = []
                pattern = self._pattern(part, ties)
                condition = " andalso ".join(self._equal(*tie) for tie in ties) or "true"
                tests.append(f"not (exists {pattern} in {quoted(part.name)} where {condition})")
        where = f" where {' andalso '.join(tests)}" if tests else ""
        return f"from {', '.join(scans)}{where} yield {self.head()}"

    def head(self) -> str:
        return _tuple([self._term(term) for term in self.rule.head.terms])


def _positive(rule: Rule) -> list[Atom]:
    return [part for part in rule.body if isinstance(part, Atom) and not part.is_negated]


def _given(program: Program, name: str) -> list[str]:
    """The relation's facts and its file."""
    rules = [rule for rule in program.rules if rule.head.name == name and not rule.body]
    facts = dict.fromkeys(_RuleWriter(program, rule).head() for rule in rules)
    parts = [f"[{', '.join(facts)}]"] if facts else []
    if name in program.inputs:
        columns = program.relations[name]
        fields = ", ".join(f"{quoted(column)}: {of}" for column, of in columns)
        rows = f"Mapfold.csv {program.inputs[name]} : {{{fields}}} bag"
        parts.append(
            f"Bag.toList (from r in ({rows}) yield {_tuple([f'r.{quoted(c)}' for c, _ in columns])})"
        )
    return parts


def _derived(program: Program, rule: Rule, views: dict[str, tuple[str, str]]) -> list[str]:
    """A query for each atom that can read only what is new. `views` has a relation, and its new part."""
    atoms = _positive(rule)
    variants = [at for at, atom in enumerate(atoms) if atom.name in views] or [-1]
    sources = [
        [
            views[atom.name][at == new] if atom.name in views else quoted(atom.name)
            for at, atom in enumerate(atoms)
        ]
        for new in variants
    ]
    return [_RuleWriter(program, rule).query(each) for each in sources]


def _stratum(program: Program, names: list[str]) -> list[str]:
    rules = [rule for rule in program.rules if rule.body and rule.head.name in names]
    is_recursive = any(atom.name in names for rule in rules for atom in _positive(rule))
    name, given = quoted(names[0]), _given(program, names[0])
    if not is_recursive:
        parts = given + [query for rule in rules for query in _derived(program, rule, {})]
        whole = _appended(parts or ["[]"], 4)
        return [
            f"val {name} = {f'from r in ({whole}) distinct' if rules or name in program.inputs else whole}"
        ]
    title = names[0][0].upper() + names[0][1:]
    everything, newest = f"all{title}", f"new{title}"
    if len(names) == 1:
        queries = [
            query for rule in rules for query in _derived(program, rule, {names[0]: (everything, newest)})
        ]
        before, after = [], []
    else:
        # Relations that need each other are computed as one, whose rows are tagged.
        tags = {each: f"Row{at}_{title}" for at, each in enumerate(names)}
        types = {each: " * ".join(of for _, of in program.relations[each]) or "unit" for each in names}
        views = {
            each: (f"(from {tag} r in {everything})", f"(from {tag} r in {newest})")
            for each, tag in tags.items()
        }
        queries = [
            f"List.map {tags[rule.head.name]} ({q})" for rule in rules for q in _derived(program, rule, views)
        ]
        given = [f"List.map {tags[each]} ({part})" for each in names for part in _given(program, each)]
        before = [f"datatype rows = {' | '.join(f'{tags[each]} of {types[each]}' for each in names)}"]
        name, after = everything, [f"val {quoted(each)} = {views[each][0]}" for each in names]
    step = f"(fn ({everything}, {newest}) =>\n        {_appended(queries, 8)})"
    start = _appended(given or ["[]"], 6)
    start = start if start[0] == "[" else f"({start})"
    return [*before, f"val {name} =\n    Relational.iterate {start}\n      {step}", *after]


def translated(program: Program) -> str:
    lines = [line for names in strata(program) for line in _stratum(program, names)]
    outputs = []
    for name in dict.fromkeys(program.outputs):
        columns = [quoted(column) for column, _ in program.relations[name]]
        query = f"from {_tuple(columns)} in {quoted(name)}"
        outputs.append(f"{quoted(name)} = {f'({query})' if program.outputs[1:] else query}")
    result = f"{{{', '.join(outputs)}}}" if outputs else "()"
    return "".join(["let\n", *[f"  {line}\n" for line in lines], f"in\n  {result}\nend"])
