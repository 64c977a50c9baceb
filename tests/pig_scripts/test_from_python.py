"""`mapfold.pig`, and that scripts really compile."""

import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

import mapfold
from mapfold.languages.pig import outputSchema

PETS = [{"name": "cat", "legs": 4}, {"name": "crow", "legs": 2}, {"name": "dog", "legs": None}]


def test_the_result_is_a_dataset_of_plain_values(folder):
    rows = mapfold.pig(
        """p = LOAD 'players.tsv' AS (name:chararray, club, roles:{(role)}, stats:[double], body:());
        r = FOREACH (LIMIT p 1) GENERATE *, ToDate('2024-01-02T03:04Z');"""
    )
    stats = {"games": 30.0, "goals": 2.0, "avg": 0.25}
    moment = datetime(2024, 1, 2, 3, 4, tzinfo=UTC)
    assert list(rows) == [("Ana Ruiz", "Owls", [("keeper",), ("wing",)], stats, ("170", "62.5"), moment)]
    assert rows.map(len).take(1) == [6]


def test_which_alias_is_the_result(folder, capfd):
    script = (
        "a = LOAD 'daily/2025-01.txt'; b = FOREACH a GENERATE $0; DUMP b; DUMP a; c = FOREACH a GENERATE $1;"
    )
    assert list(mapfold.pig(script)) == [("c", "4")]
    assert capfd.readouterr().out == "(c)\n"
    Path("s.pig").write_text(script)
    assert list(mapfold.pig(Path("s.pig"), "c")) == [("4",)]


def test_datasets_functions_and_parameters():
    @outputSchema("letters:{(letter:chararray)}")
    def letters(name):
        return sorted(name)[:2]

    def half(legs) -> float:
        return (legs or 0) / 2

    script = (
        "r = FOREACH (FILTER pets BY half(legs) > $least) GENERATE FLATTEN(letters(name)), half(legs) + 1;"
    )
    rows = mapfold.pig(script, pets=mapfold.from_records(PETS), letters=letters, half=half, least=1)
    assert list(rows) == [("a", 3.0), ("c", 3.0)]


def test_an_undeclared_result_is_flattened_by_what_it_is():
    rows = mapfold.pig(
        "r = FOREACH pets GENERATE FLATTEN(f(name)) AS x;", pets=PETS[:2], f=lambda name: list(name[1:3])
    )
    assert list(rows) == [("a",), ("t",), ("r",), ("o",)]


def test_a_udf_may_change_its_bag():
    def drained(bag) -> int:
        bag.clear()
        return 0

    script = "r = FOREACH (GROUP pets ALL) GENERATE drained(pets), pets.legs;"
    assert list(mapfold.pig(script, pets=PETS, drained=drained)) == [(0, [(4,), (2,), (None,)])]


WORD_COUNT = """lines = LOAD 'poem.txt' AS (line);
    words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;
    counts = FOREACH (GROUP words BY word) GENERATE group, COUNT(words);"""


def test_a_group_that_is_only_counted_is_combined(run):
    assert "combined early" in "\n".join(run(WORD_COUNT + "EXPLAIN counts"))


@pytest.mark.parametrize(
    "block",
    [
        "d = DISTINCT a.n; GENERATE COUNT(d);",
        "f = FILTER a BY n > 1; GENERATE SUM(f.n);",
        "o = ORDER a BY n DESC; t = LIMIT o 2; GENERATE FLATTEN(t), COUNT(a);",
        "GENERATE TOP(2, 1, a);",
    ],
)
def test_a_block_that_needs_little_of_a_group_builds_no_bag(run, block):
    script = f"a = LOAD 'pairs.tsv' AS (k, n:int); r = FOREACH (GROUP a BY k) {{ {block} }}; EXPLAIN r"
    (aggregate,) = (line for line in run(script) if "aggregate by" in line)
    assert "collect" not in aggregate


@pytest.mark.parametrize("native", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_the_first_few_of_a_group_are_those_of_its_whole_order(folder, native):
    choose = random.Random(1).choice
    fields = "ab", ["", "x", "y", "é"], ["", "NaN", "-1.5", "2"]
    Path("data").write_text("".join("\t".join([*map(choose, fields), f"{n}\n"]) for n in range(200)), "utf-8")
    script = """a = LOAD 'data' AS (k, s:chararray, x:double, n:int);
        r = FOREACH (GROUP a BY k) { o = ORDER a BY s DESC, x; t = LIMIT o $count; GENERATE t.n; };"""
    with mapfold.settings(native=False):
        wanted = [(bag[:90],) for (bag,) in mapfold.pig(script, count=200)]
    with mapfold.settings(native=native):
        assert list(mapfold.pig(script, count=90)) == wanted


@pytest.mark.parametrize(
    "script",
    [
        WORD_COUNT,
        """REGISTER udfs.py USING jython AS my;
            a = LOAD 'poem.txt'; b = FOREACH a GENERATE FLATTEN(my.words($0));""",
        pytest.param(
            """a = LOAD 'players.tsv' AS (n, c, roles:{(r)}, stats:[]);
                b = FOREACH a GENERATE FLATTEN(roles), stats#'games' + 1;""",
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            "a = LOAD 'events.json' USING JsonLoader('user:chararray, n:int'); b = FILTER a BY n > 1;",
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            "a = LOAD 'books.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage AS (id, title);",
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_every_record_runs_natively(folder, script):
    with mapfold.settings(native=True):
        report = mapfold.pig(script).save("out")
    assert report.native_records == report.records > 0


@pytest.mark.thorough
def test_on_workers(folder, on_workers):
    script = """REGISTER udfs.py USING jython AS my;
        a = LOAD 'poem.txt'; w = FOREACH a GENERATE FLATTEN(my.words($0));
        c = FOREACH (GROUP w BY word) GENERATE my.shout(group), COUNT(w);
        top = LIMIT (ORDER c BY $1 DESC) 2;"""
    assert list(mapfold.pig(script)) == [("RAN!", 5), ("FOX!", 2)]


def test_compiled_tokens_of_any_length(folder):
    rows = [["a", "é" * size, "b" * size] for size in (1, 31, 32, 62, 63, 64, 65, 128, 200)]
    Path("data").write_text("".join(", ".join(row) + "\n" for row in rows), encoding="utf-8")
    with mapfold.settings(native=True):
        tokens = mapfold.pig("a = LOAD 'data'; b = FOREACH a GENERATE FLATTEN(TOKENIZE($0));")
        assert list(tokens) == [(token,) for row in rows for token in row]
        assert tokens.save("out").native_records == len(rows)


def test_a_parameter_in_a_string_stays_text():
    names = ["o'neil", "x' OR 'a' == 'a", r"c:\new"]
    for name in names:
        assert list(mapfold.pig("r = FILTER names BY $0 == '$name';", names=names, name=name)) == [(name,)]
