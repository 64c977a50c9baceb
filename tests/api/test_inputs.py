import os
import re
from collections import Counter

import pytest
from plain import each_tier, echo, ran_on_its_tier, saved_text, shared_data, total, words

import mapfold
from mapfold.errors import UsageError

word_count = mapfold.map_reduce(words, total)
cat = mapfold.map_reduce(echo)


@each_tier
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"a\r\n\r\nb\r\n", ["a", "", "b"]),
        (b"a\rb\r", ["a", "b"]),
        (b"\xef\xbb\xbfa\n", ["a"]),
        (b"\xef\xbb\xbf", []),
        (b"a\nb", ["a", "b"]),
        (b"", []),
    ],
)
def test_line_endings(tmp_path, anywhere, native, content, lines):
    path = tmp_path / "a file [1].txt"
    path.write_bytes(content)
    with mapfold.settings(native=native):
        assert list(cat(path)) == [(str(path), line) for line in lines]
        assert ran_on_its_tier(cat(path).save(tmp_path / "out"), native)


@each_tier
def test_folders_and_globs_go_in_name_order(tmp_path, monkeypatch, native):
    monkeypatch.chdir(tmp_path)
    names = [os.path.join("in", *name.split("/")) for name in ("a.txt", "b/c.txt", "d.log")]
    for name in [*reversed(names), "in/_SUCCESS", "in/.hidden", "in/_logs/e.log"]:
        os.makedirs(os.path.dirname(name), exist_ok=True)
        (tmp_path / name).write_text("x")
    with mapfold.settings(native=native):
        assert [name for name, _ in cat("in")] == names
        assert [name for name, _ in cat("in/*.log", "in/**/*.txt")] == [names[2], *names[:2]]


@pytest.fixture(scope="module")
def tiny_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for index in range(20_000):
        (folder / str(index)).write_bytes(b"w%d" % (index % 2))
    return folder


@each_tier
@pytest.mark.thorough
def test_many_tiny_files(tiny_files, tmp_path, native):
    with mapfold.settings(native=native):
        assert ran_on_its_tier(word_count(tiny_files).save(tmp_path / "out"), native)
    assert saved_text(tmp_path / "out") == "w0\t10000\nw1\t10000\n"


@each_tier
def test_a_line_of_many_blocks(tmp_path, native):
    path = tmp_path / "long"
    path.write_bytes(b"a\n" + b"x" * 10_000_000 + b"\nbc\n")
    with mapfold.settings(workers=2, native=native):
        report = mapfold.map_reduce(lambda _, line: [(len(line), 1)], total)(path).save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "1\t1\n2\t1\n10000000\t1\n" and ran_on_its_tier(report, native)
    path.unlink()


@each_tier
def test_invalid_utf8(tmp_path, anywhere, native):
    (tmp_path / "bad").write_bytes(b"a\r\n" * 99 + b"b\xff\n")
    with mapfold.settings(native=native), pytest.raises(ValueError, match="bad, line 100: invalid UTF-8"):
        word_count(tmp_path / "bad").save(tmp_path / "out")
    assert os.listdir(tmp_path) == ["bad"]


def test_missing_inputs(tmp_path):
    with pytest.raises(FileNotFoundError, match="no such file or folder"):
        list(cat(tmp_path / "gone"))
    with pytest.raises(FileNotFoundError, match="no file matches"):
        list(cat(tmp_path / "*.txt"))


def test_refused_arguments():
    with pytest.raises(UsageError, match="ftp:// URLs are not supported"):
        cat("ftp://localhost/key")
    with pytest.raises(UsageError, match="ftp:// URLs are not supported"):
        cat([1]).save("ftp://localhost/key")
    with pytest.raises(UsageError, match=r"job\(\*paths\)"):
        cat([__file__])
    with pytest.raises(UsageError, match="iterable of records"):
        cat(5)
    assert list(cat(mapfold.from_records([__file__]))) == [(None, __file__)]


@each_tier
def test_inputs_of_every_kind_keep_their_order(tmp_path, anywhere, native):
    path = tmp_path / "file"
    path.write_text("b")
    result = cat(["a"], [path], iter("c"), cat({"d"}), range(1))
    with mapfold.settings(native=native):
        assert list(result) == [(None, "a"), (str(path), "b"), (None, "c"), (None, "d"), (None, 0)]


def test_a_spent_generator_raises():
    lines = (line for line in ["a"])
    result = word_count(lines)
    assert dict(result) == {"a": 1}
    for again in (result, word_count(lines)):
        with pytest.raises(UsageError, match="already spent"):
            list(again)


def test_a_generator_may_reuse_its_record(anywhere):
    def rows():
        row = {}
        for row["n"] in range(5000):
            yield row

    assert [row["n"] for _, row in cat(rows())] == list(range(5000))


def test_records_need_not_pickle(on_workers):
    records = iter(["a", re.match("b", "b"), "c"])
    assert list(mapfold.map_reduce(lambda _, record: [(record[0], 1)])(records)) == [
        ("a", 1),
        ("b", 1),
        ("c", 1),
    ]


def test_an_empty_result_is_still_an_output(tmp_path):
    assert word_count([]).save(tmp_path / "new" / "out").records == 0
    assert sorted(os.listdir(tmp_path / "new" / "out")) == ["_SUCCESS", "part-00000"]


def test_an_existing_output_is_left_alone(tmp_path):
    word_count(["a"]).save(tmp_path / "out")
    with pytest.raises(FileExistsError, match="already exists"):
        word_count(["b"]).save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "a\t1\n"
    assert os.listdir(tmp_path) == ["out"]


def test_the_books_in_cpython():
    def letters(path, line):
        for word in re.findall("[A-Za-z]+", line):
            yield word, 1

    with mapfold.settings(native=False):
        counts = Counter(dict(mapfold.map_reduce(letters, total)(shared_data("books"))))
    assert (counts.total(), len(counts), counts["the"]) == (623_948, 22_107, 29_748)
