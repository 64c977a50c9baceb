"""Whole jobs against the plain reference, however the work is divided."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import (
    collect,
    each_tier,
    echo,
    lines_of,
    python,
    ran_on_its_tier,
    reference,
    saved_text,
    total,
    words,
)

import mapfold
from mapfold.api.configuration import override
from mapfold.storage.formatting import format_field


def lengths(path, line):
    for word in line.split():
        yield (word[0], len(word) % 2), len(line) - 3


def spellings(path, line):
    for word in line.split():
        yield (1, 1.0, True, 2.5)[len(word) % 4], word


def fractions(path, line):
    for word in line.split():
        yield word[0], 10.0 ** len(word) / 7


def mostly_ints(path, line):
    for word in line.split():
        yield word[0], 0.1 if word == "bb" else 2**61 + len(word)


def extremes(key, values):
    count, high, low = 0, -100, 100
    for value in values:
        count, high, low = count + 1, max(high, value), min(low, value)
    yield key, (count, high, low)


def first(key, values):
    return [[key, next(values)]]


JOBS = [
    (words, total),
    (lengths, extremes),
    (spellings, collect),
    (spellings, first),
    (fractions, total),
    (mostly_ints, total),
    (echo, None),
]


def as_text(pairs):
    return "".join(f"{format_field(key)}\t{format_field(value)}\n" for key, value in pairs)


contents = st.lists(
    st.sampled_from(["a", "b", "bb", "é", " ", " ", "\t", "\n", "\n", "\r\n", "\r"]), max_size=40
)
divisions = st.fixed_dictionaries(
    {
        "workers": st.integers(1, 3),
        "split_size": st.sampled_from([1, 2, 7, 50, 1 << 20]),
        "patience": st.sampled_from([0, 1e-9, 60]),
    }
)


@each_tier
@pytest.mark.parametrize(("mapper", "reducer"), JOBS)
@settings(max_examples=12)
@given(st.lists(contents.map("".join), min_size=1, max_size=3), divisions)
@pytest.mark.thorough
def test_files(tmp_path_factory, scratch, native, mapper, reducer, texts, division):
    folder = tmp_path_factory.mktemp("job")
    paths = [folder / f"{index}.txt" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    expected = reference(mapper, reducer, lines_of(*paths))
    with override(native=native, **division):
        result = mapfold.map_reduce(mapper, reducer)(paths)
        assert repr(list(result)) == repr(expected)
        report = result.save(folder / "out")
    assert saved_text(folder / "out") == as_text(expected)
    assert report.records == len(list(lines_of(*paths)))
    assert ran_on_its_tier(report, native)


def invert(word, count):
    yield count, word


@each_tier
@settings(max_examples=20)
@given(st.lists(contents.map("".join), max_size=6), st.sampled_from([tuple, iter]), divisions)
@pytest.mark.thorough
def test_chained_jobs_over_records(tmp_path_factory, scratch, native, records, container, division):
    expected = reference(invert, collect, reference(words, total, [(None, record) for record in records]))
    with override(native=native, **division):
        counts = mapfold.map_reduce(words, total, combiner=total)(mapfold.from_records(container(records)))
        folder = tmp_path_factory.mktemp("job") / "out"
        assert ran_on_its_tier(mapfold.map_reduce(invert, collect)(counts).save(folder), native)
    assert saved_text(folder) == as_text(expected)


@each_tier
@pytest.mark.thorough
def test_hash_seeds(native):
    script = f"""
import mapfold
from mapfold.api.configuration import override
job = mapfold.map_reduce(
    lambda _, line: [(frozenset(line.split()), line), (line, line)],
    lambda key, lines: [(len(key), list(lines))]
)
with override(native={native}, workers=2, patience=0):
    print(list(job(["a b", "b a", "c d", "e", "b c", "d c"])))
"""
    outputs = {python("-c", script, PYTHONHASHSEED=seed).stdout for seed in "012"}
    assert len(outputs) == 1 and b"(2, ['a b', 'b a'])" in outputs.pop()
