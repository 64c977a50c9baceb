"""Whether two output folders hold the same pairs, in any order."""

import json
import math
import re
from itertools import zip_longest
from pathlib import Path

FLOAT = re.compile(r"-?\d+(\.\d+(e[-+]?\d+)?|e[-+]?\d+)")


def read_lines(folder: Path) -> list[str]:
    lines: list[str] = []
    for part in folder.glob("part-*"):
        with part.open(encoding="utf-8") as file:
            lines += (line.removesuffix("\n") for line in file)
    return sorted(lines)


def respell(field: str) -> str:
    """Nested values are JSON, which has many spellings; the order of a dict's keys is kept."""
    if field.startswith(("[", "{")):
        try:
            return json.dumps(json.loads(field))
        except ValueError:
            pass
    return field


def parse_pairs(lines: list[str]) -> list[list[str]]:
    return sorted([respell(field) for field in line.split("\t")] for line in lines)


def are_close(expected: list[str], actual: list[str], tolerance: float) -> bool:
    """Whether the keys are equal and the values are floats within the relative tolerance."""
    if not (tolerance and expected and actual and expected[:-1] == actual[:-1]):
        return False
    if not (FLOAT.fullmatch(expected[-1]) and FLOAT.fullmatch(actual[-1])):
        return False
    return math.isclose(float(expected[-1]), float(actual[-1]), rel_tol=tolerance)


def first_difference(expected_folder: Path, actual_folder: Path, tolerance: float = 0.0) -> str | None:
    expected, actual = read_lines(expected_folder), read_lines(actual_folder)
    if expected == actual:
        return None
    missing: list[str] = []
    for wanted, got in zip_longest(parse_pairs(expected), parse_pairs(actual), fillvalue=missing):
        if wanted != got and not are_close(wanted, got, tolerance):
            return f"expected {wanted!s:.200}, got {got!s:.200} ({len(expected)} and {len(actual)} pairs)"
    return None
