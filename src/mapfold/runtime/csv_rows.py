"""`csv.reader` and `csv.DictReader`, for rows that end with their line."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.arguments import Keywords, keywords_of
from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    drop_lowest_bit,
    known_ascii,
    load_u8,
    low_bits,
    make_text,
    match_byte,
    text_address,
    text_size,
    trailing_zeros,
    unlikely,
)
from mapfold.runtime.markers import by_case, folded, models, outlined, replaces, unchecked
from mapfold.runtime.text.builder import TextBuilder
from mapfold.runtime.text.search import find_byte
from mapfold.runtime.text.views import piece, require_text

_LINE_FEED, _RETURN, _SPACE = b"\n\r "

# The delimiter, the quote or -1, whether to skip spaces before a field, and the longest field.
Format = tuple[int, int, bool, int]


_STOCK_DIALECTS = {"excel": csv.excel, "excel-tab": csv.excel_tab, "unix": csv.unix_dialect}


def stock_dialect(name: Any) -> tuple[str, ...]:
    """The positional arguments for a dialect. The cache of compiled code would miss a change to any other."""
    if name is ...:
        return ()
    if name not in _STOCK_DIALECTS or _settings(csv.get_dialect(name)) != _settings(_STOCK_DIALECTS[name]):
        raise ValueError("a CSV dialect other than the names excel, excel-tab and unix")
    return (name,)


def _settings(dialect: Any) -> list[Any]:
    names = "delimiter quotechar escapechar doublequote skipinitialspace lineterminator quoting"
    return [getattr(dialect, name) for name in names.split()]


@folded
def _format(dialect: Any, names: tuple[str, ...], settings: tuple[Any, ...]) -> Format:
    found = csv.reader([], *stock_dialect(dialect), **dict(zip(names, settings, strict=True))).dialect
    quote = "" if found.quoting == csv.QUOTE_NONE else found.quotechar or ""
    marks = found.delimiter + quote + "\r\n" + " " * found.skipinitialspace
    if (
        found.quoting not in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONE)
        or found.escapechar is not None
        or not found.doublequote
        or not marks.isascii()
        or len(set(marks)) < len(marks)
    ):
        raise ValueError("this CSV dialect")
    return ord(found.delimiter), ord(quote) if quote else -1, found.skipinitialspace, csv.field_size_limit()


@replaces(csv.reader)
def reader(lines: Iterable[str], /, dialect: Any = ..., **settings: Any) -> "Reader":
    return _reader(lines, dialect, keywords_of(settings))


@replaces(csv.DictReader)
def dict_reader(
    f: Iterable[str], fieldnames: Any = None, *, dialect: Any = "excel", **settings: Any
) -> "DictReader":
    if not isinstance(fieldnames, (list, tuple)):
        bail("csv.DictReader without a list of field names")
    return DictReader(_reader(f, dialect, keywords_of(settings)), fieldnames)


def _reader(lines: Iterable[str], dialect: Any, settings: Keywords) -> "Reader":
    """What `strict` would refuse bails out in any case."""
    return Reader(iter(lines), _format(dialect, settings.names, settings.contents))


@models(type(csv.reader([])))
@dataclass(frozen=True)
class Reader:
    lines: Iterator[str]
    form: Format

    def __iter__(self) -> "Reader":
        return self

    def __next__(self) -> list[str]:
        return _row(next(self.lines), self.form)


@models(csv.DictReader)
@dataclass(frozen=True)
class DictReader:
    reader: Reader
    fieldnames: Any

    def __iter__(self) -> "DictReader":
        return self

    def __next__(self) -> dict[Any, str]:
        while True:
            row = next(self.reader)
            if row:
                if len(row) != len(self.fieldnames):
                    bail()
                return dict(zip(self.fieldnames, row, strict=False))


@by_case
@unchecked
def _row(line: str, form: Format) -> list[str]:
    require_text(line)
    delimiter, quote, skips_spaces, longest = form
    address, size = text_address(line), text_size(line)
    if unlikely(size > longest):
        bail()
    while size > 0 and _is_line_end(load_u8(address + (size - 1))):
        size -= 1
    row: list[str] = []
    if size == 0:
        return row
    start = window = 0
    stops = _stops(address, size, delimiter)
    while start <= size:
        while skips_spaces and start < size and load_u8(address + start) == _SPACE:
            start += 1
        if load_u8(address + start) == quote and start < size:
            field, stop = _quoted(address, start + 1, size, quote, known_ascii(line))
            window = stop + 1 if stop < size else size
            stops = _stops(address + window, size - window, delimiter)
        else:
            while stops == 0:
                window += VECTOR
                stops = _stops(address + window, size - window, delimiter)
            stop = window + trailing_zeros(stops)
            stops = drop_lowest_bit(stops)
            field = piece(line, start, stop)
        if unlikely(stop < size and load_u8(address + stop) != delimiter):
            bail()
        row.append(field)
        start = stop + 1
    return row


def _is_line_end(byte: int) -> bool:
    return byte == _LINE_FEED or byte == _RETURN


def _stops(address: Address, size: int, delimiter: int) -> int:
    """Where in one vector an unquoted field must end. All that lies past `size` is such a place."""
    found = match_byte(address, delimiter) | match_byte(address, _LINE_FEED) | match_byte(address, _RETURN)
    return found | ~low_bits(size)


@outlined
@unchecked
def _quoted(address: Address, start: int, size: int, quote: int, is_ascii: bool) -> tuple[str, int]:
    """The field whose contents begin at `start`, and the position after its closing quote."""
    stop = _next_quote(address, start, size, quote)
    if stop + 1 == size or load_u8(address + (stop + 1)) != quote:
        return make_text(address + start, stop - start, is_ascii), stop + 1
    builder = TextBuilder()
    while True:
        builder.append_bytes(address + start, stop - start, is_ascii)
        if stop + 1 == size or load_u8(address + (stop + 1)) != quote:
            return builder.finish(), stop + 1
        start = stop + 1  # the second quote of the pair is text
        stop = _next_quote(address, stop + 2, size, quote)


@unchecked
def _next_quote(address: Address, start: int, size: int, quote: int) -> int:
    found = find_byte(address + start, size - start, quote)
    if found < 0:
        bail()  # the field goes on in the next line
    return start + found
