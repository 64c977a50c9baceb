"""`str.format` and `%`. The template is parsed while compiling, and its fields unroll like an f-string's."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from mapfold.runtime.formatting.fields import format_float, format_int, format_text, format_value
from mapfold.runtime.formatting.representation import represent, represent_in_ascii, to_text
from mapfold.runtime.formatting.specs import Spec
from mapfold.runtime.intrinsics import bail, is_constant, to_float, truncate
from mapfold.runtime.markers import by_case, folded, replaces
from mapfold.runtime.text.builder import concatenate
from mapfold.runtime.text.views import require_int

_FIELD_NAME = re.compile(r"([^.\[]*)((?:\.[^.\[]+|\[[^\]]+\])*)")
_ACCESSOR = re.compile(r"\.([^.\[]+)|\[([^\]]+)\]")
_PERCENT_FIELD = re.compile(r"%%|%(?:\(([^()]*)\))?([-+ #0]*)([0-9]{0,6})(?:\.([0-9]{0,6}))?(.?)", re.DOTALL)


@dataclass(frozen=True)
class BraceField:
    """`{key.accessors!conversion:spec}`. An accessor is an attribute's name, or an item's key in a tuple."""

    key: int | str
    accessors: tuple[str | tuple[int | str], ...]
    conversion: str | None
    spec: tuple["str | BraceField", ...]


@dataclass(frozen=True)
class PercentField:
    key: int | str
    conversion: str
    spec: Spec


@replaces(str.format)
def format_arguments(template: str, /, *arguments: Any, **keywords: Any) -> str:
    _require_constant(template)
    return concatenate(*_render(_parse_braces(template), arguments, keywords))


@replaces(str.format_map)
def format_map(template: str, mapping: Any, /) -> str:
    _require_constant(template)
    return concatenate(*_render(_parse_braces(template), (), mapping))


@replaces(str.__mod__)
def interpolate(template: str, values: Any, /) -> str:
    _require_constant(template)
    parts, positional_count = _parse_percents(template)
    arguments = values if isinstance(values, tuple) else (values,)
    if positional_count < 0:
        if not isinstance(values, dict):
            bail()
    elif len(arguments) != positional_count:
        bail()
    return concatenate(*_render(parts, arguments, values))


def _require_constant(template: str) -> None:
    if not is_constant(template):
        bail("a format template must be a constant")


def _render(parts: tuple[Any, ...], arguments: tuple[Any, ...], mapping: Any) -> tuple[str, ...]:
    if len(parts) == 0:
        return ()
    return (_render_part(parts[0], arguments, mapping),) + _render(parts[1:], arguments, mapping)  # noqa: RUF005


def _render_part(part: str | BraceField | PercentField, arguments: tuple[Any, ...], mapping: Any) -> str:
    if isinstance(part, str):
        return part
    if isinstance(part.key, int) and part.key >= len(arguments):
        bail("a format field has no positional argument")
    value = mapping[part.key] if isinstance(part.key, str) else arguments[part.key]
    if isinstance(part, PercentField):
        return _render_percent(value, part.conversion, part.spec)
    value = _follow(value, part.accessors)
    if part.conversion is not None:
        value = _convert(value, part.conversion)
    if len(part.spec) == 0:
        return format_value(value)
    return format_value(value, concatenate(*_render(part.spec, arguments, mapping)))


def _follow(value: Any, accessors: tuple[Any, ...]) -> Any:
    if len(accessors) == 0:
        return value
    first = accessors[0]
    return _follow(getattr(value, first) if isinstance(first, str) else value[first[0]], accessors[1:])


def _convert(value: Any, conversion: str) -> str:
    if conversion == "s":
        return to_text(value)
    return represent(value) if conversion == "r" else represent_in_ascii(value)


@by_case
def _render_percent(value: Any, conversion: str, spec: Spec) -> str:
    if conversion in "sra":
        return format_text(_convert(value, conversion), spec)
    if conversion in "eEfFgG":
        return format_float(value if isinstance(value, float) else to_float(require_int(value)), spec)
    if conversion == "d" and isinstance(value, float):
        return format_int(truncate(value), spec)
    return format_int(require_int(value), spec)


@folded
def _parse_braces(template: str) -> tuple[str | BraceField, ...]:
    styles: set[bool] = set()
    numbers = count()

    def parse(text: str, depth: int) -> Iterator[str | BraceField]:
        for literal, name, spec, conversion in string.Formatter().parse(text):
            if literal:
                yield literal
            if name is None:
                continue
            match = _FIELD_NAME.fullmatch(name)
            if match is None or depth > 1 or conversion not in (None, "s", "r", "a"):
                raise ValueError(f"bad format field in {template!r}")
            key = _key(match[1]) if match[1] else next(numbers)
            if isinstance(key, int):
                styles.add(bool(match[1]))
            accessors = tuple(attribute or (_key(item),) for attribute, item in _ACCESSOR.findall(match[2]))
            yield BraceField(key, accessors, conversion, tuple(parse(spec or "", depth + 1)))

    parts = tuple(parse(template, 0))
    if len(styles) > 1:
        raise ValueError(f"numbered and automatic fields in {template!r}")
    return parts


def _key(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


@folded
def _parse_percents(template: str) -> tuple[tuple[str | PercentField, ...], int]:
    """The parts, and how many values they take: -1 for a mapping."""
    parts: list[str | PercentField] = []
    keys: list[int | str] = []
    position = 0
    for match in _PERCENT_FIELD.finditer(template):
        parts.append(template[position : match.start()])
        position = match.end()
        if match[0] == "%%":
            parts.append("%")
        else:
            keys.append(len(keys) if match[1] is None else match[1])
            parts.append(_percent_field(keys[-1], *match.groups()[1:]))
    parts.append(template[position:])
    key_types = set(map(type, keys))
    if len(key_types) > 1:
        raise ValueError(f"named and positional fields in {template!r}")
    return tuple(filter(None, parts)), -1 if str in key_types else len(keys)


def _percent_field(
    key: int | str, flags: str, width: str, precision: str | None, letter: str
) -> PercentField:
    conversion = "d" if letter in ("i", "u") else letter
    if not conversion or conversion not in "sradxXoeEfFgG":
        raise ValueError(f"%{letter} is not compiled")
    is_number = conversion not in "sra"
    is_zero_padded = is_number and "0" in flags and "-" not in flags
    spec = Spec(
        fill="0" if is_zero_padded else " ",
        align="<" if "-" in flags else "=" if is_zero_padded else ">",
        sign="" if not is_number else "+" if "+" in flags else " " if " " in flags else "",
        is_alternate=is_number and "#" in flags,
        is_zero_padded=is_zero_padded,
        width=int(width or 0),
        grouping="",
        precision=-1 if precision is None else int(precision or 0),
        kind=conversion if is_number else "s",
    )
    return PercentField(key, conversion, spec)
