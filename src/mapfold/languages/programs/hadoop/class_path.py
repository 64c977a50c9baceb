"""Finding Hadoop's jars, wherever this machine has them. Nothing is fetched."""

import glob
import os
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from mapfold.errors import UsageError

_FETCH = "mvn dependency:get -Dartifact=org.apache.hadoop:hadoop-client-runtime:3.4.2"
_HOME_FOLDERS = ("common", "common/lib", "hdfs", "hdfs/lib", "mapreduce", "yarn", "yarn/lib")
# The client jars come as a pair. The others are those of an installation.
_WHOLE_SETS = (("hadoop-client-api", "hadoop-client-runtime"), ("hadoop-mapreduce-client-core",))
_OF_PYSPARK = ("hadoop-client-", "slf4j-api-", "jcl-over-slf4j-", "commons-logging-", "snappy-java-")
_JOB_CLASS = "org/apache/hadoop/mapreduce/Job.class"


def hadoop_class_path(own: Sequence[str] = ()) -> list[str]:
    """The first Hadoop found, and then HADOOP_CLASSPATH. `own` is a job's class path, which may hold one."""
    added = _variable("HADOOP_CLASSPATH")
    if _has_hadoop(added):
        return added
    for found in _candidates():
        if _has_hadoop(found):
            return found + added
    if _has_hadoop(own) or any(map(_bundles_hadoop, own)):
        return [*own, *added]
    raise UsageError(
        f"mapfold jar needs Hadoop's jars: fetch them from Maven Central with `{_FETCH}`, "
        "or set HADOOP_HOME or HADOOP_CLASSPATH"
    )


def expanded(entries: Iterable[str]) -> list[str]:
    """The entries that exist, as absolute paths. As for Java, `*` stands for a folder's jars."""
    paths = (
        sorted(glob.glob(glob.escape(entry[:-1]) + "*.jar")) if entry.endswith("*") else [entry]
        for entry in entries
    )
    return [os.path.abspath(path) for each in paths for path in each if os.path.exists(path)]


def _variable(name: str) -> list[str]:
    return expanded(os.environ.get(name, "").split(os.pathsep))


def _candidates() -> Iterator[list[str]]:
    if home := os.environ.get("HADOOP_HOME"):
        settings = os.environ.get("HADOOP_CONF_DIR") or os.path.join(home, "etc", "hadoop")
        yield expanded(
            [settings, *(os.path.join(home, "share", "hadoop", name, "*") for name in _HOME_FOLDERS)]
        )
    if command := shutil.which("hadoop"):
        listed = subprocess.run([command, "classpath"], stdin=subprocess.DEVNULL, capture_output=True).stdout
        yield expanded(os.fsdecode(listed).strip().split(os.pathsep))
    yield _variable("CLASSPATH")
    yield from _of_maven(Path(os.path.expanduser("~"), ".m2", "repository"))
    if (pyspark := find_spec("pyspark")) and pyspark.origin:
        jars = expanded([os.path.join(os.path.dirname(pyspark.origin), "jars", "*")])
        yield [jar for jar in jars if os.path.basename(jar).startswith(_OF_PYSPARK)]


def _of_maven(repository: Path) -> Iterator[list[str]]:
    """Each version of the client jars, newest first, with the libraries that its description lists."""
    from xml.etree import ElementTree

    descriptions = repository.glob("org/apache/hadoop/hadoop-client-runtime/*/*.pom")
    for pom in sorted(descriptions, key=lambda path: [-int(n) for n in re.findall(r"\d+", path.parent.name)]):
        try:
            needed = ElementTree.parse(pom).findall("{*}dependencies/{*}dependency")
        except ElementTree.ParseError:  # as a broken download leaves it
            continue
        jars = [pom.with_suffix(".jar")]
        for each in needed:
            group, name, version = (
                each.findtext(f"{{*}}{tag}", "") for tag in ("groupId", "artifactId", "version")
            )
            jars.append(repository.joinpath(*group.split("."), name, version, f"{name}-{version}.jar"))
        yield expanded(map(str, jars))


def _has_hadoop(entries: Sequence[str]) -> bool:
    names = [os.path.basename(entry) for entry in entries if entry.endswith(".jar")]
    return any(all(any(name.startswith(part) for name in names) for part in parts) for parts in _WHOLE_SETS)


def _bundles_hadoop(entry: str) -> bool:
    return zipfile.is_zipfile(entry) and zipfile.Path(entry, _JOB_CLASS).exists()
