import os

import pytest
from hypothesis import HealthCheck, settings

from mapfold.api.configuration import override

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Idle BLAS threads would stop every later test from forking its workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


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


@pytest.fixture(params=["forked", "spawned"])
def on_workers(request, scratch):
    with override(workers=2, patience=0, may_fork=request.param == "forked"):
        yield
