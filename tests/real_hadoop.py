"""Real Hadoop in local mode, for tests to compare with. `.ci/toolchains/hadoop.sh` fetches it."""

import os
import subprocess
from pathlib import Path

import pytest

CLASS_PATH = os.environ.get("HADOOP_CLASSPATH", "")
JAVA = Path(__file__).parent / "hadoop" / "java"

needs_hadoop = pytest.mark.skipif(not CLASS_PATH, reason="HADOOP_CLASSPATH names no Hadoop jars")


def run_on_hadoop(commands, folder, *class_path):
    """Each command is a class and its arguments."""
    site = folder / "site"
    site.mkdir()
    properties = {
        "mapreduce.client.progressmonitor.pollinterval": 10,
        "mapreduce.client.completion.pollinterval": 10,
        "mapreduce.task.io.sort.mb": 2,
        "mapreduce.jobtracker.staging.root.dir": site / "staging",
        "fs.file.impl.disable.cache": "true",  # or every job would have the first one's block size
        "hadoop.tmp.dir": site / "tmp",
    }
    entries = (
        f"<property><name>{name}</name><value>{value}</value></property>"
        for name, value in properties.items()
    )
    (site / "mapred-site.xml").write_text(f"<configuration>{''.join(entries)}</configuration>")
    path = os.pathsep.join(map(str, [site, *class_path, CLASS_PATH]))
    done = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path, JAVA / "RealRuns.java"],
        input="".join("\0".join(map(str, command)) + "\n" for command in commands),
        cwd=folder,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def files_of(folder):
    """The bytes of each file but Hadoop's checksums."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".crc")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}
