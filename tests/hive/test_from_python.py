"""`mapfold.sql`, and Python functions as UDFs."""

import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from plain import each_tier, ran_on_its_tier, saved_text

import mapfold

WORD_COUNT = (
    "SELECT word, COUNT(*) FROM input LATERAL VIEW explode(split(text, ' ')) words AS word GROUP BY word"
)
PETS = [{"Name": "cat", "legs": 4}, {"Name": "crow", "legs": 2}, {"Name": None, "legs": None}]


def test_rows_are_namedtuples_of_ordinary_values():
    (row,) = mapfold.sql("SELECT 1.50 * 2 AS d, DATE '2020-01-02' AS day, map('a', array(1)) AS m, 1 + 1")
    assert row == (Decimal("3.0"), datetime.date(2020, 1, 2), {"a": [1]}, 2)
    assert row.day.year == 2020


def test_datasets_are_tables_and_results_are_datasets():
    counts = mapfold.from_records(list("abca")).count_by_value()
    twice = mapfold.sql("SELECT key AS letter FROM counts WHERE value > 1", counts=counts)
    joined = mapfold.sql(
        "SELECT name, legs FROM Pets JOIN twice ON substr(name, 2, 1) = letter", pets=PETS, twice=twice
    )
    assert dict(joined.map_values(str)) == {"cat": "4"}


def test_other_statements_may_come_first_and_their_tables_outlive_the_call():
    rows = mapfold.sql("CREATE TABLE t AS SELECT legs FROM pets; SELECT max(legs) FROM t;", pets=PETS)
    assert list(rows) == list(rows) == [(4,)]
    with pytest.raises(mapfold.MapfoldError, match="only the last statement"):
        mapfold.sql("SELECT 1; SELECT 2")


def test_late_rows_decide_types_and_add_columns():
    rows = [{"n": None, "x": 1}] * 1500 + [{"n": 2, "x": 0.5}, {"n": 10, "late": "yes"}]
    for table in (rows, mapfold.from_records(rows).map(dict)):
        assert list(mapfold.sql("SELECT max(n), sum(x), max(late) FROM t", t=table)) == [(10, 1500.5, "yes")]


def test_a_dict_is_a_table_of_its_items_and_a_data_frame_is_refused():
    assert list(mapfold.sql("SELECT key FROM t WHERE value > 1", t={"a": 1, "b": 2})) == [("b",)]
    with pytest.raises(mapfold.MapfoldError, match="data frame"):
        mapfold.sql("SELECT * FROM t", t=pytest.importorskip("pyarrow").table({"a": [1]}))


def test_a_table_may_be_called_warehouse():
    assert list(mapfold.sql("SELECT count(*) FROM warehouse", warehouse=PETS)) == [(3,)]


@each_tier
def test_a_udf_is_compiled_with_the_query(tmp_path, native):
    def stem(word: str) -> str:
        return word.lower().rstrip("s")

    (tmp_path / "in").write_text("Cats cat\n\nowl  Owls\n")
    query = WORD_COUNT.replace("word,", "stem(word),").replace("BY word", "BY stem(word)")
    with mapfold.settings(native=native):
        counts = mapfold.sql(query, input=mapfold.read_text(tmp_path / "in"), stem=stem)
    report = counts.save(tmp_path / "out", format="csv", header=False)
    assert saved_text(tmp_path / "out").split() == [",2", "cat,2", "owl,2"]
    assert report.records and ran_on_its_tier(report, native)


def test_annotations_decide_types_and_whether_null_is_passed():
    def strict(text: str) -> list[str]:
        return list(text)

    def lenient(text: str | None) -> int:
        return len(text or "")

    query = "SELECT strict(name)[0], strict(legs), lenient(name) + 1 FROM pets"
    rows = mapfold.sql(query, pets=PETS, strict=strict, lenient=lenient)
    assert list(rows) == [("c", ["4"], 4), ("c", ["2"], 5), (None, None, 1)]


def test_a_udf_needs_no_annotations():
    names = {
        "pets": PETS[:2],
        "letters": lambda name: list(name),
        "twice": lambda n: 2 * n,
        "odd": lambda n: n % 2 == 1,
    }
    query = """SELECT upper(letter), sum(twice(legs)), max(twice(legs)), twice(min(name)) FROM pets
        LATERAL VIEW explode(letters(name)) l AS letter
        WHERE twice(legs) > 3 AND NOT odd(legs) AND letter IN ('c', 'w')
        GROUP BY letter ORDER BY twice(count(*))"""
    assert list(mapfold.sql(query, **names)) == [("W", 4, 4, "crowcrow"), ("C", 12, 8, "catcat")]


def test_a_udf_may_be_grouped_and_sorted_by():
    names = {"pets": PETS[:2], "initial": lambda name: name[0]}
    assert list(
        mapfold.sql("SELECT INITIAL(p.name), count(*) FROM pets p GROUP BY initial(name)", **names)
    ) == [("c", 2)]
    assert list(mapfold.sql("SELECT DISTINCT initial(name) FROM pets ORDER BY initial(name)", **names)) == [
        ("c",)
    ]


def test_a_udfs_own_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(mapfold.sql("SELECT f(legs) FROM pets", pets=PETS, f=lambda n: 1 // (n - 2)))


@pytest.mark.thorough
def test_functions_from_files(company, on_workers):
    Path("udfs.py").write_text(
        "SUFFIX = '!'\ndef shout(text: str) -> str:\n    return text.upper() + SUFFIX\n"
    )
    company("CREATE FUNCTION kept AS 'shout' USING FILE 'udfs.py'")
    company("ADD FILE udfs.py; CREATE TEMPORARY FUNCTION loud AS 'udfs.shout'")
    assert company("SELECT loud(name), default.kept(city) FROM dept WHERE id = 20") == ["SALES!\tLIMA!"]
    assert list(mapfold.sql("SELECT kept('a')", warehouse="warehouse")) == [("A!",)]
    with pytest.raises(mapfold.MapfoldError, match="kept is unknown"):
        company("DROP FUNCTION kept; SELECT kept('a')")
