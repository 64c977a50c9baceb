import io
import shutil
from contextlib import closing

import pytest

from mapfold.languages.hive.namespace import Namespace
from mapfold.languages.hive.session import Session
from mapfold.languages.scripts import Source
from tests.hive import transcript


@pytest.fixture
def hive(tmp_path, monkeypatch, scratch):
    """A function from a script to the lines that it prints. It works on a copy of the data."""
    monkeypatch.chdir(tmp_path)
    output = io.BytesIO()
    with closing(Namespace("warehouse")) as namespace:
        session = Session(namespace, output.write)

        def run(script):
            output.seek(0)
            output.truncate()
            session.run(Source(script))
            return output.getvalue().decode().split("\n")[:-1]

        run(f"SET hivevar:data={shutil.copytree(transcript.DATA, tmp_path / 'data')}")
        run(f"SET hivevar:tmp={tmp_path}; SET hive.local.time.zone=UTC")
        yield run


@pytest.fixture
def company(hive):
    """As `hive`, with the transcripts' tables."""
    hive(transcript.SETUP.read_text())
    return hive
