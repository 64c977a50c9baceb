"""What PigStorage and STREAM share: fields between delimiters, with no quoting. An empty one is null."""

import re
from typing import NamedTuple

from mapfold.errors import UsageError
from mapfold.languages.pig.names import Function
from mapfold.languages.pig.schemas import open_tuple
from mapfold.languages.pig.terms import Term, applied, constant
from mapfold.languages.scripts import unsupported
from mapfold.plan.chains import row_logic

_FLAGS = ("-schema", "-noschema", "-tagFile", "-tagsource", "-tagPath", "-overwrite")


class Delimited(NamedTuple):
    delimiter: str
    flags: frozenset[str]


def delimited(function: Function) -> Delimited:
    """From the arguments of PigStorage or PigStreaming."""
    if len(function.options) > 2:
        raise UsageError(f"{function.name} takes a delimiter, and perhaps options")
    delimiter, options = function.options + ("\t", "")[len(function.options) :]
    if code := re.fullmatch(r"\\(?:t|x([0-9a-fA-F]{1,4})|u([0-9]{1,4}))", delimiter):
        delimiter = chr(int(code[1], 16) if code[1] else int(code[2] or 9))
    if len(delimiter) > 1:
        raise UsageError(f"a delimiter is one character, not {delimiter!r}: use TextLoader and STRSPLIT")
    flags = re.sub(r"(?i)-overwrite +false|(?<=-overwrite) +true", "", options.replace("--", "-")).split()
    for flag in flags:
        if flag not in _FLAGS:
            raise unsupported(f"the option {flag} of {function.name}")
    return Delimited(delimiter or "\t", frozenset(flags))


@row_logic
def _fields(line: str, delimiter: str) -> list[str | None]:
    return [field or None for field in line.split(delimiter)]


def fields_in(line: Term, delimiter: str) -> Term:
    return applied(_fields, open_tuple(), line, constant(delimiter))
