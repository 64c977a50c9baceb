"""Each front end reads a URL and writes one. Stores differ below them all, so most are tried on S3 only."""

import gzip

import pytest
from plain import ROOT, python
from remote.stores import everything_in, put_all, saved

import mapfold
from mapfold.mrjob import MRJob

pytestmark = pytest.mark.thorough

BOOKS = {"1.txt": "a\nb\n", "2.txt.gz": gzip.compress(b"b\nc\na\n")}
COUNTS = "a\t2\nb\t2\nc\t1\n"


@pytest.fixture
def books(s3, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return put_all(f"{s3}/books", BOOKS)


def command(*arguments):
    done = python("-m", "mapfold", *arguments)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_run(s3, books):
    command("run", ROOT / "examples/word_count.py", f"{books}/*", "-o", f"{s3}/out")
    assert saved(f"{s3}/out") == COUNTS


def test_streaming(s3, books):
    mapper = """sh -c 'sed "s|$|\t$mapreduce_map_input_file|"'"""
    command("streaming", "-input", books, "-output", f"{s3}/out", "-mapper", mapper, "-reducer", "sort")
    assert saved(f"{s3}/out").splitlines()[-2:] == [f"b\t{books}/2.txt.gz", f"c\t{books}/2.txt.gz"]


class Count(MRJob):
    def mapper(self, _, line):
        yield line, 1

    def reducer(self, word, counts):
        yield word, sum(counts)


class FirstByte(MRJob):
    def mapper_raw(self, path, uri):
        with open(path, "rb") as file:
            yield uri, file.read(1)[0]


@pytest.mark.parametrize("cls", [Count, FirstByte])
def test_mrjob(s3, books, cls):
    job = cls([books, "-o", f"{s3}/out"])
    with job.make_runner() as runner:
        runner.run()
        pairs = dict(job.parse_output(runner.cat_output()))
    first_bytes = {f"{books}/1.txt": ord("a"), f"{books}/2.txt.gz": 0x1F}
    assert pairs == ({"a": 2, "b": 2, "c": 1} if cls is Count else first_bytes)


def test_pig(s3, books):
    script = f"""words = LOAD '{books}/{{1,2}}.txt*' AS (word:chararray);
        counts = FOREACH (GROUP words BY word) GENERATE group, COUNT(words) AS n;
        STORE counts INTO '{s3}/out' USING PigStorage('\\t', '-schema');
        again = LOAD '{s3}/out'; many = FILTER again BY n < 2; DUMP many;"""
    assert command("pig", "-e", script) == "(c,1)\n"
    assert saved(f"{s3}/out") == COUNTS


def test_morel(s3, books):
    command("morel", "-e", f'Mapfold.save "{s3}/out" (from w in Mapfold.lines "{books}" where w <> "a");')
    assert sorted(saved(f"{s3}/out").split()) == ["b", "b", "c"]


def test_hive(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    books = put_all(f"{folder}/books", BOOKS)

    def query(text):
        return [tuple(row.values()) if isinstance(row, dict) else tuple(row) for row in run(text)]

    def run(text):
        return mapfold.sql(text, warehouse="warehouse")

    run(f"""CREATE EXTERNAL TABLE words (word STRING) LOCATION '{books}';
        INSERT OVERWRITE DIRECTORY '{folder}/out' ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'
        SELECT word, count(*) FROM words GROUP BY word ORDER BY word;
        CREATE EXTERNAL TABLE parts (n INT) PARTITIONED BY (word STRING)
        STORED AS PARQUET LOCATION '{folder}/parts';
        INSERT INTO parts SELECT count(*), word FROM words GROUP BY word;
        INSERT OVERWRITE TABLE parts PARTITION (word = 'a') SELECT 10 * n FROM parts WHERE word = 'a';
        CREATE TABLE copied (word STRING); LOAD DATA INPATH '{books}/1.*' INTO TABLE copied""")
    assert saved(f"{folder}/out") == COUNTS
    assert query("SELECT word, n FROM parts ORDER BY word") == [("a", 20), ("b", 2), ("c", 1)]
    assert query("SELECT * FROM copied") == [("a",), ("b",)]
    assert query("SELECT INPUT__FILE__NAME FROM words WHERE word = 'c'") == [(f"{books}/2.txt.gz",)]
    for statement, refusal in [
        ("INSERT INTO words VALUES ('d')", "adding to the files"),
        ("INSERT OVERWRITE TABLE words VALUES ('d')", "is not a job's output"),
        (f"LOAD DATA INPATH '{folder}/out' INTO TABLE words", "changing single files"),
    ]:
        with pytest.raises(mapfold.MapfoldError, match=refusal):
            run(statement)
    assert everything_in(books) == ["1.txt", "2.txt.gz"]


def test_hive_inserts_again_after_a_commit_that_was_killed(s3, impatient, tmp_path):
    put_all(
        s3,
        {".mapfold/claim": "dead 0 1", ".mapfold/dead/names": '["k=a/part-00000"]', "k=a/part-00000": "9\n"},
    )
    rows = mapfold.sql(
        f"""CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k STRING) LOCATION '{s3}';
        INSERT INTO t VALUES (1, 'b'); SELECT * FROM t""",
        warehouse=tmp_path,
    )
    assert len(list(rows)) == 1
    assert everything_in(s3) == ["_SUCCESS", "k=b/_SUCCESS", "k=b/part-00000"]


def test_pig_overwrites_what_it_stored_with_a_schema(s3, books):
    put_all(f"{s3}/out", dict.fromkeys(["_SUCCESS", "part-m-00000", ".pig_schema", ".pig_header"], ""))
    command("pig", "--overwrite", "-e", f"words = LOAD '{books}/1.txt'; STORE words INTO '{s3}/out';")
    assert (saved(f"{s3}/out"), len(everything_in(f"{s3}/out"))) == ("a\nb\n", 2)


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", str(ROOT / "examples/word_count.py"), "{url}"),
        ("streaming", "-input", "{url}", "-output", "out", "-mapper", "cat"),
        ("pig", "-e", "words = LOAD '{url}'; DUMP words;"),
        ("morel", "-e", 'from w in Mapfold.lines "{url}";'),
        ("hive", "-e", "CREATE EXTERNAL TABLE t (w STRING) LOCATION '{url}'"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_no_command_repeats_a_secret_in_a_url(s3, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = s3.replace("://", "://KEY:hunter2@")
    done = python("-m", "mapfold", *(each.replace("{url}", url) for each in arguments))
    shown = (done.stdout + done.stderr).decode()
    assert "holds a password" in shown and "hunter2" not in shown
