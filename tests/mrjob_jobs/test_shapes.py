"""Unedited jobs give real mrjob's lines, in its order, and its counters."""

import importlib
import json
import os
import sys

import pytest
from mrjob_jobs.shapes import ANSWERS, JOBS, SHAPES, class_name, real_answer, write_inputs
from plain import ROOT, python

from mapfold.api.configuration import override

RECORDED = json.loads(ANSWERS.read_text())
STAND_IN = ROOT / "src" / "mapfold" / "languages" / "mrjob" / "stand_in"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("inputs"))
    return folder


@pytest.fixture
def run(inputs, scratch, monkeypatch):
    monkeypatch.chdir(inputs)
    monkeypatch.syspath_prepend(STAND_IN)
    monkeypatch.syspath_prepend(JOBS)

    def run(name):
        shape = SHAPES[name]
        job = getattr(importlib.import_module(shape.job), class_name(shape))(shape.command[1:])
        before = dict(os.environ), os.getcwd()
        with job.make_runner() as runner:
            runner.run()
            lines = b"".join(runner.cat_output()).decode("latin-1").split("\n")
        assert {"lines": lines, "counters": runner.counters()} == RECORDED[name]
        assert (dict(os.environ), os.getcwd()) == before
        return runner.report

    yield run
    for name in ["mrjob", *(shape.job for shape in SHAPES.values())]:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", SHAPES)
def test_in_the_calling_process(run, name):
    with override(patience=60):
        run(name)


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if not shape.counts_tasks])
@pytest.mark.thorough
def test_on_workers(run, name):
    with override(workers=2, patience=0, native=False):
        run(name)


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if shape.compiles])
@pytest.mark.thorough
def test_compiled(run, name):
    with override(workers=2, native=True):
        report = run(name)
    assert report.native_records == report.records > 0


def test_only_lines_that_are_not_utf8_leave_native_code(run):
    with override(workers=2, native=True):
        report = run("odd_bytes")
    assert report.native_records == report.records - 1


@pytest.mark.thorough
def test_spawned_workers_find_the_stand_in(run):
    with override(workers=2, may_fork=False, native=True):
        report = run("inherited")
    assert report.native_records == report.records


@pytest.mark.parametrize("name", ["arguments_and_files", "inherited", "map_only"])
def test_from_the_command_line(inputs, name):
    done = python("-m", "mapfold", "run", *SHAPES[name].command, "-q", cwd=inputs)
    assert (done.stdout.decode("latin-1").split("\n"), done.stderr) == (RECORDED[name]["lines"], b"")


@pytest.mark.oracle
@pytest.mark.parametrize("name", SHAPES)
def test_the_recorded_answers_are_real_mrjobs(inputs, name):
    if not (real := os.environ.get("MRJOB_PYTHON")):
        pytest.skip("MRJOB_PYTHON does not name a Python that has mrjob")
    assert real_answer(real, SHAPES[name], inputs) == RECORDED[name]
