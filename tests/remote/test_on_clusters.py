import os
import pickle
import subprocess
import sys
from importlib.util import find_spec

import pytest
from plain import ROOT
from remote.stores import everything_in, put, saved

pytestmark = pytest.mark.thorough


@pytest.mark.parametrize(("engine", "library"), [("dask", "distributed"), ("spark", "pyspark")])
def test_workers_read_and_write_each_store(engine, library, s3, webhdfs, hdfs_roots, tmp_path):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    views = {s3: s3, webhdfs: webhdfs, f"{webhdfs}-native".replace(*hdfs_roots[::-1]): f"{webhdfs}-native"}
    for view in views.values():
        put(f"{view}/in/book", "a b\nb c\n" * 1000)
    done = subprocess.run(
        [
            sys.executable,
            ROOT / "tests/cluster/driving.py",
            engine,
            "loopback",
            tmp_path,
            "remote.cluster_jobs",
        ],
        env={**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests'}", "ROOTS": " ".join(views)},
        capture_output=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    answers = pickle.loads((tmp_path / "answers").read_bytes())
    for root, view in views.items():
        assert answers[root] == (2000, 2000)
        assert saved(f"{view}/out") == "a\t1000\nb\t2000\nc\t1000\n"
        assert "_SUCCESS" in everything_in(f"{view}/out")
    assert answers["parquet"] == ["a b", "b c"] * 1000
