"""Jobs that are compared with real mrjob, and their inputs.

`python tests/mrjob_jobs/shapes.py PYTHON` records mrjob's answers anew, given a Python that has mrjob 0.7.
"""

import bz2
import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

JOBS = Path(__file__).resolve().parent / "jobs"
ANSWERS = JOBS.parent / "answers.json"

PROSE = (
    b'the cat and the hat\na a! a" a# a\\ a] a~ ~ ! " #\n\nthe caf\xc3\xa9 at \xf0\x9f\x98\x80 o\'clock\n'
    b"a b\na\tb\n a\nab ab! abc\none two three four five six seven eight nine ten and a bit\n"
)
ODD = b"\xef\xbb\xbfa mark\r\nlone\rreturn a\r\r\ncaf\xe9 and caf\xc3\xa9\n\x00 \x7f a\nlast"
SALES = (
    b"north,pear,9,x\nsouth,fig,10,x\nnorth,fig tree,100,x\nsouth,pear,2,x\nnorth,fig,10,x\nsouth,fig,9,x\n"
)
EVENTS = [
    {"user": "zoë", "tags": ["a", "b"], "score": 1.5},
    {"user": 7, "tags": ["a"], "score": 2},
    {"user": "zoë", "tags": ["a"], "score": 4},
    {"user": None, "score": 0},
]
INPUTS = {
    "prose.txt": PROSE,
    "odd.txt": ODD,
    "empty.txt": b"",
    "sales.csv": SALES,
    "events.jsonl": "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS).encode(),
    "pairs.tsv": b'"b"\t1\n10\t[1, 2]\n9\tnull\n"b"\t{"x": 2}\n[1]\t"\\u00e9"\n',
    "stops.txt": b"cat\n",
    "more.txt": b"hat\n",
    "packed/prose.gz": gzip.compress(PROSE, mtime=0),
    "packed/deeper/odd.bz2": bz2.compress(ODD),
    "packed/_notes": b"a hidden file\n",
}


class Shape(NamedTuple):
    """`compiles` has the tests compile the job too. `counts_tasks` says that the answer
    depends on how the input is divided.
    """

    job: str
    arguments: str
    compiles: bool = False
    runner: str = "inline"
    counts_tasks: bool = False

    @property
    def command(self):
        return [str(JOBS / f"{self.job}.py"), *self.arguments.split(), "-r", self.runner]


SHAPES = {
    "word_count": Shape("word_count", "prose.txt", True, "local"),
    "odd_bytes": Shape("word_count", "odd.txt prose.txt"),
    "compressed_folder": Shape("word_count", "packed"),
    "no_input": Shape("word_count", "empty.txt"),
    "combiner_and_counters": Shape("combiner_and_counters", "prose.txt", True),
    "odd_keys": Shape("odd_keys", "prose.txt", True),
    "several_steps": Shape("several_steps", "prose.txt"),
    "init_and_final": Shape("init_and_final", "prose.txt"),
    "final_without_input": Shape("init_and_final", "empty.txt"),
    "sorted_values": Shape("sorted_values", "sales.csv", True),
    "sorted_and_combined": Shape("sorted_and_combined", "sales.csv"),
    "arguments_and_files": Shape(
        "arguments_and_files",
        "--shortest 3 --top + --more-stops stops.txt --files more.txt#shipped -D my.mark=cli --cmdenv EXTRA=e"
        " prose.txt",
        True,
    ),
    "json_values": Shape("json_values", "events.jsonl", True),
    "map_only": Shape("map_only", "prose.txt odd.txt"),
    "identity_mapper": Shape("identity_mapper", "pairs.tsv"),
    "pickles": Shape("pickles", "sales.csv"),
    "own_protocol": Shape("own_protocol", "odd.txt prose.txt"),
    "whole_files": Shape("whole_files", "prose.txt packed/deeper/odd.bz2 empty.txt"),
    "file_names": Shape("file_names", "prose.txt stops.txt more.txt"),
    "commands": Shape("commands", "sales.csv --num-cores 1", runner="local", counts_tasks=True),
    "inherited": Shape("inherited", "prose.txt"),
}

_DRIVER = """
import importlib, json, os, sys
sys.path.insert(0, os.path.dirname(sys.argv[1]))
module = importlib.import_module(os.path.basename(sys.argv[1])[:-3])
job = getattr(module, sys.argv[2])(sys.argv[3:])
with job.make_runner() as runner:
    runner.run()
    folder = runner.get_output_dir()
    parts = [open(os.path.join(folder, name), "rb").read() for name in sorted(os.listdir(folder))]
lines = b"".join(parts).decode("latin-1").split("\\n")
print(json.dumps({"lines": lines, "counters": runner.counters()}))
"""


def class_name(shape):
    return re.search(r"(\w+)\.run\(\)", Path(shape.command[0]).read_text())[1]


def write_inputs(folder):
    for name, data in INPUTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def real_answer(python, shape, folder):
    script, *arguments = shape.command
    command = [python, "-B", "-c", _DRIVER, script, class_name(shape), *arguments, "--no-conf"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def record(python):
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        answers = {name: real_answer(python, shape, folder) for name, shape in SHAPES.items()}
    ANSWERS.write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
