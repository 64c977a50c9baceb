"""The functions of `re` and the methods of `re.Pattern`, for patterns known while compiling."""

import importlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.intrinsics import bail, is_constant, lazy_list, text_address, text_size
from mapfold.runtime.markers import by_case, folded, replaces
from mapfold.runtime.regex.matcher import Mode, matcher_for, run_class
from mapfold.runtime.regex.matches import Match, group_numbers, new_match
from mapfold.runtime.regex.scanning import runs
from mapfold.runtime.text.builder import TextBuilder
from mapfold.runtime.text.views import clamped_offset, piece, require_int, require_text

Pattern = re.Pattern[str]
Template = tuple[str | int, ...]  # literal text and group numbers


@folded
def _compiled(pattern: str | Pattern, flags: int) -> Pattern:
    return re.compile(pattern, flags)


@replaces(re.compile)
def compile_pattern(pattern: str | Pattern, flags: int = 0) -> Pattern:
    if not is_constant(pattern) or not is_constant(flags):
        bail("the regex is not a constant")
    return _compiled(pattern, flags)


@folded
def _escaped(pattern: str) -> str:
    return re.escape(pattern)


@replaces(re.escape)
def escape(pattern: str) -> str:
    if not is_constant(pattern):
        bail("the regex is not a constant")
    return _escaped(pattern)


def _window(string: str, pos: int, endpos: int) -> tuple[int, int]:
    """The byte offsets to match between."""
    require_text(string)
    if require_int(pos) == 0 and require_int(endpos) == sys.maxsize:
        return 0, text_size(string)
    if not 0 <= pos <= endpos:
        bail()
    return clamped_offset(string, pos, 0), clamped_offset(string, endpos + 0, 0)


# One match


def _find(pattern: Pattern, mode: Mode, string: str, pos: int, endpos: int) -> Match | None:
    start, size = _window(string, pos, endpos)
    offsets = matcher_for(pattern, mode)(text_address(string), size, start, -1)
    if offsets[0] < 0:
        return None
    return new_match(pattern, string, offsets)


@replaces(re.Pattern.match)
def pattern_match(self: Pattern, string: str, pos: int = 0, endpos: int = sys.maxsize) -> Match | None:
    return _find(self, "match", string, pos, endpos)


@replaces(re.Pattern.fullmatch)
def pattern_fullmatch(self: Pattern, string: str, pos: int = 0, endpos: int = sys.maxsize) -> Match | None:
    return _find(self, "fullmatch", string, pos, endpos)


@replaces(re.Pattern.search)
def pattern_search(self: Pattern, string: str, pos: int = 0, endpos: int = sys.maxsize) -> Match | None:
    return _find(self, "search", string, pos, endpos)


@replaces(re.match)
def match(pattern: str | Pattern, string: str, flags: int = 0) -> Match | None:
    return pattern_match(compile_pattern(pattern, flags), string)


@replaces(re.fullmatch)
def fullmatch(pattern: str | Pattern, string: str, flags: int = 0) -> Match | None:
    return pattern_fullmatch(compile_pattern(pattern, flags), string)


@replaces(re.search)
def search(pattern: str | Pattern, string: str, flags: int = 0) -> Match | None:
    return pattern_search(compile_pattern(pattern, flags), string)


# Every match


def _matches(pattern: Pattern, string: str, start: int, size: int) -> Iterator[Match]:
    address = text_address(string)
    run = run_class(pattern)
    if run is not None and is_constant(start) and start == 0:  # elsewhere \b looks at the text before
        for span in runs(address, 0, size, run[0], run[1]):
            yield new_match(pattern, string, span)
        return
    refused = -1
    while True:
        offsets = matcher_for(pattern, "search")(address, size, start, refused)
        if offsets[0] < 0:
            return
        start = offsets[1]
        refused = start if offsets[0] == start else -1
        yield new_match(pattern, string, offsets)


def _findings(pattern: Pattern, string: str, start: int, size: int) -> Iterator[Any]:
    for found in _matches(pattern, string, start, size):
        yield found.text_of(pattern.groups, "") if pattern.groups <= 1 else found.groups("")


