"""`$name` replaced as text, before parsing. What a caller gives ranks between `%declare` and `%default`."""

import re
from collections.abc import Iterable, Iterator

from mapfold.errors import UsageError
from mapfold.languages.pig.statements import COMMENT, STRING, end_of
from mapfold.languages.scripts import Fault, Source, faults_at, read_source, suggestion

Parameters = dict[str, str]

_NAME = r"_*[A-Za-z]\w*"
_USE = re.compile(rf"\\\$|\$(?:({_NAME})|\{{({_NAME})\}})", re.ASCII)
_VALUE = rf"""{STRING}|"(?:\\.|[^"\\])*"|`[^`]*`"""
_PIECE = re.compile(
    rf"""(?P<comment>(?!(?<=\w)/)(?:{COMMENT})|\A\#![^\n]*)
      | %(?P<directive>declare|default)\b(?:[ \t]+(?P<name>{_NAME})[ \t]+(?P<value>{_VALUE}|[^\s;]+))?
      | (?P<macro>\bdefine\s+\w+\s*\([^()]*\)\s*returns\b)
      | {STRING} | `[^`]*` | {_USE.pattern}""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE | re.ASCII,
)


class Verbatim(str):
    """A value from Python. Inside a 'string' it stays text, whatever quotes and backslashes it has."""


def substituted(source: Source, parameters: Parameters) -> Source:
    """Directives change `parameters`. A macro's body is left until it is called."""
    with source.locating():
        return source.edited(_edits(source.text, parameters))


def _edits(text: str, parameters: Parameters) -> Iterator[tuple[int, int, str]]:
    position = 0
    while piece := _PIECE.search(text, position):
        start, position = piece.span()
        if piece["macro"]:
            position = end_of(text, start) or len(text)
        elif piece["directive"]:
            if not piece["name"]:
                raise Fault(f"%{piece['directive']} needs a name and a value", start)
            if piece["directive"].lower() == "declare" or piece["name"] not in parameters:
                with faults_at(piece.start("value")):
                    parameters[piece["name"]] = _value(piece["value"], parameters)
            yield start, position, ""
        elif piece["comment"]:
            if piece[0].startswith("#!"):
                yield start, position, ""
        else:
            for use in _USE.finditer(text, start, position):
                with faults_at(use.start()):
                    replacement = _replacement(use, parameters)
                if isinstance(replacement, Verbatim) and piece[0].startswith("'"):
                    replacement = re.sub(r"['\\]", r"\\\g<0>", replacement)
                yield use.start(), use.end(), replacement


def _replacement(use: re.Match[str], parameters: Parameters) -> str:
    name = use[1] or use[2]
    if name is None:
        return "$"
    if name not in parameters:
        raise UsageError(f"undefined parameter: {name}{suggestion(name, parameters)}")
    return parameters[name]


def _value(written: str, parameters: Parameters) -> str:
    quote = written[0] if re.fullmatch(_VALUE, written, re.DOTALL) else ""
    text = written[1:-1].replace("\\" + quote, quote) if quote else written
    text = _USE.sub(lambda use: _replacement(use, parameters), text)
    return _output_of(text) if quote == "`" else text


def _output_of(command: str) -> str:
    import subprocess

    done = subprocess.run(
        ["bash", "-c", command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise UsageError(f"the command `{command}` exited with status {done.returncode}")
    return done.stdout.strip()


def given(assignments: Iterable[str], files: Iterable[str] = ()) -> Parameters:
    """From `-param name=value` and `-param_file`, which it outranks."""
    lines = [line.strip() for path in files for line in read_source(path).text.splitlines()]
    parameters: Parameters = {}
    for assignment in [*(line for line in lines if line and not line.startswith("#")), *assignments]:
        match = re.fullmatch(rf"\s*({_NAME})\s*=\s*(?:({_VALUE})\s*(?:#.*)?|(.*))", assignment, re.DOTALL)
        if match is None:
            raise UsageError(f"a parameter is written name=value, not {assignment!r}")
        parameters[match[1]] = _value(match[2] or match[3], parameters)
    return parameters
