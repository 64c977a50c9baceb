import os
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from plain import ROOT

from mapfold.api.configuration import override

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests start hundreds of processes, each of which would otherwise compile mapfold from source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Idle BLAS threads would stop every later test from forking its workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A fault in the compiler fails the test, where a user's job would quietly run in CPython.
os.environ["MAPFOLD_DEBUG"] = "1"


def pytest_addoption(parser):
    in_ci = os.environ.get("CI") == "true"
    parser.addoption("--all", action="store_true", default=in_ci, help="run thorough and oracle tests too")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        slow = {item for item in items if any(map(item.get_closest_marker, ["thorough", "oracle"]))}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


def pytest_configure(config):
    """Give the session a code cache of its own, or MAPFOLD_TEST_CACHE, before anything compiles."""
    if kept := os.environ.get("MAPFOLD_TEST_CACHE"):
        os.environ["MAPFOLD_CACHE"] = kept
        return
    folder = tempfile.TemporaryDirectory(prefix="mapfold-test-cache-")
    os.environ["MAPFOLD_CACHE"] = folder.name
    config.add_cleanup(folder.cleanup)


def _forbid_skip(report):
    """In CI, only the shared data may be missing."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason, shared = report.longrepr[2], ROOT.parent / "shared"
        if shared.exists() or str(shared) not in reason:
            report.outcome, report.longrepr = "failed", f"CI allows no skips. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture
def scratch(tmp_path_factory):
    """The jobs' scratch folder, which they must leave empty."""
    folder = tmp_path_factory.mktemp("scratch")
    with override(scratch=str(folder)):
        yield folder
    assert os.listdir(folder) == []


@pytest.fixture(params=["here", "workers"])
def anywhere(request, scratch):
    """Run the test's jobs in the calling process, and again on workers."""
    with override(workers=2, patience=60 if request.param == "here" else 0):
        yield


@pytest.fixture(params=["here", "workers", "native"])
def on_any_tier(request, scratch):
    """As `anywhere`, and then compiled."""
    native = request.param == "native"
    with override(workers=2, patience=60 if request.param == "here" else 0, native=native):
        yield


@pytest.fixture(params=["forked", "spawned"])
def on_workers(request, scratch):
    with override(workers=2, patience=0, may_fork=request.param == "forked"):
        yield
