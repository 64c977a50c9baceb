import pytest
from plain import each_tier

import mapfold
from mapfold import from_records


def noted(row):
    own, notes = row[1]
    notes.append(own)
    return list(notes)


@each_tier
@pytest.mark.parametrize("order", ["input", "key"])
def test_joined_rows_share_nothing(native, order, scratch):
    joined = from_records([(1, "x"), (1, "y")]).join(from_records([(1, ["a"])]), order=order)
    with mapfold.settings(native=native):
        assert list(joined.map(noted)) == [["a", "x"], ["a", "y"]]


@each_tier
@pytest.mark.thorough
def test_lists_sort_as_in_python(native, scratch, tmp_path):
    lines = ["b a", "a c b", "", "a c"]
    groups = [(1, [2, 3]), (2, []), (1, [2])]
    with mapfold.settings(native=native):
        by_words = from_records(lines).sort_by(str.split)
        assert list(by_words) == sorted(lines, key=str.split)
        assert by_words.save(tmp_path / "out").native_records == len(lines) * native
        assert from_records(groups).top(2) == sorted(groups, reverse=True)[:2]
