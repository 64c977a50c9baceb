"""What holds on S3 and on HDFS alike. Most of it is that a URL gives what a local path gives."""

import gzip
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from plain import total, words
from remote.stores import everything_in, get, put, put_all, saved

import mapfold
from mapfold.api.configuration import override
from mapfold.errors import BadInputError, InputChangedError, MissingInputError, OutputExistsError
from mapfold.storage.commit import output_folder
from mapfold.storage.locations import exists, matching, open_bytes
from mapfold.storage.paths import find_files
from mapfold.storage.remote.stores import located

pytestmark = pytest.mark.thorough

word_count = mapfold.map_reduce(words, total)


def prose(lines):
    choose = random.Random(lines).choices
    vocabulary = [f"w{number}é" for number in range(500)]
    return "".join(" ".join(choose(vocabulary, k=8)) + "\n" for _ in range(lines))


def test_the_spark_listing(folder):
    text = prose(40_000)
    put(f"{folder}/in/book.txt", text)
    with override(workers=2, patience=0, native=True):
        text_file = mapfold.read_text(f"{folder}/in")
        counts = (
            text_file.flat_map(lambda line: line.split(" "))
            .map(lambda word: (word, 1))
            .reduce_by_key(lambda a, b: a + b)
        )
        report = counts.save(f"{folder}/out")
    assert report.native_records == report.records == 40_000
    assert saved(f"{folder}/out") == "".join(f"{w}\t{n}\n" for w, n in sorted(Counter(text.split()).items()))
    assert everything_in(folder) == ["in/book.txt", "out/_SUCCESS", "out/part-00000", "out/part-00001"]
    assert get(f"{folder}/out/_SUCCESS") == b""


def test_a_reader_gives_the_bytes_wherever_it_seeks(folder):
    chance = random.Random(1)
    data = chance.randbytes(18 << 20)  # large enough to be uploaded in parts
    url = put(f"{folder}/bytes", data)
    assert get(url) == data
    with open_bytes(url, ahead_to=3 << 20) as file:
        position = 2 << 20
        for _ in range(40):
            position = max(0, position + chance.choice([0, 0, 0, -300_000, -10, 900_000]))
            size = chance.choice([1, 1000, 200_000, 700_000])
            file.seek(position)
            assert file.read(size) == data[position : position + size]
            position = file.tell()
        file.seek(-3, 2)
        assert (file.read(10), file.read(10)) == (data[-3:], b"")


def test_folders_and_globs_match_as_on_a_disk(folder, tmp_path):
    names = ["a.txt", "a/b.txt", "a/c/d.txt", "a/c/e.log", "a/_skip", "a/.dot/f.txt", "ab/b.txt", "x[1].txt"]
    names += ["odd/a b+c%20#d?é=.txt", *(f"many/{number}" for number in range(25))]
    put_all(folder, dict.fromkeys(names, "x\n"))
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x\n")
    patterns = ["", "a", "a/", "a*", "a/*", "*/b.txt", "**/*.txt", "a/**", "*/", "many/?", "many/[!1]?"]
    for pattern in [*patterns, "x[1].txt", "a/_skip", "a/.*", names[8]]:
        local = [file.name.removeprefix(str(tmp_path)) for file in find_files(f"{tmp_path}/{pattern}", "")]
        remote = [file.name.removeprefix(folder) for file in find_files(f"{folder}/{pattern}", "")]
        assert remote == local, pattern
    assert dict(mapfold.read_text(f"{folder}/odd", whole_files=True)) == {f"{folder}/{names[8]}": "x\n"}
    assert matching(f"{folder}/a?") == [f"{folder}/ab"]
    for pattern in ("nothing", "a.tx", "nothing/*", "nothing/**", "a.txt/*", "a/*.csv"):
        with pytest.raises(MissingInputError, match=r"no such file|no file matches"):
            find_files(f"{folder}/{pattern}", "")


@pytest.mark.parametrize(
    ("format", "compression"),
    [("text", "bz2"), ("text", "xz"), ("jsonl", "zstd"), ("csv", None), ("csv", "gzip"), ("parquet", None)],
)
def test_each_format_reads_back(folder, format, compression):
    rows = [{"id": str(number), "note": f'line\n"{number}"'} for number in range(3000)]
    rows = [row["id"] for row in rows] if format == "text" else rows
    with override(workers=2, patience=0, native=False):
        mapfold.from_records(rows).save(folder, format=format, compression=compression)
        assert list(getattr(mapfold, f"read_{format}")(folder).map(lambda row: row)) == rows


def test_parquet_parts_get_one_schema_and_empty_results_read_back(folder):
    with override(workers=2, patience=0, native=False):
        mapfold.from_records([{"x": 1}] * 50 + [{"x": 0.5}]).save(f"{folder}/a", format="parquet")
        mapfold.from_records([]).save(f"{folder}/b", format="parquet")
        mapfold.from_records([]).save(f"{folder}/c")
    assert [repr(row["x"]) for row in mapfold.read_parquet(f"{folder}/a")] == ["1.0"] * 50 + ["0.5"]
    assert list(mapfold.read_parquet(f"{folder}/b")) == list(mapfold.read_text(f"{folder}/c")) == []


