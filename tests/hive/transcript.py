"""Scripts with real Hive's answers in them, as comments.

Blank lines separate statements. Under one, each `-->` line is a row, `--.` stands for no rows, and `--!` is
Hive's error. `python -m tests.hive.oracle.refresh` rewrites them.
"""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "transcripts"
DATA = Path(__file__).parent / "data"
SETUP = FOLDER / "setup.hql"
SUBJECTS = sorted(path for path in FOLDER.glob("*.hql") if path != SETUP)


class Step(NamedTuple):
    statement: str
    answer: list[str]

    @property
    def is_query(self):
        is_reading = re.match(r"(?i)\(|SELECT|WITH|FROM|SHOW|DESC|VALUES", self.statement)
        return bool(is_reading) and not re.search(r"\bINSERT\b", self.statement)

    @property
    def fails(self):
        return any(line.startswith("--!") for line in self.answer)

    @property
    def rows(self):
        return [line[4:] for line in self.answer if line.startswith("-->")]


def read(path):
    steps = []
    for block in path.read_text(encoding="utf-8").strip("\n").split("\n\n"):
        lines = block.split("\n")
        answer = [line for line in lines if line.startswith(("-->", "--!", "--."))]
        steps.append(Step("\n".join(lines[: len(lines) - len(answer)]).removesuffix(";"), answer))
    return steps


def write(path, steps):
    blocks = ("\n".join([f"{step.statement};", *step.answer]) for step in steps)
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
