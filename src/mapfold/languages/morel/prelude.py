"""The library's types and constructors. A constructor's place in its list is its tag in a value."""

from mapfold.languages.morel.library.values import EXCEPTIONS
from mapfold.languages.morel.types import (
    BAG,
    BOOL,
    CHAR,
    COLLECTION,
    INT,
    LIST,
    REAL,
    STRING,
    UNIT,
    WORD,
    Applied,
    Family,
    Type,
    Variable,
    tuple_of,
)


def list_of(element: Type) -> Applied:
    return COLLECTION(element, LIST)


def _declared(family: Family, names: str, payload: Type | None = None) -> Family:
    for name in names.split():
        family.add(name, payload)
    return family


OPTION, EITHER, DESCENDING = Family("option", 1), Family("either", 2), Family("descending", 1)
NONE, SOME = OPTION.add("NONE"), OPTION.add("SOME", OPTION.parameters[0])
EITHER.add("INL", EITHER.parameters[0])
EITHER.add("INR", EITHER.parameters[1])
DESCENDING.add("DESC", DESCENDING.parameters[0])

VECTOR, TIME, DATE, DOC, EXN = (
    Family("vector", 1),
    Family("time"),
    Family("date"),
    Family("doc"),
    Family("exn"),
)
for _name in EXCEPTIONS:
    EXN.add(_name, STRING if _name == "Fail" else None)

RANGE = _declared(Family("range", 1), "ALL")
_declared(RANGE, "AT_LEAST AT_MOST GREATER_THAN LESS_THAN POINT", RANGE.parameters[0])
_declared(RANGE, "CLOSED CLOSED_OPEN OPEN OPEN_CLOSED", tuple_of(*RANGE.parameters * 2))
CONTINUOUS_SET, DISCRETE_SET = Family("continuous_set", 1), Family("discrete_set", 1)
for _set in (CONTINUOUS_SET, DISCRETE_SET):
    _set.add(_set.name.upper(), list_of(RANGE(*_set.parameters)))

VARIANT = _declared(Family("variant"), "UNIT")
VARIANT.is_recursive = True
for _scalar in (BOOL, INT, REAL, CHAR, STRING):
    VARIANT.add(_scalar.family.name.upper(), _scalar)
_declared(VARIANT, "LIST BAG VECTOR", list_of(VARIANT()))
VARIANT.add("VARIANT_NONE")
VARIANT.add("VARIANT_SOME", VARIANT())
VARIANT.add("RECORD", list_of(tuple_of(STRING, VARIANT())))
VARIANT.add("CONSTANT", STRING)
VARIANT.add("CONSTRUCT", tuple_of(STRING, VARIANT()))

_FAMILIES = (
    *(scalar.family for scalar in (INT, REAL, WORD, STRING, CHAR, BOOL)),
    *(OPTION, EITHER, DESCENDING, VECTOR, TIME, DATE, DOC, EXN, RANGE, CONTINUOUS_SET, DISCRETE_SET, VARIANT),
    _declared(Family("order"), "LESS EQUAL GREATER"),
    _declared(Family("radix"), "BIN OCT DEC HEX"),
    _declared(_declared(Family("realfmt"), "SCI FIX GEN", OPTION(INT)), "EXACT"),
    _declared(Family("month"), "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
    _declared(Family("weekday"), "Mon Tue Wed Thu Fri Sat Sun"),
)
_ELEMENT = Variable()

# Each name's parameters, and the type that it stands for.
TYPES: dict[str, tuple[tuple[Variable, ...], Type]] = {
    **{family.name: (family.parameters, family(*family.parameters)) for family in _FAMILIES},
    "unit": ((), UNIT),
    "list": ((_ELEMENT,), list_of(_ELEMENT)),
    "bag": ((_ELEMENT,), COLLECTION(_ELEMENT, BAG)),
}
CONSTRUCTORS = {each.name: each for family in _FAMILIES for each in family.constructors}
for _name in ("Date", "Error", "Option", "Time"):  # which only the library raises
    del CONSTRUCTORS[_name]
