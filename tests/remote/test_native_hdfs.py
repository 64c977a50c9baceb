import os
import subprocess
import sys
from pathlib import Path

import pytest
from plain import python
from remote.stores import put, saved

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


def test_hadoops_configuration_names_the_name_node(hdfs_roots, webhdfs, tmp_path):
    pytest.importorskip("hdfs_native")
    settings = {
        "fs.defaultFS": "hdfs://Books",
        "dfs.ha.namenodes.Books": "first",
        "dfs.namenode.rpc-address.Books.first": hdfs_roots[0].removeprefix("hdfs://"),
    }
    properties = (
        f"<property><name>{name}</name><value>{value}</value></property>" for name, value in settings.items()
    )
    (tmp_path / "core-site.xml").write_text(f"<configuration>{''.join(properties)}</configuration>")
    put(f"{webhdfs}/in", "a\n")
    path = webhdfs.removeprefix(hdfs_roots[1])
    script = f"import mapfold; mapfold.read_text('hdfs://Books{path}/in').save('hdfs://{path}/out')"
    done = python("-c", script, HADOOP_CONF_DIR=str(tmp_path))
    assert (done.stderr, saved(f"{webhdfs}/out")) == (b"", "a\n")
