import os
import shutil

import pytest

from benchmarks.serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    data = tmp_path_factory.mktemp("web") / "data"
    environment = os.environ | {"MAPFOLD_TOKEN": "a-token-chosen-by-the-owner"}
    with serving(data, "--upload-limit", "1MB", "--output-limit", "5MB", environment=environment) as server:
        yield server
    # Nothing that the tests did may have made it complain, or log a token.
    assert len(data.with_suffix(".log").read_text().splitlines()) == 1


@pytest.fixture
def me(server):
    return server.owner


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")


@pytest.fixture(scope="session")
def classroom(tmp_path_factory, bubblewrap):
    data = tmp_path_factory.mktemp("classroom") / "data"
    home = tmp_path_factory.mktemp("home")
    (home / "diary.txt").write_text("hush")
    environment = os.environ | {"SERVERS_SECRET": "hush", "HOME": str(home)}
    with serving(data, "--classroom", environment=environment) as server:
        server.home = home
        server.ada, server.bob = server.invite("Ada", "Bob")
        yield server
