import shutil
from pathlib import Path

import pytest

from mapfold.cli.pig import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a copy of `files/`."""
    shutil.copytree(Path(__file__).parent / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(folder, capfd):
    """Runs a script as the command does, and gives the lines that it prints."""

    def run(script, *flags):
        Path("script.pig").write_text(script, encoding="utf-8")
        assert main([*flags, "script.pig"]) == 0
        printed = capfd.readouterr()
        run.warnings = printed.err
        return printed.out.splitlines()

    return run
