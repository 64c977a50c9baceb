import pytest
from plain import ROOT, python


@pytest.mark.oracle
def test_a_type_checker_follows_a_pipeline():
    pytest.importorskip("mypy")
    checked = python("-m", "mypy", "--strict", "tests/builder/typed_usage.py", cwd=ROOT)
    assert checked.returncode == 0, checked.stdout.decode()
