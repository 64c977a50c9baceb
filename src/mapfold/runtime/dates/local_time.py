"""The local time zone, from the C library. Near a change of the clocks, CPython decides."""

import sys

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    external,
    load_i32,
    load_i64,
    null_address,
    shrink,
    store_i64,
)
from mapfold.runtime.markers import outlined

_DAY = 24 * 60 * 60

# `struct tm` on 64-bit Linux, macOS and the BSDs, which begins with the seconds.
_TM_GMTOFF = 40
_TM_SIZE = 64


@outlined
def offset_at_timestamp(timestamp: int) -> int:
    """Seconds east of UTC. Bails out for a day after clocks go back, when a time may need its `fold`."""
    offset = _offset_at(timestamp)
    if _offset_at(timestamp - _DAY) > offset:
        bail()
    return offset


@outlined
def offset_at_clock(seconds: int) -> int:
    """The same for what the local clock shows, in seconds since it showed the start of 1970."""
    if not 0 <= seconds < 1 << 37:
        bail()
    offset = _offset_at(seconds)
    if _offset_at(seconds - offset) != offset or _offset_at(seconds - offset - _DAY) != offset:
        bail()
    return offset


@outlined
def _offset_at(timestamp: int) -> int:
    if sys.platform == "win32":
        bail("local time on Windows")
    moment = allocate(8 + _TM_SIZE)
    store_i64(moment, timestamp)
    parts = _localtime(moment, moment + 8)
    if parts == null_address():
        bail()
    offset = load_i64(parts + _TM_GMTOFF)
    if load_i32(parts) != (timestamp + offset) % 60:
        bail()  # a zone that counts leap seconds
    shrink(moment, 0)
    return offset


@external("localtime_r", "ptr", "ptr", "ptr")
def _localtime(timestamp: Address, parts: Address) -> Address:
    raise NotImplementedError
