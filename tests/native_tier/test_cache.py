"""Compiled code is reused whenever it can be, and never when it is stale."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import pytest
from native_tier.harness import run
from plain import python

from mapfold import map_reduce
from mapfold.compiler import cache
from mapfold.compiler.captures import Captures


def mapper_of(expression, preamble, name="job"):
    names = {"__name__": name, "helpers": ModuleType("helpers")}
    exec(f"{preamble}\ndef mapper(_, n):\n    yield n, {expression}", names)
    return names["mapper"]


def entries():
    return {entry.name: entry.inode() for entry in os.scandir(cache.folder())}


# An expression, what comes before it, and the two things that take turns in the blank.
CHANGES = [
    ("WORD", "WORD = ...", "'a'", "'b'"),
    ("n * SCALE", "SCALE = ...", "2", "2.0"),
    ("n * SCALE", "SCALE = ...", "0.0", "-0.0"),
    ("FLAG", "FLAG = ...", "True", "1"),
    ("f(n)", "def g(n): return n + ...\ndef f(n): return g(n)", "1", "2"),
    ("f(n)", "def f(n, a='x', *, b=...): return a + b", "'y'", "'z'"),
    ("f(n)", "def f(n, a=...): return a", "(1, 'a')", "(1, 'b')"),
    ("f(n)", "f = (lambda s: lambda n: s)(...)", "'a'", "'b'"),
    ("f(n)", "from functools import partial\nf = partial(..., 2)", "min", "max"),
    ("f.__name__", "def ...(): pass\nf = ...", "g", "h"),
    ("f.limit", "def f(): pass\nf.limit = ...", "'a'", "'b'"),
    ("abs(n)", "...", "pass", "abs = str"),
    ("helpers.f(n)", "helpers.f = lambda n: ...", "n", "-n"),
    ("C().f()", "class B:\n def f(self): return ...\nclass C(B): pass", "1", "2"),
    ("C().f()", "class B:\n def f(self): return 1\nclass C(B):\n def ...(self): return 2", "f", "g"),
    ("bool(C())", "class C:\n def ...(self): return False", "__bool__", "__other__"),
    ("c.word", "class C: word = 'a'\nc = C()\n...", "pass", "c.word = 'b'"),
    ("getattr(c, NAME)", "class C: word = ...\nc = C()\nNAME = 'word'", "'a'", "'b'"),
    ("hasattr(c, NAME)", "class C: pass\nc = C()\nNAME = 'word'\n...", "pass", "C.word = 1"),
    ("type(C()).__name__", "class C: pass\nC.__name__ = ...", "'A'", "'B'"),
    ("isinstance(C(), A)", "class A: pass\nclass B: pass\nclass C(...): pass", "A", "B"),
    ("P(n).b", "import collections\nP = collections.namedtuple('P', 'a b', defaults=[...])", "'x'", "'y'"),
    ("P(n, 1).b", "import collections\nP = collections.namedtuple('P', ...)", "'a b'", "'b a'"),
    ("D(n).b", "import dataclasses as d\n@d.dataclass\nclass D:\n a: int\n b: str = ...", "'x'", "'y'"),
    ("D(1) == D(1)", "import dataclasses as d\n@d.dataclass(eq=...)\nclass D:\n a: int", "True", "False"),
    ("f'{X}'", "import enum\nX = enum.Enum('E', 'A B')(...)", "1", "2"),
    ("X == n", "import enum\nX = enum.IntEnum('E', {'A': ...}).A", "3", "4"),
    ("E(n).name", "import enum\nE = enum.Enum('E', {'A': ..., 'B': 3})", "3", "4"),
    ("bool(P.match('A'))", "import re\nP = re.compile('a', ...)", "0", "re.I"),
    ("bool(f('a'))", "import re\nf = re.compile('x?' * 200 + ...).match", "'a'", "'b'"),
    ("f((1, 2))", "import operator\nf = operator.itemgetter(...)", "0", "1"),
    ("f(n / 2)", "from math import ... as f", "floor", "ceil"),
    ("f('Ab')", "f = ...", "str.upper", "str.lower"),
    ("f('ab')", "f = ....join", "'-'", "'+'"),
    ("A is B", "A = [1]\nB = ...", "A", "[1]"),
    ("T[0](n)", "T = [..., str]", "abs", "float"),
    ("n in {1, 2, X}", "X = ...", "3", "4"),
    ("D.year", "import datetime\nD = datetime.date(..., 1, 1)", "2000", "2001"),
    ("N.word", "import types\nN = types.SimpleNamespace(word=...)", "'a'", "'b'"),
    ("next(csv.reader(['a;b'], D))", "import csv\nclass D(csv.excel): delimiter = ...", "','", "';'"),
    ("C.word", "class M(type): word = ...\nclass C(metaclass=M): pass", "'a'", "'b'"),
    ("abs(n)", "__builtins__ = {'abs': ...}", "str", "float"),
]


@pytest.mark.parametrize(("expression", "preamble", "before", "after"), CHANGES)
def test_a_change_is_never_missed(expression, preamble, before, after):
    fingerprints = set()
    mappers = []
    for blank in (before, after):
        mappers.append(mapper_of(expression, preamble.replace("...", blank)))
        fingerprints.add(Captures(mappers[-1]).fingerprint)
    assert repr(list(mappers[0](None, 3))) != repr(list(mappers[1](None, 3)))
    if len(fingerprints) == 1:  # They share their code, which must then serve both.
        for mapper in mappers:
            assert repr(run(map_reduce(mapper)([3])).output) == repr(list(mapper(None, 3)))


@pytest.mark.parametrize("name", ["statistics", "token", "mapfold"])
def test_a_job_with_a_standard_modules_name(name):
    for word in "ab":
        mapper = mapper_of(repr(word), "", name)
        assert run(map_reduce(mapper)([3])).output == [(3, word)]


def test_other_numbers_and_tables_reuse_the_code():
    def job(scale, names):
        return map_reduce(lambda _, n: [(names.get(n, "?"), n * scale)])([1, 2])

    assert run(job(2, {1: "one"})).output == [("one", 2), ("?", 4)]
    before = entries()
    ran = run(job(5, {2: "two", 3: "three"}))
    assert (ran.output, ran.interpreted, entries()) == ([("?", 5), ("two", 10)], {}, before)
    assert run(job(1, {1: "one", 2**70: "huge"})).output == [("one", 1), ("?", 2)]


SCRIPT = """
import sys, tempfile, mapfold, helper
with mapfold.settings(native=True), tempfile.TemporaryDirectory() as folder:
    result = mapfold.map_reduce(lambda _, n: [(n, helper.f(n))])([3])
    report = result.save(folder + "/out")
    print(open(folder + "/out/part-00000").read().split()[1], report.native_records)