def test_files_as_people_save_them(folder, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (1), (2)")
    files = {"in/a": "\ufeffa\r\nb", "in/b": "", "in/c.gz": gzip.compress(b"c\n"), "bad": b"ok\n\xff\n"}
    put_all(folder, {**files, "wide": "é\n".encode("utf-16"), "db": (tmp_path / "db").read_bytes()})
    assert list(mapfold.read_text(f"{folder}/in")) == ["a", "b", "c"]
    assert list(mapfold.read_text(f"{folder}/wide", encoding="utf-16")) == ["é"]
    assert list(mapfold.read_sqlite(f"{folder}/db")) == [{"x": 1}, {"x": 2}]
    with pytest.raises(BadInputError, match=f"{folder}/bad, line 2: invalid UTF-8"):
        list(mapfold.read_text(f"{folder}/bad"))


@pytest.mark.parametrize("change", ["replaced", "vanished"])
def test_an_input_that_changes_fails_the_job(folder, change):
    put(f"{folder}/in", "first\n" * 200_000)

    def meddle(line, done=[]):  # noqa: B006
        if not done:
            done.append(True)
            store, key = located(f"{folder}/in")
            if change == "replaced":
                put(f"{folder}/in", "other\n" * 200_000)
            else:
                store.delete([key]) if folder.startswith("s3") else store.remove(key)
        return line

    with pytest.raises(InputChangedError if change == "replaced" else MissingInputError, match=change):
        mapfold.read_text(f"{folder}/in").map(meddle).save(f"{folder}/out")
    assert everything_in(folder) == (["in"] if change == "replaced" else [])


def test_only_a_jobs_output_is_overwritten_and_only_if_asked(folder):
    out = f"{folder}/out"
    with override(workers=2, patience=0, native=False):
        mapfold.from_records(["a", "b", "c", "d"]).save(out)
    with pytest.raises(OutputExistsError, match="already exists"):
        word_count(["x"]).save(out)
    with pytest.raises(ZeroDivisionError):
        mapfold.read_text(out).map(lambda line: 1 / 0).save(out, overwrite=True)
    mapfold.read_text(out).map(str.upper).save(out, overwrite=True)
    assert (saved(out), everything_in(folder)) == ("A\nB\nC\nD\n", ["out/_SUCCESS", "out/part-00000"])
    put(f"{out}/notes.txt", "mine")
    for path, reason in (
        (out, "holds 'notes.txt'"),
        (folder, "holds 'out/'"),
        (f"{out}/notes.txt", "not a folder"),
    ):
        with pytest.raises(OutputExistsError, match=reason):
            word_count(["x"]).save(path, overwrite=True)


@pytest.mark.parametrize("overwrite", [False, True])
def test_the_first_to_finish_wins(folder, overwrite):
    out = f"{folder}/out"
    if overwrite:
        word_count(["old"]).save(out)
    with output_folder(out, overwrite) as slow:
        part = put(f"{slow.staging}/part", "slow\n")
        word_count(["quick"]).save(out, overwrite=overwrite)
        with pytest.raises(OutputExistsError, match="another job finished it"):
            slow.commit([part])
    assert (saved(out), everything_in(folder)) == ("quick\t1\n", ["out/_SUCCESS", "out/part-00000"])


@pytest.mark.parametrize("overwrite", [False, True])
def test_of_simultaneous_commits_one_wins_whole(folder, overwrite):
    from threading import Barrier

    from mapfold.storage.remote.threads import for_each

    out, together, winners = f"{folder}/out", Barrier(4, timeout=60), []
    if overwrite:
        word_count(["old"]).save(out)

    def write(number):
        with output_folder(out, overwrite) as output:
            parts = [put(f"{output.staging}/{part}", f"{number}\n") for part in range(number)]
            together.wait()
            try:
                output.commit(parts)
            except OutputExistsError:
                return
            winners.append(number)

    for_each(write, range(1, 5))
    [winner] = winners
    assert saved(out) == f"{winner}\n" * winner
    assert len(everything_in(folder)) == winner + 1


def test_output_is_out_of_sight_until_it_is_committed(folder):
    with output_folder(f"{folder}/out") as output:
        names = {put(f"{output.staging}/a", "kept\n"): "day=1/part-00000"}
        put(f"{output.staging}/b", "from a failed attempt\n")
        for pattern in ("out", "out/*", "out/**", "o*"):
            with pytest.raises(MissingInputError):
                list(mapfold.read_text(f"{folder}/{pattern}"))
        assert not exists(f"{folder}/out/_SUCCESS")
        output.publish(names)
    assert everything_in(folder) == ["out/_SUCCESS", "out/day=1/part-00000"]
