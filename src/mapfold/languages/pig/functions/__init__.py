"""The built-in functions. Each module has a table of builders, which check arguments and give a term."""

from collections.abc import Callable, Mapping
from functools import cache

from mapfold.errors import UsageError
from mapfold.languages.pig.functions import aggregates, collections, datetimes, numbers, text
from mapfold.languages.pig.functions.signatures import Builder, Invocation, plain
from mapfold.languages.pig.names import PIGGYBANK, Function
from mapfold.languages.pig.schemas import CHARARRAY, DOUBLE, INT
from mapfold.languages.pig.terms import Term
from mapfold.languages.relational.library import maths
from mapfold.languages.scripts import suggestion, unsupported

_JAVA_ONLY = (
    "ARITY Bloom BuildBloom CubeDimensions HiveUDAF HiveUDF HiveUDTF InvokeForDouble InvokeForFloat "
    "InvokeForInt InvokeForLong InvokeForString RollupDimensions"
).split()
# The functions whose constructors take strings.
_CONFIGURABLE = ("COR", "COV", "TOP", "PluckTuple", "REGEX_EXTRACT", "REGEX_EXTRACT_ALL")


@cache
def built_in() -> dict[str, Builder]:
    modules = aggregates, collections, datetimes, numbers, text
    own = {name: builder for module in modules for name, builder in module.FUNCTIONS.items()}
    return own | {f"{PIGGYBANK}evaluation.{name}": builder for name, builder in _piggybank(own).items()}


def _piggybank(own: Mapping[str, Builder]) -> dict[str, Builder]:
    return {
        **{f"math.{name}": own[name] for name in numbers.OF_A_DOUBLE},
        "math.POW": plain(maths.power, DOUBLE, DOUBLE, DOUBLE),
        "string.LENGTH": plain(text.java_length, INT, CHARARRAY),
        "string.LOWER": own["LOWER"],
        "string.UPPER": own["UPPER"],
    }


def called(
    function: Function, arguments: list[Term], udfs: Mapping[str, Callable[[list[Term]], Term]]
) -> Term:
    name, options = function
    if name not in udfs and name not in built_in():
        if name in _JAVA_ONLY or name.count(".") > 1:
            raise unsupported(f"the Java function {name}", "write it in Python, and REGISTER the file")
        raise UsageError(f"unknown function: {name}{suggestion(name, [*built_in(), *udfs])}")
    if options and name not in _CONFIGURABLE:
        raise UsageError(f"DEFINE cannot give arguments to {name}")
    return udfs[name](arguments) if name in udfs else built_in()[name](Invocation(name, arguments, options))
