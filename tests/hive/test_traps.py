"""Where a plain translation to another SQL goes wrong."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("expressions", "expected"),
    [
        ("array(7, 8)[0], array(7, 8)[2], map(0, 'a', 1, 'b')[0]", "7|NULL|a"),
        ("split('a,,b,', ','), split('', ','), split(NULL, ',')", '["a","","b",""]|[""]|NULL'),
        ("size(NULL), size(split(NULL, ','))", "-1|-1"),
        (
            "greatest(1, NULL), least(1, NULL), concat('a', NULL), concat_ws('-', 'a', NULL, 'b')",
            "NULL|NULL|NULL|a-b",
        ),
        ("substr('ABC', 0, 2), substr('ABC', -2), substr('ABC', 9), substr('ABC', 1, 0)", "AB|BC||"),
        ("cast(2.7 AS INT), cast('2.7' AS INT), cast(-2.7 AS INT), cast('two' AS INT)", "2|2|-2|NULL"),
        ("3 / 2, 3 DIV 2, 3 / 0, 3 DIV 0, 3 % 0, 7.9 DIV 2", "1.5|1|NULL|NULL|NULL|3"),
        (r"regexp_replace('a1b2', '(\\d)', '<$1>'), regexp_replace('5', '5', '\\$')", "a<1>b<2>|$"),
        (r"regexp_extract('k=v', '(\\w)=(\\w)'), regexp_extract('k', '(x)')", "k|"),
        (r"""'a' = "a", '1' RLIKE '\\d', '1' RLIKE '\d'""", "true|true|false"),
        ("'1' + 2, 'x' + 2, length(1234), concat(1, 2.5)", "3.0|NULL|4|12.5"),
        ("""json_tuple('{"a": {"x": [1]}, "c": 2}', 'a', 'b', 'c')""", '{"x":[1]}|NULL|2'),
        ("json_tuple('{', 'a')", "NULL"),
        ("NULL, array('a', 'b'), true", 'NULL|["a","b"]|true'),
    ],
)
def test_expressions(hive, expressions, expected):
    assert hive(f"SELECT {expressions}") == [expected.replace("|", "\t")]


@pytest.fixture
def numbers(hive):
    hive(
        "CREATE TABLE t (k STRING, n INT);"
        "INSERT INTO t VALUES ('b', 4), ('a', 1), ('b', 2), ('a', NULL), ('a', 3)"
    )
    return hive


def test_null_sorts_last_unless_the_setting_says_otherwise(numbers):
    ranked = "SELECT n FROM (SELECT n, rank() OVER (ORDER BY n) AS r FROM t) x WHERE r = 1"
    assert numbers("SELECT n FROM t ORDER BY n") == ["1", "2", "3", "4", "NULL"]
    assert numbers("SELECT n FROM t ORDER BY n DESC") == ["NULL", "4", "3", "2", "1"]
    assert numbers(ranked) == ["1"]
    assert numbers("SET hive.default.nulls.last=false; SELECT n FROM t ORDER BY n")[0] == "NULL"
    assert numbers(ranked) == ["NULL"]


def test_variance_is_of_the_population(numbers):
    assert numbers("SELECT variance(n), stddev(n * 2), std(n * 2) FROM t WHERE k = 'b'") == ["1.0\t2.0\t2.0"]


def test_percentile_interpolates(numbers):
    assert numbers("SELECT percentile(n, 0.5), percentile(n, array(0, 0.25)) FROM t") == ["2.5\t[1.0,1.75]"]


def test_collecting_drops_nulls(numbers):
    assert numbers("SELECT collect_list(n), collect_set(k) FROM t") == ['[4,1,2,3]\t["b","a"]']
    assert numbers("SELECT collect_list(n), collect_set(n) FROM t WHERE n IS NULL") == ["[]\t[]"]


def test_rollup_numbers_its_sets(numbers):
    rows = numbers("SELECT k, n, GROUPING__ID FROM t WHERE n = 4 GROUP BY k, n WITH ROLLUP")
    assert sorted(rows) == ["NULL\tNULL\t3", "b\t4\t0", "b\tNULL\t1"]


def test_rows_are_distributed_and_then_sorted(numbers):
    inner = "SELECT * FROM t WHERE n > 0 DISTRIBUTE BY k SORT BY n DESC"
    assert numbers(inner) == ["a\t3", "a\t1", "b\t4", "b\t2"]
    assert numbers(f"SELECT k, collect_list(n) FROM ({inner}) s GROUP BY k") == ["a\t[3,1]", "b\t[4,2]"]
    assert numbers(f"{inner} LIMIT 2") == ["b\t4", "a\t3"]


@pytest.mark.thorough
def test_a_script_gets_each_cluster_whole(numbers, on_workers):
    Path("counts.sh").write_text("uniq -c | awk '{print $2 \"\\t\" $1}'\n")
    script = (
        "ADD FILE counts.sh; FROM (SELECT k FROM t CLUSTER BY k) s REDUCE k USING 'sh counts.sh' AS k, n INT"
    )
    assert numbers(script) == ["a\t3", "b\t2"]


def test_a_script_sees_null_as_backslash_n_and_gives_key_and_value(numbers):
    script = r"SELECT value, key FROM (SELECT TRANSFORM(k, n, k) USING 'tr N M' FROM t WHERE n IS NULL) s"
    assert numbers(script) == ["\\M\ta\ta"]


def test_explode(hive):
    hive("CREATE TABLE t AS SELECT 1 AS id, map('k', 2) AS m UNION ALL SELECT 2, NULL")
    assert hive("SELECT id, key, value FROM t LATERAL VIEW explode(m) e") == ["1\tk\t2"]
    assert hive("SELECT id, key FROM t LATERAL VIEW OUTER explode(m) e") == ["1\tk", "2\tNULL"]
    assert hive("SELECT posexplode(array('a', 'b'))") == ["0\ta", "1\tb"]


def test_each_insert_has_its_own_clauses(numbers):
    numbers("""CREATE TABLE big (n INT); CREATE TABLE sizes (k STRING, n INT);
        FROM t INSERT INTO big SELECT n WHERE n > 3
        INSERT OVERWRITE TABLE t SELECT k, 0 WHERE n = 1
        INSERT INTO sizes SELECT k, count(*) GROUP BY k""")
    assert numbers("FROM big SELECT *; FROM sizes SELECT *; FROM t SELECT *") == ["4", "a\t3", "b\t2", "a\t0"]


def test_the_default_text_format(hive):
    Path("t").mkdir()
    text = 'name|n\n"q"|1|a,b|k:7|surplus\n|\n\\N|x|\\N\n'
    Path("t/a").write_text(text.translate(str.maketrans("|,:", "\1\2\3")))
    hive("CREATE EXTERNAL TABLE t (s STRING, n INT, a ARRAY<STRING>, m MAP<STRING, INT>) LOCATION 't'")
    assert hive("SELECT * FROM t") == [
        "name\tNULL\tNULL\tNULL",
        '"q"\t1\t["a","b"]\t{"k":7}',
        "\tNULL\tNULL\tNULL",
        "NULL\tNULL\tNULL\tNULL",
    ]
    hive("ALTER TABLE t SET TBLPROPERTIES ('skip.header.line.count' = '1')")
    assert hive("SELECT count(*) FROM t") == ["3"]


def test_an_external_table_is_read_when_queried_and_outlives_drop(hive):
    Path("t").mkdir()
    assert hive("CREATE EXTERNAL TABLE t (s STRING) LOCATION 't'; SELECT * FROM t") == []
    Path("t/late").write_text("x\n")
    Path("t/_SUCCESS").write_text("hidden\n")
    assert hive("SELECT * FROM t; DROP TABLE t") == ["x"]
    assert Path("t/late").exists()


def test_load_copies_a_local_file_and_moves_any_other(hive):
    Path("a.txt").write_text("a\n")
    hive("CREATE TABLE t (s STRING); LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t")
    assert hive("LOAD DATA INPATH 'a.txt' INTO TABLE t; SELECT * FROM t") == ["a", "a"]
    assert not Path("a.txt").exists()
    Path("b.txt").write_text("b")
    assert hive("LOAD DATA INPATH 'b.txt' OVERWRITE INTO TABLE t; SELECT * FROM t") == ["b"]


def test_overwriting_replaces_only_the_partitions_that_get_rows(numbers):
    numbers(
        "CREATE TABLE p (n INT) PARTITIONED BY (k STRING); INSERT INTO p PARTITION (k) SELECT n, k FROM t"
    )
    numbers("INSERT OVERWRITE TABLE p PARTITION (k) SELECT sum(n), k FROM p WHERE k = 'a' GROUP BY k")
    assert numbers("SELECT * FROM p") == ["4\ta", "4\tb", "2\tb"]
    assert Path("warehouse/p/k=a/000000_0").read_text() == "4\n"
