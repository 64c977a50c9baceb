"""The tabular output style, for collections of records. Nested ones become columns within a column."""

import textwrap
from itertools import zip_longest
from typing import Any, NamedTuple

from mapfold.languages.morel.prelude import OPTION
from mapfold.languages.morel.printing.values import ValuePrinter
from mapfold.languages.morel.types import COLLECTION, UNIT, Applied, Type, arguments_of, fields_of, resolved

_NUMBERS = ("int", "real", "word")
_SCALARS = (*_NUMBERS, "string", "char", "bool")


class _Block(NamedTuple):
    """Lines of equal width: a heading, a rule, and the lines of each value."""

    heading: list[str]
    rule: str
    cells: list[list[str]]


def table(items: Any, of: Type, printer: ValuePrinter) -> str:
    """Nothing, if values of this type are not shown as tables."""
    element = (arguments_of(of, COLLECTION) or (UNIT,))[0]
    if not fields_of(element) or not _fits(element) or printer.depth < 1:
        return ""
    rows, has_more = printer.shown_items(items)
    heading, rule, cells = _fields(rows, element, printer)
    lines = [*heading, rule, *[line for cell in cells for line in cell], *["..."] * has_more]
    return "\n".join(line.rstrip() for line in lines)


def _is_scalar(of: Type) -> bool:
    of = resolved(of)
    if not isinstance(of, Applied):
        return of == UNIT
    constructors = of.family.constructors
    return of.family.name in _SCALARS or bool(constructors and not any(each.payload for each in constructors))


def _content(of: Type) -> Type:
    return (arguments_of(of, OPTION) or arguments_of(of, COLLECTION) or (of,))[0]


def _fits(of: Type) -> bool:
    fields = fields_of(_content(of)).values()
    if arguments_of(of, OPTION) and fields and all(arguments_of(field, OPTION) for field in fields):
        return False  # a blank row could mean two things
    return all(map(_fits, fields)) if fields else _is_scalar(_content(of))


def _fields(records: list[Any], of: Type, printer: ValuePrinter) -> _Block:
    columns = [
        _column(label, [record[position] for record in records], field, printer)
        for position, (label, field) in enumerate(fields_of(of).items())
    ]

    def beside(stacks: list[list[str]]) -> list[str]:
        lines = list(zip_longest(*stacks, fillvalue="")) or [("",) * len(columns)]
        return [
            " ".join(part.ljust(len(each.rule)) for part, each in zip(line, columns, strict=True))
            for line in lines
        ]

    cells = [beside([column.cells[row] for column in columns]) for row in range(len(records))]
    return _Block(
        beside([column.heading for column in columns]), " ".join(each.rule for each in columns), cells
    )


def _column(label: str, values: list[Any], of: Type, printer: ValuePrinter) -> _Block:
    content, is_optional = _content(of), bool(arguments_of(of, OPTION))
    if arguments_of(of, COLLECTION):
        groups = [printer.shown_items(value) for value in values]
    else:
        groups = [(list(value[1:]) if is_optional else [value], False) for value in values]
    parts = [part for group, _ in groups for part in group]
    if fields_of(content):
        heading, rule, stacks = _fields(parts, content, printer)
    else:
        heading, rule, stacks = [], "", [_lines(part, content, is_optional, printer) for part in parts]
    rest = iter(stacks)
    cells = [[line for _ in group for line in next(rest)] + ["..."] * has_more for group, has_more in groups]
    width = max(len(line) for line in (label, rule, *[line for cell in cells for line in cell]))
    content = resolved(content)
    is_number = isinstance(content, Applied) and content.family.name in _NUMBERS
    cells = [[line.rjust(width) if is_number else line for line in cell] for cell in cells]
    return _Block([label, *heading], rule.ljust(width, "-"), cells)


def _lines(value: Any, of: Type, is_optional: bool, printer: ValuePrinter) -> list[str]:
    of = resolved(of)
    if not isinstance(of, Applied):
        return ["()"]
    if of.family.constructors:
        return [of.family.constructors[value[0]].name]
    if not isinstance(value, str):
        return [str(value) if of.family.name == "int" else printer.scalar(value, of.family.name)]
    if is_optional and (not value or '"' in value):
        return [printer.scalar(value, "string")]
    text, width = printer.shortened(value), printer.settings["stringFold"]
    return textwrap.wrap(text, width, break_on_hyphens=False) if 0 < (width or 0) < len(text) else [text]
