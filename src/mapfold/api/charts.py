"""A bar chart of the pairs with the largest values."""

import heapq
from collections.abc import Iterable, Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from mapfold.errors import UsageError, brief
from mapfold.storage.formatting import format_field

_WIDEST_BAR = 60
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def print_top(pairs: Iterable[Any], count: int) -> None:
    """Chart the `count` pairs with the largest values, on standard output. Ties keep their order.

    It holds only that many pairs. A bar's length is its value's distance from zero.
    """
    if count < 1:
        raise UsageError(f"--top must be at least 1, not {count}")
    top = heapq.nlargest(count, _with_numbers(pairs), key=lambda pair: pair[1])
    console = Console()
    rows = [(_printable(format_field(key), console.encoding), _figure(value), value) for key, value in top]
    label_width = min(max((cell_len(label) for label, _, _ in rows), default=0), console.width // 2)
    figure_width = max((len(figure) for _, figure, _ in rows), default=0)
    room = min(console.width - label_width - figure_width - 4, _WIDEST_BAR)
    longest = max((abs(value) for _, _, value in rows), default=0)
    for label, figure, value in rows:
        line = Text(label)
        line.truncate(label_width, overflow="crop" if console.options.ascii_only else "ellipsis", pad=True)
        line.append(f"  {figure:>{figure_width}}  ")
        share = _share(abs(value), longest)
        line.append(_bar(share * room, console.options.ascii_only), "red" if value < 0 else "cyan")
        line.rstrip()
        console.print(line, soft_wrap=True)


def _with_numbers(pairs: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    for key, value in pairs:
        if type(value) is not int and (not isinstance(value, Real | Decimal) or value != value):
            raise UsageError(f"--top needs values that are numbers, but {brief(key)} has {brief(value)}")
        yield key, value


def _printable(text: str, encoding: str) -> str:
    """Keys come from the input, and must not steer the terminal."""
    escaped = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def _figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}" if 1 <= abs(value) < 1e15 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)


def _share(size: Any, longest: Any) -> float:
    if size == longest:  # even if infinite
        return 1.0 if size else 0.0
    return size / longest if type(size) is type(longest) is int else float(size) / float(longest)


def _bar(cells: float, ascii_only: bool) -> str:
    if ascii_only:
        return "#" * round(cells)
    whole, part = divmod(round(max(cells, 0) * 8), 8)
    return _EIGHTHS[-1] * whole + _EIGHTHS[part]
