"""What a user of the server may use."""

from typing import NamedTuple

# A request that is not an upload: a job's sources and its typed input.
LARGEST_FORM = 2_000_000
# Empty ones cost no quota, and yet make every list longer.
MOST_DATASETS = 1000
MOST_WAITING_JOBS = 20
MOST_WAITING_TESTS = 2
TEST_SECONDS = 30
# A toolchain's first build has its own libraries to compile.
BUILD_SECONDS = 90


class Limits(NamedTuple):
    """Sizes are in bytes. The first five are for one job, and `quota` is for all that one user has stored."""

    seconds: float
    memory: int
    output: int
    # These two hold only in the sandbox. Threads count as processes.
    processes: int
    scratch: int
    upload: int
    quota: int


CLASSROOM = Limits(
    seconds=300,
    memory=10**9,
    output=100 * 10**6,
    processes=256,
    scratch=10**9,
    upload=100 * 10**6,
    quota=10**9,
)


def personal() -> Limits:
    """Only enough to keep a runaway job from taking the machine."""
    from mapfold.engines.budget import default_memory

    return CLASSROOM._replace(
        seconds=24 * 60 * 60, memory=default_memory() * 3 // 2, output=10**10, upload=10**10, quota=10**12
    )
