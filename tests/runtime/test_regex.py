import random
import re
import warnings

import pytest

from mapfold.runtime.intrinsics import Bailout, release_all
from mapfold.runtime.regex import patterns
from mapfold.runtime.regex.tree import Unsupported

LOG = r'(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (?P<status>\d{3}) (?P<size>\d+|-)'
LINE = '10.0.0.1 - é [01/Feb/2024:10:00:00 +0000] "GET /a?b=ü HTTP/1.1" 200 512 "-" "' + "agent " * 30 + '"'

ATOMS = [*"aaabbc .éK", "ab", r"\n", r"\w", r"\W", r"\d", r"\s", r"\S", "[ab]", "[^a]", "[b-é]", r"[^\w ]"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", r"\1", "(?<=a)", r"(?<!\w)", "(?<=[aé]b)", "(?<!a.)"]
COUNTS = ["*", "+", "?", "{2}", "{1,2}", "{0,3}", "{2,}", "{0}", "{1}"]
WRAPPERS = ["(", "(", "(", "(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?s:"]
FLAGS = [0, 0, 0, re.I, re.M, re.S, re.A, re.X, re.I | re.A]


def random_pattern(rng, depth):
    def item():
        if rng.random() < 0.12:
            return rng.choice(ANCHORS)
        if depth and rng.random() < 0.45:
            choices = [random_pattern(rng, depth - 1) for _ in range(rng.choice([1, 1, 2, 3]))]
            atom = f"{rng.choice(WRAPPERS)}{'|'.join(choices)})"
        else:
            atom = rng.choice(ATOMS)
        return (
            atom + rng.choice(COUNTS) + rng.choice(["", "", "", "?", "?", "+"])
            if rng.random() < 0.5
            else atom
        )

    return "".join(item() for _ in range(rng.choice([0, 1, 1, 2, 2, 3])))


def described(found):
    return found and (found.groups(), [found.span(group) for group in range(found.re.groups + 1)])


def check(pattern, text):
    for name in ("match", "fullmatch", "search"):
        expected = described(getattr(pattern, name)(text))
        assert described(getattr(patterns, name)(pattern, text)) == expected, (name, pattern, text)
    expected = [described(found) for found in pattern.finditer(text)]
    assert [described(found) for found in patterns.finditer(pattern, text)] == expected, (pattern, text)
    release_all()


def check_random_patterns(seed, count):
    rng = random.Random(seed)
    checked = 0
    for _ in range(count):
        try:
            with warnings.catch_warnings(action="ignore"):
                pattern = re.compile(random_pattern(rng, 2), rng.choice(FLAGS))
            for _ in range(6):
                check(pattern, "".join(rng.choices("aaaabbbc \nÉé1٣k\u212a😀", k=rng.randrange(7))))
            checked += 1
        except (re.error, Unsupported):
            pass
    return checked


def test_random_patterns_match_as_re_does():
    assert check_random_patterns(0, 150) > 100


@pytest.mark.parametrize(
    "pattern",
    [
        LOG,
        r'"(.*?)" (\d+)',
        r'^(.*) "(.*)"$',
        r".*\d",
        r"\w+",
        r"\b\w+\b",
        r"[^ ]+",
        r"[a-z']{2,70}",
        r"(\d{1,3}\.){3}\d{1,3}",
        r"(?i)get|post",
        r"(?:(\w+) ?)+",
        r"(\w+) \1\b",
    ],
)
def test_everyday_patterns_on_long_text(pattern):
    for text in (LINE, LINE[:50], "é" * 32, "x" * 64, "a" + "é" * 70 + " b", ""):
        if pattern != r"(?:(\w+) ?)+" or text.isalpha():  # fullmatch would take exponential time
            check(re.compile(pattern), text)


@pytest.mark.parametrize("pattern", [r"\w+", r"\s*", r"(,)|(é)", r"(?P<n>\d)?x", r"\b", r"(a)(b)?"])
@pytest.mark.parametrize("text", ["", "a, é 1x ab,x"])
def test_findall_split_and_sub(pattern, text):
    assert patterns.findall(pattern, text) == re.findall(pattern, text)
    last_group = rf"<\g<{re.compile(pattern).groups}>\n\g<0>"
    for limit in (0, 1):
        assert patterns.split(pattern, text, limit) == re.split(pattern, text, maxsplit=limit)
        for repl in ("", "é", last_group, lambda found: found[0].upper()):
            assert patterns.subn(pattern, repl, text, limit) == re.subn(pattern, repl, text, count=limit)


def test_match_objects():
    found, expected = patterns.match(LOG, LINE), re.match(LOG, LINE)
    assert found.groupdict() == expected.groupdict()
    assert found.group() == expected.group()
    assert found.group(1, "size") == expected.group(1, "size")
    assert found.span("status") == expected.span("status")
    assert patterns.match("(a)|b", "b").groups("none") == ("none",)


@pytest.mark.parametrize(
    "pattern", [r"(?P<n>\d+(\.\d)?)|(?P<w>[a-z]+)|(\s)|,", r"(a)(?P<b>b)?", r"(?:(\d),?)*", r"((a)|(b))+"]
)
def test_the_last_group(pattern):
    text = "ab a 1.5,2,"
    expected = [(found.lastindex, found.lastgroup) for found in re.finditer(pattern, text)]
    assert [(found.lastindex, found.lastgroup) for found in patterns.finditer(pattern, text)] == expected


def test_positions_count_characters():
    pattern = re.compile(r"\b\w+$|^.")
    for pos, endpos in [(0, 2), (1, 5), (3, 99), (9, 9)]:
        found = patterns.pattern_search(pattern, "éé ab c", pos, endpos)
        assert described(found) == described(pattern.search("éé ab c", pos, endpos))


def test_a_full_stack_bails_out():
    with pytest.raises(Bailout):
        patterns.match(r"(?:a|\w\w)*\w", "a" * 20_000)


@pytest.mark.parametrize("pattern", [r"(a)?(?(1)b)", r"(?i)(a)\1", r"(a)?\1", r"(?!(a))", rb"a"])
def test_exotic_patterns_are_refused(pattern):
    with pytest.raises(Unsupported):
        patterns.match(pattern, "a")
