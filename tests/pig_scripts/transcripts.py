"""Scripts, and what Apache Pig answers to them. To ask Pig again (needs Java and Maven):

    python tests/pig_scripts/transcripts.py          # new and changed scripts
    python tests/pig_scripts/transcripts.py --all

A file in `cases/` holds many scripts, each under a line `-- case: NAME`, and they run in a copy of `files/`.
An answer is what a script prints, then the lines of the parts that it stores under `out/`. Pig promises no
order of rows, bags or maps, so none is compared unless the heading ends in `ordered`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ANSWERS = HERE / "answers.json"
JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    "-Dpig.jobcontrol.sleep=10",
    "-Dmapreduce.task.io.sort.mb=2",
    "-Dpython.cachedir.skip=true",
]


class Case(NamedTuple):
    name: str
    script: str
    is_ordered: bool

    @property
    def checksum(self):
        return f"{zlib.crc32(self.script.encode()):08x}"


def cases():
    found = []
    for path in sorted((HERE / "cases").glob("*.pig")):
        _, *pieces = re.split(r"(?m)^-- case: (\w+)( ordered)?\n", path.read_text(encoding="utf-8"))
        for name, ordered, script in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            found.append(Case(f"{path.stem}.{name}", script.strip() + "\n", bool(ordered)))
    return found


def recorded():
    return json.loads(ANSWERS.read_text(encoding="utf-8")) if ANSWERS.exists() else {}


def stored_lines(folder):
    parts = sorted(Path(folder).rglob("part-*"))
    return [
        f"{part.parent.relative_to(folder)}: {line}"
        for part in parts
        for line in part.read_text(encoding="utf-8").splitlines()
    ]


def in_any_order(lines):
    """The lines sorted, with the items of their bags and maps sorted too."""
    return sorted(_sorted_inside(iter(line), "") for line in lines)


def _sorted_inside(characters, closing):
    items = [""]
    for character in characters:
        if character == closing:
            break
        if character == ",":
            items.append("")
        elif end := {"(": ")", "{": "}", "[": "]"}.get(character):
            items[-1] += character + _sorted_inside(characters, end) + end
        else:
            items[-1] += character
    return ",".join(sorted(items) if closing in ("}", "]") else items)


def fetch_jars(folder):
    pom = HERE / "oracle" / "pom.xml"
    subprocess.run(
        ["mvn", "-q", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={folder}"], check=True
    )


def ask_pig(wanted):
    with tempfile.TemporaryDirectory() as temporary:
        work, jars = Path(temporary, "work"), os.environ.get("PIG_JARS") or f"{temporary}/jars"
        if not os.path.isdir(jars):
            fetch_jars(jars)
        shutil.copytree(HERE / "files", work)
        for case in wanted:
            (work / case.name).write_text(case.script, encoding="utf-8")
        command = ["java", *JAVA_OPTIONS, "-cp", f"{jars}/*", HERE / "oracle" / "Batch.java"]
        with open(work / "log", "wb") as log:
            subprocess.run([*command, *(case.name for case in wanted)], cwd=work, stderr=log, check=True)
        return {case.name: _answer(case, work) for case in wanted}


def _answer(case, work):
    error = work / f"{case.name}.error"
    if error.exists():
        return {"script": case.checksum, "error": error.read_text().strip().replace(str(work), ".")[:300]}
    printed = (work / f"{case.name}.printed").read_text(encoding="utf-8").splitlines()
    return {"script": case.checksum, "lines": printed + stored_lines(work / f"{case.name}.out")}


if __name__ == "__main__":
    known = {} if "--all" in sys.argv else recorded()
    known |= ask_pig([case for case in cases() if known.get(case.name, {}).get("script") != case.checksum])
    answers = {case.name: known[case.name] for case in cases()}
    ANSWERS.write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
