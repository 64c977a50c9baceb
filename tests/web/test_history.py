import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mapfold.errors import BadInputError, UsageError
from mapfold.web import history, results
from mapfold.web.history import History


def version_1(folder):
    """As the first release wrote it. This must open in every later version, so never change the files."""
    (folder / "results").mkdir()
    (folder / "results" / "00000000000000a1").write_bytes(b"be\t2\n")
    (folder / "results" / "00000000000000a1.index").write_bytes(bytes(8))
    (folder / "results" / "00000000000000a2").write_bytes(b"half a res")
    with closing(sqlite3.connect(folder / "history.db")) as database:
        database.executescript(Path(__file__).with_name("history_1.sql").read_text())


def test_a_history_of_version_1_opens_and_what_was_cut_off_is_marked(tmp_path):
    version_1(tmp_path)
    with closing(History(tmp_path)) as opened:
        cut_off, done = map(opened.whole, opened.jobs(2))
        assert (cut_off.state, done.state) == ("interrupted", "succeeded")
        assert (done.form.input.text, done.outcome.top) == ("be be", [("be", 2)])
        assert done.outcome.stages[0].tier == "CPython"
        assert results.page(opened.results_folder / done.id, done.rows, 0, 9).rows[0].text == "be\t2"
        assert not (opened.results_folder / cut_off.id).exists()
        assert [(each.name, each.jobs) for each in opened.students()] == [("Ada", 2)]
        assert [(each.name, each.is_mine) for each in opened.datasets(2)] == [("books.txt", False)]


def test_a_lost_database_takes_no_dataset_or_result_with_it(tmp_path):
    version_1(tmp_path)
    (tmp_path / "history.db").unlink()
    (datasets := tmp_path / "datasets").mkdir()
    for name in ("00000000000000d1", "00000000000000d2.part"):
        (datasets / name).write_text("to be")
    History(tmp_path).close()
    assert [path.name for path in datasets.iterdir()] == ["00000000000000d1"]
    assert (tmp_path / "results" / "00000000000000a1").read_text() == "be\t2\n"


def test_a_later_step_brings_it_up_to_date(tmp_path, monkeypatch):
    version_1(tmp_path)
    monkeypatch.setattr(history, "STEPS", (*history.STEPS, ("UPDATE users SET name = upper(name)",)))
    with closing(History(tmp_path)) as opened:
        assert opened.students()[0].name == "ADA"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (f"PRAGMA application_id = {history.APPLICATION_ID}; PRAGMA user_version = 99", "format version 99"),
        ("CREATE TABLE jobs (x)", "not the history"),
        (None, "not a database"),
    ],
)
def test_a_later_version_or_another_file_is_refused_and_left_alone(tmp_path, script, message):
    path = tmp_path / "history.db"
    if script:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
    else:
        path.write_text("some notes" * 100)
    before = path.read_bytes()
    with pytest.raises(BadInputError, match=message):
        History(tmp_path)
    assert path.read_bytes() == before


def test_two_servers_cannot_share_a_folder(tmp_path):
    with closing(History(tmp_path)), pytest.raises(UsageError, match="another server"):
        History(tmp_path)
