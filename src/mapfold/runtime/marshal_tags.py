"""The tags of `marshal` version 2. A count or size is four bytes, and follows its tag."""

NONE = ord("N")
TRUE = ord("T")
FALSE = ord("F")
SMALL_INT = ord("i")
LONG_INT = ord("l")  # a signed count of two-byte digits, lowest first
FLOAT = ord("g")
TEXT = ord("u")
TUPLE = ord("(")
LIST = ord("[")
SET = ord("<")
FROZENSET = ord(">")
DICT = ord("{")  # keys and values, then END
END = ord("0")

DIGIT_BITS = 15
HEADER = 5

# How an object begins: a tuple of three, and `...`. See `runtime.objects`.
OBJECT_START = b"(\3\0\0\0."
OBJECT = int.from_bytes(OBJECT_START, "little")
OBJECT_SIZE = len(OBJECT_START)
