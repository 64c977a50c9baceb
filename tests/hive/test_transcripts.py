"""Every statement gives what Apache Hive 4.0.1 gave."""

import re

import pytest

import mapfold
from mapfold.api.configuration import override
from tests.hive import transcript

each_subject = pytest.mark.parametrize("path", transcript.SUBJECTS, ids=lambda path: path.stem)


def is_ordered(statement):
    while (outer := re.sub(r"\([^()]*\)", "", statement)) != statement:
        statement = outer
    return bool(re.search(r"(?i)ORDER BY|^SHOW|^DESC", statement))


def check(hive, step):
    if step.fails:
        with pytest.raises(mapfold.MapfoldError):
            hive(step.statement)
        return
    assert step.answer or not step.is_query, f"no answer is recorded for {step.statement}"
    arranged = list if is_ordered(step.statement) else sorted
    assert arranged(hive(step.statement)) == arranged(step.rows), step.statement


@each_subject
def test_answers_are_hives(company, path):
    with override(patience=60):
        for step in transcript.read(path):
            check(company, step)


@pytest.mark.thorough
@each_subject
def test_answers_are_the_same_when_compiled(company, path):
    """Compiling takes a while, so only some of the queries that read a table are run."""
    steps = transcript.read(path)
    compiled = [step for step in steps if step.is_query and "FROM" in step.statement][::8]
    for step in steps:
        if step in compiled or not step.is_query:
            with override(native=step in compiled, patience=60):
                check(company, step)


def test_there_are_enough_answers():
    steps = [step for path in transcript.SUBJECTS for step in transcript.read(path)]
    assert sum(step.is_query and bool(step.rows) for step in steps) >= 300