@replaces(re.Pattern.finditer)
def pattern_finditer(self: Pattern, string: str, pos: int = 0, endpos: int = sys.maxsize) -> Iterator[Match]:
    start, size = _window(string, pos, endpos)
    return _matches(self, string, start, size)


@replaces(re.Pattern.findall)
def pattern_findall(self: Pattern, string: str, pos: int = 0, endpos: int = sys.maxsize) -> list[Any]:
    start, size = _window(string, pos, endpos)
    return lazy_list(_findings, self, string, start, size)


@replaces(re.finditer)
def finditer(pattern: str | Pattern, string: str, flags: int = 0) -> Iterator[Match]:
    return pattern_finditer(compile_pattern(pattern, flags), string)


@replaces(re.findall)
def findall(pattern: str | Pattern, string: str, flags: int = 0) -> list[Any]:
    return pattern_findall(compile_pattern(pattern, flags), string)


# Splitting and substituting


def _check_limited(string: str, limit: int) -> None:
    if not isinstance(string, str) or not isinstance(limit, int) or limit < 0:
        bail()


def _pieces(pattern: Pattern, string: str, limit: int) -> Iterator[str | None]:
    copied = count = 0
    for found in _matches(pattern, string, 0, text_size(string)):
        yield piece(string, copied, found.offsets[0])
        if pattern.groups > 0:
            yield from found.texts_of(group_numbers(pattern), None)
        copied = found.offsets[1]
        count += 1
        if count == limit:
            break
    yield piece(string, copied, text_size(string))


@replaces(re.Pattern.split)
def pattern_split(self: Pattern, string: str, maxsplit: int = 0) -> list[str | None]:
    _check_limited(string, maxsplit)
    return lazy_list(_pieces, self, string, maxsplit)


@replaces(re.split)
def split(pattern: str | Pattern, string: str, maxsplit: int = 0, flags: int = 0) -> list[str | None]:
    return pattern_split(compile_pattern(pattern, flags), string, maxsplit)


@folded
def _parse_template(pattern: Pattern, template: str) -> Template:
    parsed = importlib.import_module("re._parser").parse_template(template, pattern)
    if isinstance(parsed, tuple):  # Python 3.11 lists the groups apart, by their places
        groups, literals = parsed
        parsed = [dict(groups).get(place, literal) for place, literal in enumerate(literals)]
    return tuple(part for part in parsed if part != "")


def _template(pattern: Pattern, repl: str) -> Template:
    if is_constant(repl):
        return _parse_template(pattern, repl)
    if "\\" in repl:
        bail("a replacement with a backslash is not a constant")
    return (repl,)


def _expand(builder: TextBuilder, template: Template, found: Match) -> None:
    if len(template) > 0:
        part = template[0]
        builder.append(part if isinstance(part, str) else found.text_of(part, ""))
        _expand(builder, template[1:], found)


@by_case
def _add_result(builder: TextBuilder, result: object) -> None:
    if not isinstance(result, str):
        bail()
    builder.append(result)


@replaces(re.Pattern.subn)
def pattern_subn(self: Pattern, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
    _check_limited(string, count)
    template = _template(self, repl) if isinstance(repl, str) else None
    if template is None and not callable(repl):
        bail()
    builder = TextBuilder(text_size(string))
    copied = replaced = 0
    for found in _matches(self, string, 0, text_size(string)):
        builder.append(piece(string, copied, found.offsets[0]))
        if template is None:
            _add_result(builder, repl(found))
        else:
            _expand(builder, template, found)
        copied = found.offsets[1]
        replaced += 1
        if replaced == count:
            break
    if replaced == 0:
        return string, 0
    builder.append(piece(string, copied, text_size(string)))
    return builder.finish(), replaced


@replaces(re.Pattern.sub)
def pattern_sub(self: Pattern, repl: Any, string: str, count: int = 0) -> str:
    return pattern_subn(self, repl, string, count)[0]


@replaces(re.subn)
def subn(pattern: str | Pattern, repl: Any, string: str, count: int = 0, flags: int = 0) -> tuple[str, int]:
    return pattern_subn(compile_pattern(pattern, flags), repl, string, count)


@replaces(re.sub)
def sub(pattern: str | Pattern, repl: Any, string: str, count: int = 0, flags: int = 0) -> str:
    return pattern_sub(compile_pattern(pattern, flags), repl, string, count)
