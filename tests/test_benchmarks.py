import json
import re

import pytest

from benchmarks.compare import first_difference
from benchmarks.inputs import cached_input, format_size, parse_size
from benchmarks.peers import loop
from benchmarks.peers.common import Arguments, map_partition
from benchmarks.processes import RunFailed, program_command
from benchmarks.race import Result, check_answers
from benchmarks.suites import HEADLINE_JOBS, INPUT_KINDS, JOBS, all_suites, select, suite_from_file
from benchmarks.tables import race_report


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    pytest.importorskip("numpy")
    folder = tmp_path_factory.mktemp("inputs")
    return {kind: cached_input(folder, kind, 100_000) for kind in INPUT_KINDS}


@pytest.fixture(autouse=True)
def job_folder_on_path(monkeypatch):
    monkeypatch.syspath_prepend(JOBS)  # loading a job would otherwise leave it there


def output(folder, *parts):
    folder.mkdir()
    for number, text in enumerate(parts):
        (folder / f"part-{number:05}").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("kind", INPUT_KINDS)
def test_the_seed_decides_the_input(kind, inputs, tmp_path):
    from benchmarks.generators import write_input

    write_input(tmp_path / "same", kind, 100_000)
    write_input(tmp_path / "other", kind, 100_000, seed=1)
    content = inputs[kind].read_bytes()
    assert content == (tmp_path / "same").read_bytes() != (tmp_path / "other").read_bytes()
    assert 100_000 <= len(content) < 101_000 and content.endswith(b"\n")


def test_inputs_have_their_stated_shape(inputs):
    lines = {kind: path.read_text(encoding="utf-8").splitlines() for kind, path in inputs.items()}
    words = " ".join(lines["words"]).split()
    assert 0.005 < sum(not word.isascii() for word in words) / len(words) < 0.02
    assert "" in lines["text"]
    assert all(re.fullmatch(r"\d+,[\d-]{10},C\d{6},[^,]+,\d+,\d+\.\d\d", line) for line in lines["csv"])
    assert {type(json.loads(line)["price"]) for line in lines["jsonl"]} == {float, type(None)}


def test_the_loop_runs_every_job_of_ours(inputs, tmp_path):
    suites = select(all_suites(), ["headline", "styles", "uncompiled"])
    jobs = [job for suite in suites for job in suite.jobs]
    for job in jobs:
        loop.main(Arguments(str(job.file), job.name, str(inputs[job.kind]), str(tmp_path / job.name)))
    empty = {job.name for job in jobs if not (tmp_path / job.name / "part-00000").stat().st_size}
    assert len(jobs) == 20
    assert empty <= {"cooccurrence"}  # its pairs of rare words repeat only in a larger input


def test_a_contestant_runs_as_a_process_and_its_failure_is_reported(tmp_path):
    source = tmp_path / "in.txt"
    command = program_command("loop", HEADLINE_JOBS[0], source, tmp_path / "out")
    with pytest.raises(RunFailed, match="FileNotFoundError"):
        command.run()
    source.write_text("a b\na\n")
    command.run()
    assert (tmp_path / "out" / "part-00000").read_text() == "a\t2\nb\t1\n"


@pytest.mark.parametrize(("job", "expected"), [("int_sum", [5]), ("float_sum", [0.1, 0.2])])
def test_partitions_add_up_only_integers_early(job, expected):
    arguments = Arguments(str(JOBS / f"{job}.py"), job, "", "")
    assert map_partition(arguments, ["1,d,c,p,2,0.1", "2,d,c,p,3,0.2"]) == {"c": expected}


def test_order_parts_and_json_spelling_do_not_matter(tmp_path):
    expected = output(tmp_path / "expected", 'a\t1\nb\t["é", 2]\n')
    assert first_difference(expected, output(tmp_path / "actual", 'b\t["\\u00e9",2]\n', "a\t1\n")) is None


@pytest.mark.parametrize("tolerance", [0.0, 1e-9])
@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("a\t1\n", "a\t2\n"),
        ("a\t1\n", "b\t1\n"),
        ("a\t1\n", "a\t1.0\n"),
        ("a\t1\n", ""),
        ("a\t1\n", "a\t1\na\t1\n"),
        ("a\t10000000000000\n", "a\t10000000000001\n"),
        ("a\t0.3\n", "a\t0.31\n"),
        ("a\t[1, 2]\n", "a\t[2, 1]\n"),
    ],
)
def test_a_wrong_answer_is_caught(expected, actual, tolerance, tmp_path):
    assert first_difference(output(tmp_path / "a", expected), output(tmp_path / "b", actual), tolerance)


def test_only_sql_peers_may_reorder_a_float_sum(tmp_path):
    sums = {"loop": 0.1 + 0.2 + 0.3, "mapfold": 0.3 + 0.2 + 0.1, "duckdb": 0.3 + 0.2 + 0.1}
    result = Result("float_sum", seconds=dict.fromkeys(sums, 1.0))
    check_answers(result, {name: output(tmp_path / name, f"k\t{total}\n") for name, total in sums.items()})
    assert list(result.problems) == ["mapfold"]
    assert "| float_sum | **failed** | 1.00 s | - |" in race_report([result], ["duckdb"])


def test_ratios_are_against_the_faster_sql_peer_of_each_job():
    results = [
        Result("a", seconds={"mapfold": 1.0, "duckdb": 2.0, "polars": 4.0}),
        Result("b", seconds={"mapfold": 1.0, "duckdb": 18.0, "polars": 8.0}),
    ]
    assert "| 4.00x | 6.00x | 5.66x |" in race_report(results, ["duckdb", "polars"])


def test_suites_and_jobs_are_chosen_by_name(tmp_path):
    chosen = select(all_suites(), ["word_count", "styles/sessions"])
    assert [(s.name, [job.name for job in s.jobs]) for s in chosen] == [
        ("headline", ["word_count"]),
        ("styles", ["sessions"]),
    ]
    with pytest.raises(ValueError, match="no suite or job is called 'nope'"):
        select(all_suites(), ["nope"])
    assert "is absent" in suite_from_file("gone", tmp_path / "gone.py", 1, ()).skipped_because


def test_sizes():
    assert format_size(parse_size("0.4gb")) == "400MB"
    with pytest.raises(ValueError, match="not a size"):
        parse_size("big")
