"""Macros. A call's arguments replace `$name` in the body as text, and the body then runs as statements."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.pig.parameters import substituted
from mapfold.languages.pig.statements import COMMENT
from mapfold.languages.scripts import Source

_OPENING = re.compile(r"define\s+\w+\s*\([^()]*\)\s*returns\b", re.IGNORECASE)
_HEADING = re.compile(
    rf"define\s+(\w+)\s*\(([\w\s,]*)\)\s*returns\s+([\w\s,]+?)(?:\s|{COMMENT})*\{{", re.IGNORECASE | re.DOTALL
)


class Macro(NamedTuple):
    name: str
    parameters: list[str]
    results: list[str]
    body: Source

    def expanded(
        self, call: Source, arguments: Sequence[str], aliases: Sequence[str], outer: Mapping[str, str]
    ) -> Source:
        for verb, wanted, given in ("takes", self.parameters, arguments), ("returns", self.results, aliases):
            if len(wanted) != len(given):
                raise UsageError(f"{self.name} {verb} {len(wanted)} ({', '.join(wanted)}), not {len(given)}")
        own = zip([*self.parameters, *self.results], [*arguments, *aliases], strict=True)
        return substituted(self.body._replace(call=call), {**outer, **dict(own)})


def macro_in(statement: Source) -> Macro | None:
    if not _OPENING.match(statement.text):
        return None
    heading = _HEADING.match(statement.text)
    if heading is None or not statement.text.endswith("}"):
        raise statement.error("a macro is written DEFINE name(parameters) RETURNS aliases { statements }")
    parameters, results = (re.findall(r"\w+", names) for names in heading.groups()[1:])
    results = [] if [name.lower() for name in results] == ["void"] else results
    return Macro(heading[1], parameters, results, statement.part(heading.end(), len(statement.text) - 1))
