"""What makes a Datalog program valid, and the order in which its relations can be computed."""

from typing import NoReturn

from mapfold.languages.morel.datalog.parsing import Atom, DatalogError, Program, Rule, is_variable


def _refuse(message: str) -> NoReturn:
    raise DatalogError(f"Compilation error: {message}")


def check(program: Program) -> None:
    for directive, names in ((".input", program.inputs), (".output", program.outputs)):
        for name in names:
            if name not in program.relations:
                _refuse(f"Relation '{name}' used in {directive} but not declared")
    for rule in program.rules:
        _check_atom(program, rule.head, "rule head" if rule.body else "fact")
        for atom in rule.body:
            if isinstance(atom, Atom):
                _check_atom(program, atom, "rule body")
        _check_safety(rule)


def _check_atom(program: Program, atom: Atom, place: str) -> None:
    name = atom.name
    if name not in program.relations:
        _refuse(f"Relation '{name}' used in {place} but not declared")
    columns = program.relations[name]
    if len(columns) != len(atom.terms):
        _refuse(f"Atom {name}/{len(atom.terms)} does not match declaration {name}/{len(columns)}")
    for (column, expected), term in zip(columns, atom.terms, strict=True):
        if place == "fact" and any(map(is_variable, term)):
            _refuse(f"Argument in fact is not constant: {' '.join(term)}")
        found = "string" if term[0][0] == '"' else "int"
        if found != expected and not is_variable(term[0]):
            _refuse(
                f"Type mismatch in {place} {name}(...):"
                f" expected {expected}, got {found} for parameter {column}"
            )


def _check_safety(rule: Rule) -> None:
    positive = [each for each in rule.body if isinstance(each, Atom) and not each.is_negated]
    bound = {term[0] for atom in positive for term in atom.terms if len(term) == 1} - {"_"}
    for part in (rule.head, *rule.body):
        is_negated = isinstance(part, Atom) and part.is_negated
        place = "head" if part is rule.head else "negated atom" if is_negated else "body"
        for term in part.terms:
            is_wildcard = term == ("_",) and isinstance(part, Atom) and part is not rule.head
            for token in term:
                if is_variable(token) and token not in bound and not is_wildcard:
                    _refuse(
                        f"Rule is unsafe. Variable '{token}' in {place} does not appear in positive body atom"
                    )


def strata(program: Program) -> list[list[str]]:
    """Groups of relations that depend on each other, each after those that it needs."""
    atoms = [(rule.head.name, atom) for rule in program.rules for atom in rule.body if isinstance(atom, Atom)]
    needs = {name: {name} for name in program.relations}
    for _ in program.relations:
        for name, atom in atoms:
            needs[name] |= needs[atom.name]
    for name, atom in atoms:
        if atom.is_negated and name in needs[atom.name]:
            _refuse(f"Program is not stratified. Negation cycle detected involving relation: {name}")
    groups: dict[frozenset[str], list[str]] = {}
    for name in sorted(program.relations, key=lambda name: len(needs[name])):
        groups.setdefault(frozenset(needs[name]), []).append(name)
    return list(groups.values())
