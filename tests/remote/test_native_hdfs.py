import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.thorough


def test_all_that_holds_for_every_store_holds_for_hdfs(hdfs_roots):
    pytest.importorskip("hdfs_native")
    tests = Path(__file__).with_name("test_every_store.py")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--all", "-q", "-x", "-p", "no:cacheprovider", tests],
        env={
            **os.environ,
            "MAPFOLD_TEST_HDFS": hdfs_roots[0],
            "MAPFOLD_TEST_CACHE": os.environ["MAPFOLD_CACHE"],
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
