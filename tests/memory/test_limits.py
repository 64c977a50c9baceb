"""Past a stated limit, a job is refused with one clear error. The limits on sizes are lowered here."""

import gzip

import pytest
from native_tier.harness import unpack

import mapfold
from mapfold import from_records
from mapfold.errors import BadInputError, BadKeyError, BadPairError
from mapfold.storage import text
from mapfold.storage.keys import DEEPEST_KEY
from mapfold.task import shuffle


def nested(kind, depth):
    thing = 1
    for _ in range(depth):
        thing = kind([thing])
    return thing


@pytest.mark.parametrize("name", ["lines.txt", "lines.txt.gz"])
def test_the_longest_line(tmp_path, monkeypatch, scratch, name):
    monkeypatch.setattr(text, "_LONG_LINE", 300_000)
    monkeypatch.setattr(text, "LONGEST_LINE", 3 << 20)
    pack = gzip.compress if name.endswith(".gz") else bytes
    path = tmp_path / name
    path.write_bytes(pack(b"a\n" + b"b" * 2_500_000 + b"\r\nc\n" + b"d" * 3_000_000))
    assert list(mapfold.read_text(path).map(len)) == [1, 2_500_000, 1, 3_000_000]
    path.write_bytes(pack(b"a\n" + b"b" * 4_000_000 + b"\n"))
    with pytest.raises(BadInputError, match="line 2: this line is longer than the limit of 3 MB"):
        mapfold.read_text(path).count()


@pytest.mark.parametrize(
    "pair", [("x" * (3 << 20), 0.5), (("x" * (3 << 20),), 0.5), ("key", ["x" * 1000] * 3000)], ids="123"
)
def test_the_largest_key_or_value(monkeypatch, anywhere, pair):
    monkeypatch.setattr(shuffle, "LARGEST_ITEM", 2 << 20)
    with (
        pytest.raises(BadPairError, match="past the limit of 2 MB"),
        mapfold.settings(memory="1MB", native=False),
    ):
        list(from_records([pair]).group_by_key())


@pytest.mark.parametrize("kind", [tuple, frozenset])
def test_the_deepest_key(scratch, kind):
    deepest = nested(kind, DEEPEST_KEY)
    assert list(from_records([deepest]).distinct()) == [deepest]
    for depth in (DEEPEST_KEY + 1, 5000):
        with pytest.raises(BadKeyError, match="limit of 100 levels"):
            list(from_records([nested(kind, depth)]).distinct())


def test_the_deepest_value(anywhere):
    def first(key, values):
        yield key, next(values)

    job = mapfold.map_reduce(unpack, first)
    assert list(job([("key", nested(list, 200))])) == [("key", nested(list, 200))]
    with pytest.raises(BadPairError, match="nested too deeply"):
        list(mapfold.map_reduce(lambda _, depth: [("key", nested(list, depth))], first)([100_000]))
