"""Where an answer cannot be Apache Pig's, or Pig's own is broken, nothing happens silently."""

from pathlib import Path

import pytest

import mapfold

STORAGE = "org.apache.pig.piggybank.storage."


def test_a_tuple_that_is_refitted_is_counted(run, caplog):
    Path("data").write_text("a b\nc\nd e f\n")
    script = "a = LOAD 'data'; b = FOREACH a GENERATE FLATTEN(STRSPLIT($0)) AS (x, y), 1; DUMP b;"
    assert run(script) == ["(a,b,1)", "(c,,1)", "(d,e,1)"]
    assert "TUPLE_CUT_OR_FILLED_TO_FIT_SCHEMA: 2 time(s)" in run.warnings + caplog.text


def test_a_json_member_out_of_place_is_counted(run, caplog):
    Path("data").write_text('{"x": 1, "y": 2}\n{"y": 3, "x": 4}\n')
    assert run("a = LOAD 'data' USING JsonLoader('x:int, y:int'); DUMP a;") == ["(1,2)", "(4,3)"]
    assert "JSON_MEMBER_FOUND_BY_NAME_NOT_POSITION: 2 time(s)" in run.warnings + caplog.text


def test_equal_instants_meet_in_a_compound_key(run):
    script = """a = LOAD 'instants.tsv' AS (k, t:datetime); b = FILTER a BY k == 'c';
        c = FOREACH (COGROUP a BY (t, 1), b BY (t, 1) INNER) GENERATE group, a.k; DUMP c;"""
    assert run(script) == ["((2024-03-01T12:00:00.000+01:00,1),{(a),(b),(c)})"]


def test_a_datetime_that_two_zones_would_move_apart(run):
    script = """SET pig.datetime.default.tz 'UTC'; a = LOAD 'pairs.tsv';
        b = FOREACH a GENERATE AddDuration(ToDate('2024', 'yyyy', 'Europe/London'), 'P6M'); DUMP b;"""
    with pytest.raises(mapfold.MapfoldError, match="could be in the default zone or Europe/London"):
        run(script)


def test_csv_loader_refuses_a_field_of_two_lines(run):
    with pytest.raises(mapfold.MapfoldError, match=r"a quote is never closed.*YES_MULTILINE"):
        run(f"REGISTER /usr/lib/pig/piggybank.jar; a = LOAD 'notes.csv' USING {STORAGE}CSVLoader; DUMP a;")


@pytest.mark.thorough
def test_csv_with_headers_and_line_ends_is_read_back_whole(run, on_workers):
    for part in range(3):
        Path(f"in{part}").write_text("".join(f"{part}-{n}\n" for n in range(500)))
    excel = f"{STORAGE}CSVExcelStorage(',', 'YES_MULTILINE', 'WINDOWS', '{{}}_HEADER')"
    script = rf"""a = LOAD 'in?' AS (k:chararray); b = FOREACH a GENERATE k, CONCAT(k, '\n", ') AS text;
        STORE b INTO 'out' USING {excel.format("WRITE_OUTPUT")};
        c = LOAD 'out' USING {excel.format("SKIP_INPUT")} AS (k:chararray, text:chararray);
        d = FILTER c BY text == CONCAT(k, '\n", ');
        n = FOREACH (COGROUP c ALL, d ALL) GENERATE COUNT(c), COUNT(d); DUMP n;"""
    assert run(script) == ["(1500,1500)"]


def test_utf_16_is_noticed_under_a_skipped_header(run):
    Path("data").write_text("id,name\n1,ann\n", encoding="utf-16")
    script = f"""a = LOAD 'data' USING
        {STORAGE}CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER'); DUMP a;"""
    with pytest.raises(mapfold.MapfoldError, match="byte-order mark of UTF-16"):
        run(script)
    assert run(script, "--encoding", "utf-16") == ["(1,ann)"]
