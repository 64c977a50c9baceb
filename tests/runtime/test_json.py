import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mapfold.runtime.intrinsics import Bailout
from mapfold.runtime.json.values import JsonArray, JsonObject, loads
from mapfold.runtime.json.writing import Style, dumps, write_json
from mapfold.runtime.text.builder import TextBuilder

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)

texts = st.text('ab"\\/\n\x00\x7fé\u2028😀 ', max_size=5) | st.integers(55, 135).map(lambda size: "x" * size)
scalars = st.none() | st.booleans() | st.integers(-(2**63) + 1, 2**63 - 1) | texts
documents = st.recursive(
    scalars | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=10,
)
layouts = st.sampled_from([{}, {"ensure_ascii": False}, {"separators": (",", ":")}, {"indent": "\t"}])


def plain(value):
    if isinstance(value, JsonObject):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, JsonArray) else value


def outcome(parse, text):
    try:
        return repr(plain(parse(text)))
    except json.JSONDecodeError:
        return "invalid"


@quick
@given(documents, layouts)
def test_valid_documents_are_read_natively(value, layout):
    text = json.dumps(value, **layout)
    assert outcome(loads, text) == repr(value)
    assert loads(text) == value
    assert loads(text) == loads(text)
    assert dumps(loads(text)) == json.dumps(value)


@quick
@given(documents, layouts, st.randoms(use_true_random=True))
def test_damaged_documents_fail_as_in_cpython(value, layout, rng):
    whole = json.dumps(value, **layout)
    for _ in range(10):
        at = rng.randrange(len(whole))
        text = (
            whole[:at] + rng.choice(["", *'"\\,:[]{}0-.eu \n\x0b']) + whole[at + rng.choice([0, 1, 1, 999]) :]
        )
        try:
            found = outcome(loads, text)
        except Bailout:
            assert outcome(json.loads, text) != "invalid" or "\\ud" in text
        else:
            assert found == outcome(json.loads, text), text


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "-", "-0", "-0.0", "01", "1.", "1e", "1E+2", "1e999", ".5", "tru", "nulll", "\ufeff1"),
        *("[,]", "[1,]", "[1 2]", "[}", "{]", "[ ]", "[1],", '{"a":1,}', '{"a" :1 }', "{1:2}", '"\\u12g4"'),
        '{"a": 1, "b": 2, "\\u0061": [3]}',
    ],
)
def test_edges_of_the_grammar(text):
    assert outcome(loads, text) == outcome(json.loads, text)


@pytest.mark.parametrize("text", ["NaN", "[-Infinity]", '"\\ud800"', "[" * 500, "9" * 5000])
def test_exotic_documents_bail_out(text):
    with pytest.raises(Bailout):
        loads(text)


def test_objects_and_arrays_answer_like_dicts_and_lists():
    record = loads('{"a": 0, "list": [1, [2], {"b": null}, "x"], "a": 1.5, "": {}}')
    assert (record["a"], len(record), list(record.keys())) == (1.5, 3, ["a", "list", ""])
    assert (record.get("b", 7), "a" in record, 1 in record, bool(record[""])) == (7, True, False, False)
    items = record["list"]
    assert (items[-1], items[1][0], items[2:], len(items)) == ("x", 2, [{"b": None}, "x"], 4)
    assert [2] in items and items != [1] and 1.5 in record.values()
    with pytest.raises(KeyError):
        record["b"]
    with pytest.raises(IndexError):
        items[4]


@quick
@given(
    documents | st.dictionaries(st.floats(0) | st.booleans(), st.tuples(scalars, st.floats())), st.booleans()
)
def test_dumps(value, flag):
    options = {"ensure_ascii": flag, "sort_keys": not flag, "separators": (",", ":") if flag else None}
    assert dumps(value, **options) == json.dumps(value, **options)


def test_sets_are_written_sorted_on_request():
    builder = TextBuilder()
    write_json(builder, [{"é", "a"}], Style(ensure_ascii=False, writes_sets=True))
    assert builder.finish() == '[["a", "é"]]'
    with pytest.raises(Bailout):
        dumps({1})


@quick
@given(st.lists(st.tuples(st.sampled_from("abcde"), st.just(...) | scalars | st.floats(0, 1)), max_size=8))
def test_objects_change_like_dicts(changes):
    text = '[{"a": 1, "b": [2], "a": {"x": 3}, "c": "4"}, 5]'
    document, expected = loads(text), json.loads(text)
    held = document[0]["b"]
    for key, value in changes:
        if value is ...:
            assert plain(document[0].pop(key, 0)) == expected[0].pop(key, 0)
        else:
            document[0][key] = expected[0][key] = value
    assert (repr(plain(document)), held) == (repr(expected), [2])


def test_changing_keys_in_a_loop_over_them_bails_out():
    record = loads('{"a": 1, "b": 2}')
    with pytest.raises(Bailout):
        for key in record:
            del record[key]
