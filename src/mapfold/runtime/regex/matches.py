"""The model of `re.Match`."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from mapfold.runtime.intrinsics import bail, is_constant
from mapfold.runtime.markers import by_case, folded, models
from mapfold.runtime.regex import tree
from mapfold.runtime.syntax import build_dict
from mapfold.runtime.text.views import index_at, piece


@folded
def group_number(pattern: re.Pattern[str], group: int | str) -> int:
    number = pattern.groupindex[group] if isinstance(group, str) else group
    if not isinstance(number, int) or not 0 <= number <= pattern.groups:
        raise IndexError("no such group")
    return int(number)


@folded
def _is_certain(pattern: re.Pattern[str], number: int) -> bool:
    return number == 0 or number in tree.certain_groups(tree.parse(pattern))


@folded
def group_numbers(pattern: re.Pattern[str]) -> tuple[int, ...]:
    return tuple(range(1, pattern.groups + 1))


@folded
def _group_names(pattern: re.Pattern[str]) -> tuple[str, ...]:
    return tuple(pattern.groupindex)


@folded
def _outermost_groups(pattern: re.Pattern[str], by_name: bool) -> tuple[tuple[int, int | str | None], ...]:
    """Each group that can be the last to close, with its number or its name."""
    names = {number: name for name, number in pattern.groupindex.items()}
    numbers = tree.outermost_groups(tree.parse(pattern))
    return tuple((number, names.get(number) if by_name else number) for number in numbers)


@dataclass(frozen=True)
class Match:
    re: Any  # a constant
    string: str
    offsets: tuple[int, ...]  # in bytes: the start and end of each group, or -1

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, group: int | str) -> Any:
        return self.text_of(group, None)

    @by_case
    def group(self, *groups: int | str) -> Any:
        if len(groups) == 0:
            return self.text_of(0, None)
        if len(groups) == 1:
            return self.text_of(groups[0], None)
        return self.texts_of(groups, None)

    @by_case
    def groups(self, default: Any = None) -> tuple[Any, ...]:
        return self.texts_of(group_numbers(self.re), default)

    @by_case
    def groupdict(self, default: Any = None) -> dict[str, Any]:
        return build_dict(*self._named(_group_names(self.re), default))

    @by_case
    def start(self, group: int | str = 0, /) -> int:
        return self._index(self.offsets[2 * self._number(group)])

    @by_case
    def end(self, group: int | str = 0, /) -> int:
        return self._index(self.offsets[2 * self._number(group) + 1])

    def span(self, group: int | str = 0, /) -> tuple[int, int]:
        return self.start(group), self.end(group)

    @property
    def lastindex(self) -> Any:
        return self._last_matched(_outermost_groups(self.re, False))

    @property
    def lastgroup(self) -> Any:
        return self._last_matched(_outermost_groups(self.re, True))

    def _last_matched(self, groups: tuple[tuple[int, Any], ...]) -> Any:
        if len(groups) == 0:
            return None
        number, label = groups[-1]
        return label if self.offsets[2 * number] >= 0 else self._last_matched(groups[:-1])

    def text_of(self, group: int | str, default: Any) -> Any:
        number = self._number(group)
        start = self.offsets[2 * number]
        if not (is_constant(number) and _is_certain(self.re, number)) and start < 0:
            return default
        return piece(self.string, start, self.offsets[2 * number + 1])

    def texts_of(self, groups: tuple[int | str, ...], default: Any) -> tuple[Any, ...]:
        if len(groups) == 0:
            return ()
        return (self.text_of(groups[0], default),) + self.texts_of(groups[1:], default)  # noqa: RUF005

    def _named(self, names: tuple[str, ...], default: Any) -> tuple[Any, ...]:
        if len(names) == 0:
            return ()
        return (names[0], self.text_of(names[0], default)) + self._named(names[1:], default)  # noqa: RUF005

    def _number(self, group: int | str) -> int:
        if is_constant(group):
            return group_number(self.re, group)
        if not isinstance(group, int):
            bail("a group's name is not a constant")
        if group < 0 or group > self.re.groups:
            bail()
        return group

    def _index(self, offset: int) -> int:
        return offset if offset < 0 else index_at(self.string, offset)


def new_match(pattern: re.Pattern[str], string: str, offsets: tuple[int, ...]) -> Match:
    return _model_for(pattern)(pattern, string, offsets)


@folded
def _model_for(pattern: re.Pattern[str]) -> type[Match]:
    return _make_model(pattern)


@cache
def _make_model(pattern: re.Pattern[str]) -> type[Match]:
    """A class per pattern, so that where matches of several meet, each keeps its pattern constant."""

    @models(re.Match)
    @dataclass(frozen=True)
    class PatternMatch(Match):
        pass

    return PatternMatch
