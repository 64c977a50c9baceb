import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mapfold.runtime.csv_rows import dict_reader, reader
from mapfold.runtime.intrinsics import Bailout
from mapfold.runtime.text_streams import text_stream

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

texts = st.lists(st.sampled_from([*',,""\'\t é\r\n\0', "x" * 31]), max_size=8).map("".join)
dialects = st.sampled_from(
    [{}, {"delimiter": "\t"}, {"quotechar": "'"}, {"dialect": "excel-tab"}, {"skipinitialspace": True}]
)


@quick
@given(st.lists(texts, max_size=6), dialects)
def test_what_csv_writes_is_read_natively(row, dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerow([field.lstrip(" ") for field in row])
    lines = [output.getvalue(), output.getvalue()[:-2]]
    assert list(reader(lines, **dialect)) == list(csv.reader(lines, **dialect))


@quick
@given(texts, dialects | st.just({"quoting": csv.QUOTE_NONE}))
def test_any_line_is_read_as_csv_reads_it_or_bails_out(line, dialect):
    try:
        row = next(reader([line], **dialect))
    except Bailout:
        assert set(line) & set("\"'\r\n")
    else:
        assert row == next(csv.reader([line], **dialect))


def test_a_field_that_spans_lines_bails_out():
    with pytest.raises(Bailout):
        next(reader(['a,"b', 'c"']))


def test_named_fields_from_a_string_file():
    text = 'a,"b,c"\r\n\né,\n1,2'
    assert list(dict_reader(text_stream(text), ["x", "y"])) == list(
        csv.DictReader(io.StringIO(text), ["x", "y"])
    )
