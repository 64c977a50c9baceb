import array
import datetime
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mapfold.runtime.layout import RUN_PADDING
from mapfold.storage.formatting import format_field
from mapfold.storage.runs import RunFile, cut_keys, read_entries, slice_run
from mapfold.storage.scratch import unique_path
from mapfold.storage.values import dump_items, has_pickles, load_items, store


def round_trip(value):
    return load_items(dump_items([store(value)]), 1)[0]


@pytest.mark.parametrize("value", [None, True, 2**70, -0.0, "\ud800", (1, b"x"), {"a": [1, {2}]}])
def test_plain_data_is_not_pickled(value):
    assert not has_pickles([store(value)])
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.parametrize(
    "value", [b"x", [bytearray(b"x")], (array.array("i", [1]),), Counter("aab"), 1j, int]
)
def test_other_values_keep_their_type(value):
    assert repr(round_trip(value)) == repr(value)


def test_aliasing_and_cycles_survive():
    cycle = []
    cycle.append(cycle)
    first, second = round_trip((cycle, cycle))
    assert first is second is first[0]


@given(st.lists(st.binary(max_size=2), min_size=1, max_size=300), st.integers(1, 9))
def test_key_ranges_tile_a_run(tmp_path, keys, parts):
    entries = [(key, b"", bytes(len(key) * 900), index + 1) for index, key in enumerate(sorted(keys))]
    file = RunFile(unique_path(tmp_path, "runs"))
    for _ in range(2):
        file.add_entries(entries, pickled=False)
    run = file.finish()[-1]
    assert (tmp_path / run.path).stat().st_size == run.end + 8 * run.indexed + RUN_PADDING

    cuts = cut_keys([run], b"", None, parts)
    assert len(cuts) < parts
    for low, high in zip([b"", *cuts], [*cuts, None], strict=True):
        expected = [entry for entry in entries if low <= entry[0] and (high is None or entry[0] < high)]
        assert list(read_entries(slice_run(run, low, high))) == expected


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("a\tb\r\n\\é", r"a\tb\r\n\\é"),
        (None, "None"),
        (True, "True"),
        (1e22, "1e+22"),
        (datetime.date(2020, 1, 2), "2020-01-02"),
        (("é\t", None, True), r'["é\t", null, true]'),
        ({"k": {10, 9, "a"}}, '{"k": ["a", 9, 10]}'),
        ({(1, 2): [datetime.date(2020, 1, 2)], 3: {1}}, '{"[1, 2]": ["2020-01-02"], "3": [1]}'),
    ],
)
def test_text_format(value, text):
    assert format_field(value) == text
