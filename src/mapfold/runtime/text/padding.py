"""Filling a string out to a width."""

from mapfold.runtime.intrinsics import bail, text_size
from mapfold.runtime.markers import outlined, replaces
from mapfold.runtime.text.builder import concatenate
from mapfold.runtime.text.finding import startswith
from mapfold.runtime.text.operators import length, repeat
from mapfold.runtime.text.views import piece, require_int, require_text


@outlined
def pad(text: str, fill: str, before: int, after: int) -> str:
    if before <= 0 and after <= 0:
        return text
    return concatenate(repeat(fill, before), text, repeat(fill, after))


def _missing(text: str, width: int, fill: str) -> int:
    require_text(fill)
    if length(fill) != 1:
        bail()
    return require_int(width) - length(text)


@replaces(str.ljust)
def ljust(text: str, width: int, fillchar: str = " ", /) -> str:
    return pad(text, fillchar, 0, _missing(text, width, fillchar))


@replaces(str.rjust)
def rjust(text: str, width: int, fillchar: str = " ", /) -> str:
    return pad(text, fillchar, _missing(text, width, fillchar), 0)


@replaces(str.center)
def center(text: str, width: int, fillchar: str = " ", /) -> str:
    missing = _missing(text, width, fillchar)
    before = missing // 2 + (missing & width & 1)
    return pad(text, fillchar, before, missing - before)


@replaces(str.zfill)
def zfill(text: str, width: int, /) -> str:
    return _fill_after_sign(text, _missing(text, width, "0"))


@outlined
def _fill_after_sign(text: str, count: int) -> str:
    sign_size = 1 if startswith(text, ("+", "-")) else 0
    return concatenate(piece(text, 0, sign_size), repeat("0", count), piece(text, sign_size, text_size(text)))
