import os
import stat

import pytest
from plain import echo, saved_text

import mapfold
from mapfold.errors import OutputExistsError
from mapfold.storage import local_output
from mapfold.storage.commit import output_folder
from mapfold.storage.scratch import scratch_folder


def save(records, folder, **how):
    return mapfold.from_records(records).save(folder, **how)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_job_replaces_the_folder_that_it_reads(tmp_path, anywhere, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(local_output, "_exchange", lambda *_: False)
    out = tmp_path / "out"
    with mapfold.settings(native=False):
        save(["a", "b"], out, overwrite=True, compression="gzip")
        out.chmod(0o700)
        mapfold.read_text(out).map(str.upper).save(out, overwrite=True)
    assert saved_text(out) == "A\nB\n" and os.listdir(tmp_path) == ["out"]
    assert stat.S_IMODE(out.stat().st_mode) == 0o700


def test_a_failure_keeps_the_old_output(tmp_path):
    save(["old"], tmp_path / "out")
    with pytest.raises(ValueError, match="invalid literal"):
        mapfold.from_records(["1", "x"]).map(int).save(tmp_path / "out", overwrite=True)
    assert saved_text(tmp_path / "out") == "old\n" and os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize(
    "names",
    [["notes.txt"], ["part-00000"], ["_SUCCESS", "part-00000", "notes.txt"], ["_SUCCESS", "part-1/a"]],
)
def test_other_folders_are_never_replaced(tmp_path, names):
    for name in names:
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_text("mine")
    for target in (tmp_path / "out", tmp_path / "out" / names[-1]):
        with pytest.raises(OutputExistsError, match="not a job's output"):
            save([1], target, overwrite=True)
    assert all((tmp_path / "out" / name).read_text() == "mine" for name in names)


def test_a_file_that_arrives_during_the_job_is_kept(tmp_path):
    save(["old"], tmp_path / "out")
    job = mapfold.from_records([1]).map(lambda _: (tmp_path / "out" / "notes").write_text("mine"))
    with pytest.raises(OutputExistsError, match="it holds 'notes'"):
        job.save(tmp_path / "out", overwrite=True)
    assert saved_text(tmp_path / "out") == "old\n"


def test_an_empty_folder_through_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    for text in "ab":
        save([text], tmp_path / "link", overwrite=True)
    assert (tmp_path / "link").is_symlink() and saved_text(tmp_path / "real") == "b\n"


@pytest.mark.parametrize(("existed", "overwrite"), [(False, False), (False, True), (True, True)])
def test_the_loser_of_a_race_gets_an_error(tmp_path, existed, overwrite):
    out = tmp_path / "out"
    if existed:
        save(["old"], out)

    def overtaken():
        save(["winner"], out, overwrite=overwrite)
        yield "loser"

    with pytest.raises(OutputExistsError, match="another job"):
        mapfold.map_reduce(echo)(overtaken()).save(out, overwrite=overwrite)
    assert saved_text(out) == "winner\n" and os.listdir(tmp_path) == ["out"]


def test_only_abandoned_scratch_folders_are_swept(tmp_path):
    with scratch_folder(str(tmp_path)) as live:
        assert stat.S_IMODE(os.stat(live).st_mode) == 0o700
        os.makedirs(f"{live[:-16]}{'0' * 16}/nested")
        (tmp_path / "mapfold-notes").mkdir()
        (tmp_path / "mapfold-notes" / "mine").touch()
        os.symlink(tmp_path / "mapfold-notes", link := f"{live[:-16]}{'1' * 16}")
        with scratch_folder(str(tmp_path)):
            pass
        assert set(map(str, tmp_path.iterdir())) == {live, link, str(tmp_path / "mapfold-notes")}
    assert (tmp_path / "mapfold-notes" / "mine").exists()


def test_output_that_appears_after_the_old_was_judged_is_kept(tmp_path):
    folder = tmp_path / "out"

    def judge():
        mapfold.from_records(["theirs"]).save(folder)
        return True

    with pytest.raises(FileExistsError, match="another job"), output_folder(str(folder), judge) as output:
        output.commit([])
    assert (folder / "part-00000").read_text() == "theirs\n"
