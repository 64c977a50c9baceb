import os
from itertools import count

import pytest
from remote import stores

from mapfold.api.configuration import override

# hdfs-native's threads never end, which would stop every later test from forking its workers. So hdfs:// is
# tested in another pytest, which `test_native_hdfs.py` starts with this variable naming the server.
NATIVE_HDFS = os.environ.get("MAPFOLD_TEST_HDFS")

_numbers = count()


def _fresh(root):
    return f"{root}/test-{os.getpid()}-{next(_numbers)}"


@pytest.fixture(scope="package")
def s3_port(tmp_path_factory):
    pytest.importorskip("s3fs")
    with stores.seaweedfs(tmp_path_factory.mktemp("s3")) as port:
        yield port


@pytest.fixture(scope="package")
def hdfs_roots(tmp_path_factory):
    with stores.minicluster(tmp_path_factory.mktemp("hdfs")) as roots:
        yield roots


@pytest.fixture(autouse=True)
def small_jobs_stay_here():
    """However slow the store is, which would otherwise decide how many parts a job writes."""
    with override(patience=60):
        yield


@pytest.fixture
def reach_s3_at(monkeypatch):
    def point(port):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in stores.s3_environment(port).items():
            monkeypatch.setenv(name, value)

    return point


@pytest.fixture
def s3(s3_port, reach_s3_at):
    """The URL of a folder that nothing has used."""
    reach_s3_at(s3_port)
    return _fresh(f"s3://{stores.BUCKET}")


@pytest.fixture
def webhdfs(hdfs_roots):
    return _fresh(hdfs_roots[1])


@pytest.fixture(params=["hdfs"] if NATIVE_HDFS else ["s3", "webhdfs"])
def folder(request, scratch):
    """As `s3`, in each store."""
    return _fresh(NATIVE_HDFS) if NATIVE_HDFS else request.getfixturevalue(request.param)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("mapfold.storage.remote.store.PAUSES", (0.01,) * 4)
    monkeypatch.setattr("mapfold.storage.remote.claims.LEASE", 0.5)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
