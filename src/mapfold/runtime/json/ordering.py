"""`json_order.sortable_text`, at one vector comparison for a plain word."""

from mapfold.runtime.intrinsics import (
    Address,
    copy_bytes,
    load_u8,
    make_text,
    match_byte,
    match_range,
    store_u8,
    text_address,
    text_size,
    trailing_zeros,
    unlikely,
    unsigned_less,
)
from mapfold.runtime.json.strings import BACKSLASH, append_string
from mapfold.runtime.json_order import HIGH, sortable_text
from mapfold.runtime.markers import outlined, replaces, unchecked
from mapfold.runtime.regex.scanning import skip
from mapfold.runtime.text.builder import TextBuilder
from mapfold.runtime.text.views import require_text

# Looking at no more than this many bytes takes half the instructions of a whole vector.
_PAST_SHORT_WORDS = -1 << 32


def _not_plain(address: Address) -> int:
    return ~match_range(address, ord("#"), ord("~")) | match_byte(address, BACKSLASH)


@replaces(sortable_text)
@unchecked
def sortable(text: str) -> str:
    require_text(text)
    run = trailing_zeros(_not_plain(text_address(text)) | _PAST_SHORT_WORDS)
    return _rewritten(text) if unlikely(not unsigned_less(text_size(text) - 1, run)) else text


@outlined
@unchecked
def _rewritten(text: str) -> str:
    address, size = text_address(text), text_size(text)
    end = skip(address, 0, size, _not_plain)
    if 0 < end == size:
        return text
    builder = TextBuilder(6 * size + 2)
    append_string(builder, address, size, True)
    quoted = builder.finish()
    start = text_address(quoted)
    if end == 0 or not ord(" ") <= load_u8(address + end) <= ord("!"):
        return make_text(start + 1, text_size(quoted) - 1, True)
    copy_bytes(start, address, end)
    store_u8(start + end - 1, load_u8(address + end - 1) - 1)
    store_u8(start + end, ord(HIGH))
    return make_text(start, text_size(quoted), True)
