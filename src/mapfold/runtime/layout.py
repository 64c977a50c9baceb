"""The bytes that both tiers read and write: keys, values and runs.

**A key** is compared as unsigned bytes. A string is its UTF-8 (surrogates passed through). Any other key
is `NOT_TEXT`, which UTF-8 never holds, and then an element:

    string   KEY_TEXT, the UTF-8 with 0xFF after each zero byte, zero, zero
    None     KEY_NONE
    number   its floor, then KEY_WHOLE, or KEY_FRACTION and the largest double not above the number
             (8 bytes that sort), then zero if that double is exact
    date     KEY_DATE, its ordinal as a floor
    time     KEY_DATETIME, KEY_INSTANT (aware) or KEY_DURATION, then microseconds and nanoseconds as floors;
             after an instant, a string that is empty except while clocks change
    tuple    KEY_TUPLE, its elements, KEY_END

A floor of n bytes, up to 8, is `KEY_ZERO + n` and its big-endian bytes; zero has none. A negative one is
`KEY_ZERO - 1 - n` and its low n bytes, where n is the size of `~floor`. `storage.keys` has the rarer types.

**A value** is an item of `marshal` version 2, which CPython reads and writes in bulk and native code
can follow by its tags. A value that is not plain data is pickled, and stored as a bytes item.

**A run** is entries in key order. An entry is `ENTRY_HEADER`, the key, its spelling and its values.
The spelling is the key as first seen, stored as a value; a plain string needs none. A negative count
means one value, repeated. Neighbours may have the same key. A run's index follows it:
the offsets in it of some entries, 8 bytes each. `RUN_PADDING` bytes end a file of runs.
"""

NOT_TEXT = 0xFF

KEY_END = 0x00
KEY_TEXT = 0x02
KEY_NONE = 0x04
KEY_ZERO = 0x20
KEY_DATE = 0x42
KEY_DATETIME = 0x43
KEY_INSTANT = 0x44
KEY_DURATION = 0x47
KEY_TUPLE = 0x60

KEY_WHOLE = 0x00
KEY_FRACTION = 0x01

MARSHAL_VERSION = 2

# Key size, spelling size, size of the values, count of values.
ENTRY_HEADER = "<IIIq"
ENTRY_HEADER_SIZE = 20

RUN_PADDING = 64
