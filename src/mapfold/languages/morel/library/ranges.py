"""`Range`. Here a range is a pair of cuts, each just below or just above a value, or None for no bound."""

from collections.abc import Callable
from typing import Any

from mapfold.languages.morel.library.catalog import Builtin, Members, Rejected, Special
from mapfold.languages.morel.library.domains import MOST_VALUES, Domain, domain_of
from mapfold.languages.morel.library.values import Function, Items, fail
from mapfold.languages.morel.prelude import RANGE
from mapfold.languages.morel.types import ARROW, INT, Type, Variable, arguments_of, parts_of, resolved

Range = tuple[Any, ...]
Cut = tuple[Any, int] | None
Cuts = tuple[Cut, Cut]

_BELOW, _ABOVE = 0, 1
SIDES = {
    "ALL": (None, None),
    "AT_LEAST": (_BELOW, None),
    "GREATER_THAN": (_ABOVE, None),
    "AT_MOST": (None, _ABOVE),
    "LESS_THAN": (None, _BELOW),
    "POINT": (_BELOW, _ABOVE),
    "CLOSED": (_BELOW, _ABOVE),
    "CLOSED_OPEN": (_BELOW, _BELOW),
    "OPEN": (_ABOVE, _BELOW),
    "OPEN_CLOSED": (_ABOVE, _ABOVE),
}
_SIDES_BY_TAG = tuple(SIDES[constructor.name] for constructor in RANGE.constructors)
_TAG_BYSIDES = {sides: tag for tag, sides in enumerate(_SIDES_BY_TAG)}
_POINT = _SIDES_BY_TAG.index(SIDES["POINT"])


def _cuts(given: Range) -> Cuts:
    low, high = _SIDES_BY_TAG[given[0]]
    if len(given) == 1:
        return None, None
    first, last = given[1] if given[0] > _POINT else (given[1], given[1])
    return None if low is None else (first, low), None if high is None else (last, high)


def _range(low: Cut, high: Cut) -> Range:
    tag = _TAG_BYSIDES[low and low[1], high and high[1]]
    if low and high:
        return (_POINT, low[0]) if low[0] == high[0] else (tag, (low[0], high[0]))
    bound = low or high
    return (tag, bound[0]) if bound else (tag,)


def _contains(given: Range, value: Any) -> bool:
    low, high = _cuts(given)
    return (low is None or low <= (value, _BELOW)) and (high is None or (value, _ABOVE) <= high)


def _any_contains(value: Any, ranges: Items) -> bool:
    return any(_contains(each, value) for each in ranges)


def _span(domain: Domain, low: Cut, high: Cut) -> range:
    """The numbers of the values between the cuts."""
    start = domain.number(low[0]) + low[1] if low else 0
    return range(start, domain.number(high[0]) + high[1] if high else domain.count)


def _merged(ranges: Items, place: Callable[[tuple[Any, int]], Any] = lambda cut: cut) -> tuple[int, Items]:
    """A set of ranges in order that do not touch. Two cuts in the same `place` have nothing between."""
    spans = [
        (low, high) for low, high in map(_cuts, ranges) if not (low and high) or place(low) < place(high)
    ]
    merged: list[Cuts] = []
    for low, high in sorted(spans, key=lambda cuts: (place(cuts[0]),) if cuts[0] else ()):
        start, end = merged[-1] if merged else (None, None)
        if not merged or (end and low and place(end) < place(low)):
            merged.append((low, high))
        elif end and (high is None or place(end) < place(high)):
            merged[-1] = start, high
    return 0, [_range(*cuts) for cuts in merged]


def _gaps(ranges: Items) -> list[Cuts]:
    edges = [None, *[cut for each in ranges for cut in _cuts(each)], None]
    gaps = list(zip(edges[::2], edges[1::2], strict=True))
    return [gap for gap in gaps if gap != (None, None) or len(gaps) == 1]


def _discrete_complement(domain: Domain, ranges: Items) -> tuple[int, Items]:
    closed = []
    for low, high in _gaps(ranges):
        if span := _span(domain, low, high):
            first, last = (domain.value(span[0]), _BELOW), (domain.value(span[-1]), _ABOVE)
            closed.append(_range(low and first, high and last))
    return 0, closed


def _expanded(domain: Domain, ranges: Items) -> list[Any]:
    values: list[Any] = []
    for each in ranges:
        span = _span(domain, *_cuts(each))
        if span.stop - span.start > MOST_VALUES:
            fail("Size")
        values += map(domain.value, span)
    return values


def _domain(of: Type) -> Domain:
    """That of the elements, given the type of a function of ranges or of a set."""
    element = next(iter(parts_of(arguments_of(of, ARROW)[0])))
    element = resolved((arguments_of(element, RANGE) or (element,))[0])
    return domain_of(INT if isinstance(element, Variable) else element)


def _discrete(signature: str, function: Callable[[Domain, Any], Any]) -> tuple[str, Special]:
    def make(of: Type, _: object) -> Function:
        domain = _domain(of)
        return lambda argument: function(domain, argument)

    return signature, Special(make)


def _flattening(of: Type, _: object) -> Function:
    try:
        domain = _domain(of)
    except Rejected:
        return lambda ranges: [each[1] if each[0] == _POINT else fail("Size") for each in ranges]
    return lambda ranges: _expanded(domain, ranges)


# What `elem` is on a list of ranges.
WITHIN = Builtin("Range.within", "'a * 'a range list -> bool", _any_contains)

# Methods that a set has under the name of a member for another type.
METHODS = [
    *(
        Builtin("Range.contains", f"'a {kind}_set -> 'a -> bool", lambda given, x: _any_contains(x, given[1]))
        for kind in ("continuous", "discrete")
    ),
    Builtin("Range.ranges", "'a discrete_set -> 'a range list", lambda given: given[1]),
    Builtin(
        "Range.complement",
        *_discrete(
            "'a discrete_set -> 'a discrete_set", lambda domain, s: _discrete_complement(domain, s[1])
        ),
    ),
]

STRUCTURES: dict[str, Members] = {
    "Range": {
        "complement": (
            "'a continuous_set -> 'a continuous_set",
            lambda given: (0, [_range(*gap) for gap in _gaps(given[1])]),
        ),
        "contains": ("'a range -> 'a -> bool", _contains),
        "continuousSetOf": ("'a range list -> 'a continuous_set", lambda ranges: _merged(ranges)),
        "discreteSetOf": _discrete(
            "'a range list -> 'a discrete_set",
            lambda domain, ranges: _merged(ranges, lambda cut: domain.number(cut[0]) + cut[1]),
        ),
        "flatten": ("'a range list -> 'a list", Special(_flattening)),
        "ranges": ("'a continuous_set -> 'a range list", lambda given: given[1]),
        "toBag": _discrete("'a discrete_set -> 'a bag", lambda domain, given: _expanded(domain, given[1])),
        "toList": _discrete("'a discrete_set -> 'a list", lambda domain, given: _expanded(domain, given[1])),
    }
}
