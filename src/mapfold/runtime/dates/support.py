"""What the models, and the code generated for formats, have in common."""

import calendar
import locale
import operator
from collections.abc import Callable
from typing import Any

from mapfold.runtime.markers import outlined, replaces, unchecked

# Year, month, day, hour, minute, second and microsecond.
Fields = tuple[int, int, int, int, int, int, int]

NAME_SIZE = 16


class Ordered:
    """Comparisons, from one method that makes them all."""

    def compare(self, other: Any, decide: Callable[[int, int], bool]) -> Any:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        return self.compare(other, operator.eq)

    def __ne__(self, other: Any) -> Any:
        return self.compare(other, operator.ne)

    def __lt__(self, other: Any) -> Any:
        return self.compare(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self.compare(other, operator.le)

    def __gt__(self, other: Any) -> Any:
        return self.compare(other, operator.gt)

    def __ge__(self, other: Any) -> Any:
        return self.compare(other, operator.ge)


def serve_constants(original: type, model: type, convert: Callable[[Any], Any]) -> None:
    """Replace each method of `original` with the model's, for constants of the real class."""

    def forward(method: Callable[..., Any]) -> Callable[..., Any]:
        return lambda self, *arguments: method(convert(self), *arguments)

    for name, method in vars(original).items():
        if (
            callable(method)
            and hasattr(model, name)
            and getattr(model, name) is not getattr(object, name, None)
        ):
            if name not in ("__init__", "__repr__", "__hash__"):
                replaces(method)(forward(getattr(model, name)))


def name_table(directive: str) -> bytes:
    """The words of %a, %A, %b, %B or %p, in `NAME_SIZE` bytes each: the size, then the letters."""
    names = {
        "a": calendar.day_abbr[:],
        "A": calendar.day_name[:],
        "b": calendar.month_abbr[1:],
        "B": calendar.month_name[1:],
        "p": ["AM", "PM"],
    }[directive]
    if (
        not locale.setlocale(locale.LC_TIME).startswith(("C", "POSIX", "en_US"))
        or not "".join(names).isascii()
    ):
        raise ValueError("names of days and months in this locale")
    return b"".join((bytes([len(name)]) + name.encode()).ljust(NAME_SIZE, b"\0") for name in names)


def define(header: str, body: list[str], names: dict[str, Any]) -> Any:
    """An outlined function named `generated`, which sees `names`."""
    source = "\n    ".join([f"@outlined\n@unchecked\ndef generated({header}):", *body])
    namespace = {**names, "outlined": outlined, "unchecked": unchecked}
    exec(compile(source, "<date format>", "exec"), namespace)
    return namespace["generated"]
