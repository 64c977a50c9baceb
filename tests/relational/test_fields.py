"""Native code cuts and reads fields as CPython does."""

import math
import random
import struct

import pytest
from native import Compiled

from mapfold.runtime import fields

DICE = random.Random(3)


def texts(alphabet, longest, count=4000):
    return ["".join(DICE.choices(alphabet, k=DICE.randrange(longest + 1))) for _ in range(count)]


@pytest.mark.thorough
def test_fields_of_a_line():
    def pieces(line):
        bars, wide = fields.cut(line, "|", 40), fields.cut(line, "|é", 3)
        return [fields.field_of(bars, at, "a") for at in range(40)], [
            fields.field_of(wide, at, None) for at in range(3)
        ]

    compiled = Compiled(pieces, "")
    assert all(compiled.agrees(line) for line in texts("||aé", 150, 600) + texts("|" + "a" * 30, 300, 300))


def test_a_lone_field():
    compiled = Compiled(lambda line: fields.field_of(fields.cut(line, "|", 1), 0, ""), "")
    assert all(map(compiled.agrees, texts("|é" + "a" * 40, 150, 300)))


def test_numbers():
    def read(text, scale):
        fixed = fields.fixed_point(text, scale, True), fields.fixed_point(text, scale, False)
        return fixed, fields.plain_float(text), fields.may_be_number(text)

    compiled = Compiled(read, "", 0)
    everyday = [*texts("0123456789959.", 11), *texts("015.-+eE ,/_x", 6), "NaN", "Infinity", "nan", "١"]
    assert all(compiled.agrees(text, DICE.randrange(7)) for text in everyday)
    assert compiled.agrees("-9223372036854775807", 0)
    for text in [*texts("0123456789" * 3 + ".", 24), str(2**63), str(2**64 + 1), "9" * 19, f"{2**63 - 1}.5"]:
        compiled.agrees(text, DICE.choice([0, 0, 2, 9, 10, 18, 19, 30]))


def test_dates():
    compiled = Compiled(lambda text: fields.plain_date(text), "")
    parts = (
        ["0000", "0001", "1900", "2000", "2023", "9999", "20x0"],
        ["00", "02", "04", "12", "13", "2"],
        ["00", "01", "29", "31", "3-"],
    )
    dates = [
        "-".join(map(DICE.choice, parts)) + DICE.choice(["", "", " 1", "T", "0", "\n"]) for _ in range(3000)
    ]
    assert all(map(compiled.agrees, [*dates, "", "2001/02/03"]))


def test_single_precision():
    compiled = Compiled(lambda number: fields.to_float32(number), 0.0)
    ties = [2.0**24 + step for step in range(8)]
    assert all(map(compiled.agrees, [*ties, 0.0, -0.0, *(DICE.uniform(-9, 9) ** 9 for _ in range(2000))]))
    for number in [
        math.nan,
        math.inf,
        1e-40,
        *(struct.unpack("d", DICE.randbytes(8))[0] for _ in range(500)),
    ]:
        compiled.agrees(number)
    assert fields.to_float32(-1e39) == -math.inf


@pytest.mark.parametrize(
    ("text", "number"), [(".5", 50), ("5.", 500), ("+0.995", 100), (".", None), ("-", None)]
)
def test_what_a_fixed_point_number_is(text, number):
    assert fields.fixed_point(text, 2, True) == number