print("mapfold.compiler.program" in sys.modules)
"""


@pytest.fixture
def script(tmp_path):
    """Runs a job in a new process. Gives its answer, its native records and whether it compiled."""
    (tmp_path / "helper.py").write_text("def f(n): return n + 1")

    def start(folder="cache"):
        done = python("-c", SCRIPT, cwd=tmp_path, MAPFOLD_CACHE=str(tmp_path / folder))
        assert done.stderr == b""
        return done.stdout.decode().split()

    return start


@pytest.mark.thorough
def test_a_cache_between_processes(script, tmp_path):
    with ThreadPoolExecutor(2) as threads:
        assert [answer[:2] for answer in threads.map(script, ["cache"] * 2)] == [["4", "1"]] * 2
    (entry,) = (tmp_path / "cache").iterdir()
    assert script() == ["4", "1", "False"]

    content = entry.read_bytes()
    entry.write_bytes(content[:100] + bytes(100) + content[200:-1])
    assert script() == ["4", "1", "True"] and entry.stat().st_size == len(content)

    (tmp_path / "helper.py").write_text("def f(n): return n + 10")
    assert script() == ["13", "1", "True"]


def test_a_cache_that_cannot_be_written(script):
    assert script("helper.py/cache") == ["4", "1", "True"]


def test_only_intact_and_private_entries_are_read(tmp_path, monkeypatch):
    monkeypatch.setenv("MAPFOLD_CACHE", str(tmp_path))
    cache.write("first", b"code")
    assert cache.read("first") == b"code"
    (tmp_path / "second").write_bytes((tmp_path / "first").read_bytes())
    (tmp_path / "empty").touch()
    assert cache.read("second") is cache.read("empty") is cache.read("absent") is None
    (tmp_path / "first").chmod(0o666)
    assert cache.read("first") is None or os.name == "nt"


def test_threads_share_a_cold_cache():
    def scaled(factor):
        return run(map_reduce(lambda _, n: [(n, n * factor - 17)])(range(100)))

    with ThreadPoolExecutor(4) as threads:
        for factor, ran in enumerate(threads.map(scaled, range(8))):
            assert ran.output == [(n, n * factor - 17) for n in range(100)] and not ran.interpreted
