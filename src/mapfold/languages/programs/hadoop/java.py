"""Finding Java, opening a job's jar, and building the classes that join it to mapfold."""

import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from mapfold.errors import MissingInputError, UsageError
from mapfold.languages.programs.building import Tool, build
from mapfold.languages.programs.hadoop.class_path import expanded
from mapfold.languages.programs.hadoop.class_path import hadoop_class_path as hadoop_class_path
from mapfold.languages.programs.sources import shims

QUIET_JVM = ("-XX:+UseSerialGC", "-XX:-UsePerfData")
# The optimising compiler only costs time in a JVM that does little.
QUICK_START = "-XX:TieredStopAtLevel=1"

_PROVIDERS = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"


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
        inner = expanded([os.path.join(folder, "classes"), os.path.join(folder, "lib", "*")])
        return JobJar([os.path.abspath(path), *inner], main[1] if main else None)


def jdk_tool(name: str) -> str:
    """That of JAVA_HOME, as for Hadoop, or else the one on the PATH."""
    at_home = os.path.join(os.environ.get("JAVA_HOME") or os.devnull, "bin", name)
    chosen = at_home if os.path.exists(at_home) else name
    return Tool(chosen, "install a JDK, such as default-jdk").path("mapfold jar")


def built_shims(hadoop: list[str]) -> str:
    names = sorted(path.name for path in (Path(__file__).parent / "shims").glob("*.java"))
    files = {**shims(__file__, *names), _PROVIDERS: b"mapfold.Submitter\n"}
    jars = [entry for entry in hadoop if os.path.isfile(entry)]
    options = (f"-J{QUICK_START}", "-nowarn", "-proc:none", "-cp", os.pathsep.join(jars), "-d", ".")
    return str(
        build("mapfold's Hadoop adapter", files, [(jdk_tool("javac"), *options, *names)], depends_on=jars)
    )
