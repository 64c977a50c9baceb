"""Finding Java and Hadoop's jars, opening a job's jar, and building the classes that join them to mapfold."""

import glob
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import NamedTuple

from mapfold.errors import MissingInputError, UsageError
from mapfold.languages.programs.building import Tool, build
from mapfold.languages.programs.sources import shims

QUIET_JVM = ("-XX:+UseSerialGC", "-XX:-UsePerfData")
# The optimising compiler only costs time in a JVM that does little.
QUICK_START = "-XX:TieredStopAtLevel=1"

_PROVIDERS = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"
_HADOOP_JAR = re.compile(r"hadoop-(client-api|mapreduce-client-core)\b.*\.jar")
_HOME_FOLDERS = ("common", "common/lib", "hdfs", "hdfs/lib", "mapreduce", "yarn", "yarn/lib")


class JobJar(NamedTuple):
    """`class_path` has the jar, and what it holds in `classes/` and `lib/`."""

    class_path: list[str]
    main_class: str | None

    @staticmethod
    def opened(path: str, scratch: str) -> "JobJar":
        if not os.path.isfile(path):
            raise MissingInputError(f"no such jar: {path!r}")
        folder = os.path.join(scratch, "unpacked")
        try:
            with zipfile.ZipFile(path) as jar:
                names = jar.namelist()
                manifest = jar.read(name) if (name := "META-INF/MANIFEST.MF") in names else b""
                jar.extractall(folder, [name for name in names if name.startswith(("classes/", "lib/"))])
        except zipfile.BadZipFile:
            raise UsageError(f"{path} is not a jar: compile the job, and pack it with `jar cf`") from None
        main = re.search(
            r"(?im)^Main-Class: *(\S+)", re.sub(r"\r?\n ", "", manifest.decode(errors="replace"))
        )
        inner = _expanded([os.path.join(folder, "classes"), os.path.join(folder, "lib", "*")])
        return JobJar([os.path.abspath(path), *inner], main[1] if main else None)


def jdk_tool(name: str) -> str:
    """That of JAVA_HOME, as for Hadoop, or else the one on the PATH."""
    at_home = os.path.join(os.environ.get("JAVA_HOME") or os.devnull, "bin", name)
    chosen = at_home if os.path.exists(at_home) else name
    return Tool(chosen, "install a JDK, such as default-jdk").path("mapfold jar")


def hadoop_class_path() -> list[str]:
    entries = _expanded(os.environ.get("HADOOP_CLASSPATH", "").split(os.pathsep))
    if not _has_hadoop(entries) and (home := os.environ.get("HADOOP_HOME")):
        settings = os.environ.get("HADOOP_CONF_DIR") or os.path.join(home, "etc", "hadoop")
        folders = (os.path.join(home, "share", "hadoop", name, "*") for name in _HOME_FOLDERS)
        entries = _expanded([settings, *folders]) + entries
    if not _has_hadoop(entries) and (command := shutil.which("hadoop")):
        listed = subprocess.run([command, "classpath"], stdin=subprocess.DEVNULL, capture_output=True).stdout
        entries = _expanded(os.fsdecode(listed).strip().split(os.pathsep))
    if not _has_hadoop(entries):
        raise UsageError(
            "mapfold jar needs Hadoop's jars: set HADOOP_HOME, or fetch hadoop-client-api and "
            "hadoop-client-runtime from Maven Central and set HADOOP_CLASSPATH (see docs/hadoop.md)"
        )
    return entries


def _expanded(entries: list[str]) -> list[str]:
    """The entries that exist, as absolute paths. As for Java, `*` stands for a folder's jars."""
    paths = (
        sorted(glob.glob(glob.escape(entry[:-1]) + "*.jar")) if entry.endswith("*") else [entry]
        for entry in entries
    )
    return [os.path.abspath(path) for each in paths for path in each if os.path.exists(path)]


def _has_hadoop(entries: list[str]) -> bool:
    return any(_HADOOP_JAR.fullmatch(os.path.basename(entry)) for entry in entries)


def built_shims(hadoop: list[str]) -> str:
    names = sorted(path.name for path in (Path(__file__).parent / "shims").glob("*.java"))
    files = {**shims(__file__, *names), _PROVIDERS: b"mapfold.Submitter\n"}
    jars = [entry for entry in hadoop if os.path.isfile(entry)]
    options = (f"-J{QUICK_START}", "-nowarn", "-proc:none", "-cp", os.pathsep.join(jars), "-d", ".")
    return str(
        build("mapfold's Hadoop adapter", files, [(jdk_tool("javac"), *options, *names)], depends_on=jars)
    )
