"""The built-in functions. Each module has a table of builders, which check arguments and give a term."""

from collections.abc import Callable, Mapping
from functools import cache

from mapfold.errors import UsageError
from mapfold.languages.pig.functions import aggregates, collections, datetimes, numbers, text
from mapfold.languages.pig.functions.signatures import Builder, Invocation
from mapfold.languages.pig.names import Function
from mapfold.languages.pig.terms import Term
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
    return {name: builder for module in modules for name, builder in module.FUNCTIONS.items()}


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
