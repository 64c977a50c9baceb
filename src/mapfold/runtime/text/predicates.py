"""The `is...` methods. Short ASCII text takes one vector; the rest goes a code point at a time."""

from collections.abc import Callable

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    known_ascii,
    load_u8,
    low_bits,
    match_range,
    text_address,
    text_size,
)
from mapfold.runtime.markers import outlined, replaces, unchecked
from mapfold.runtime.text import unicode

_ZERO, _NINE, _UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_Z, _UNDERSCORE = b"09AZaz_"

Matcher = Callable[[Address], int]
Property = Callable[[int], bool]


def _digits(address: Address) -> int:
    return match_range(address, _ZERO, _NINE)


def _capitals(address: Address) -> int:
    return match_range(address, _UPPER_A, _UPPER_Z)


def _small_letters(address: Address) -> int:
    return match_range(address, _LOWER_A, _LOWER_Z)


def _letters(address: Address) -> int:
    return _capitals(address) | _small_letters(address)


def _letters_and_digits(address: Address) -> int:
    return _letters(address) | _digits(address)


def _consists_of(text: str, ascii_members: Matcher, is_member: Property) -> bool:
    size = text_size(text)
    if size <= VECTOR and known_ascii(text):
        return (~ascii_members(text_address(text)) & low_bits(size) == 0) & (size > 0)
    return size > 0 and _every_code_point(text, is_member)


@outlined
@unchecked
def _every_code_point(text: str, is_member: Property) -> bool:
    offset = 0
    while offset < text_size(text):
        code, size = unicode.decode(text_address(text) + offset)
        if not is_member(code):
            return False
        offset += size
    return True


@replaces(str.isalpha)
def isalpha(text: str, /) -> bool:
    return _consists_of(text, _letters, unicode.is_alpha)


@replaces(str.isalnum)
def isalnum(text: str, /) -> bool:
    return _consists_of(text, _letters_and_digits, unicode.is_alnum)


@replaces(str.isdecimal)
def isdecimal(text: str, /) -> bool:
    return _consists_of(text, _digits, unicode.is_decimal)


@replaces(str.isdigit)
def isdigit(text: str, /) -> bool:
    return _consists_of(text, _digits, unicode.is_digit)


@replaces(str.isnumeric)
def isnumeric(text: str, /) -> bool:
    return _consists_of(text, _digits, unicode.is_numeric)


@replaces(str.isspace)
def isspace(text: str, /) -> bool:
    return _consists_of(text, unicode.match_ascii_spaces, unicode.is_space)


@replaces(str.isprintable)
def isprintable(text: str, /) -> bool:
    return _every_code_point(text, unicode.is_printable)


@replaces(str.isascii)
def isascii(text: str, /) -> bool:
    return known_ascii(text) or unicode.all_ascii(text_address(text), text_size(text))


def _is_word_character(code: int) -> bool:
    return code == _UNDERSCORE or unicode.is_alnum(code)


@replaces(str.isidentifier)
def isidentifier(text: str, /) -> bool:
    if not isascii(text):
        bail()
    if text_size(text) == 0 or unicode.is_decimal(load_u8(text_address(text))):
        return False
    return _every_code_point(text, _is_word_character)


def _has_one_case(text: str, wanted: Matcher, unwanted: Matcher, is_wanted: Property) -> bool:
    address, size = text_address(text), text_size(text)
    if size <= VECTOR and known_ascii(text):
        return (wanted(address) & low_bits(size) != 0) & (unwanted(address) & low_bits(size) == 0)
    return _every_cased_code_point(text, is_wanted)


@outlined
@unchecked
def _every_cased_code_point(text: str, is_wanted: Property) -> bool:
    has_cased = False
    offset = 0
    while offset < text_size(text):
        code, size = unicode.decode(text_address(text) + offset)
        if is_wanted(code):
            has_cased = True
        elif unicode.is_cased(code):
            return False
        offset += size
    return has_cased


@replaces(str.islower)
def islower(text: str, /) -> bool:
    return _has_one_case(text, _small_letters, _capitals, unicode.is_lower)


@replaces(str.isupper)
def isupper(text: str, /) -> bool:
    return _has_one_case(text, _capitals, _small_letters, unicode.is_upper)


@replaces(str.istitle)
@outlined
@unchecked
def istitle(text: str, /) -> bool:
    has_cased = follows_cased = False
    offset = 0
    while offset < text_size(text):
        code, size = unicode.decode(text_address(text) + offset)
        is_cased = unicode.is_cased(code)
        if is_cased and unicode.is_lower(code) != follows_cased:
            return False
        follows_cased = is_cased
        has_cased |= is_cased
        offset += size
    return has_cased
