"""`csv.writer`, for fields without line ends."""

import csv
import io
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.arguments import keywords_of
from mapfold.runtime.csv_rows import stock_dialect
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import by_case, folded, models, outlined, replaces

# The delimiter, the quote, the end of a line, and whether to quote every field.
Format = tuple[str, str, str, bool]


@folded
def _format(dialect: str, names: tuple[str, ...], settings: tuple[Any, ...]) -> Format:
    given = dict(zip(names, settings, strict=True))
    found = csv.writer(io.StringIO(), *stock_dialect(dialect), **given).dialect
    if (
        found.quoting not in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        or found.escapechar is not None
        or not found.doublequote
        or found.skipinitialspace
        or found.quotechar in (None, found.delimiter)
        or found.lineterminator.strip("\r\n")
    ):
        raise ValueError("this CSV dialect")
    return found.delimiter, found.quotechar or "", found.lineterminator, found.quoting == csv.QUOTE_ALL


@models(type(csv.writer(io.StringIO())))
@dataclass(frozen=True, eq=False)
class Writer:
    stream: Any
    form: Format

    def writerow(self, row: Any, /) -> Any:
        delimiter, quote, line_end, quotes_all = self.form
        fields = [_field(_text_of(value), delimiter, quote, quotes_all) for value in row]
        line = quote + quote if len(fields) == 1 and not fields[0] else delimiter.join(fields)
        return self.stream.write(line + line_end)

    def writerows(self, rows: Any, /) -> None:
        for row in rows:
            self.writerow(row)


@replaces(csv.writer)
def writer(stream: Any, /, dialect: Any = ..., **settings: Any) -> Writer:
    if not isinstance(stream, io.StringIO):
        bail("csv.writer on other than a StringIO")
    given = keywords_of(settings)
    return Writer(stream, _format(dialect, given.names, given.contents))


@by_case
def _text_of(value: Any) -> str:
    return "" if value is None else str(value)


@outlined
def _field(text: str, delimiter: str, quote: str, quotes_all: bool) -> str:
    if "\n" in text or "\r" in text:
        bail()  # Python versions differ on quoting these
    if quotes_all or delimiter in text or quote in text:
        return quote + text.replace(quote, quote + quote) + quote
    return text
