"""The budget follows the setting, the machine and its container, and reaches every task."""

import pickle

import pytest
from native_tier.harness import run

import mapfold
from mapfold.engines import budget
from mapfold.engines.budget import Budget, container_limits
from mapfold.engines.options import Options
from mapfold.errors import UsageError

MB = 10**6


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (
            "0::/a/b\n",
            {"a/b/memory.max": "max\n", "a/memory.max": "700\n", "a/b/memory.high": "900"},
            [700, 900],
        ),
        ("0::/\n", {"memory.max": "512\n"}, [512]),
        ("3:cpu:/x\n4:memory:/jobs:1\n", {"memory/jobs:1/memory.limit_in_bytes": "300\n"}, [300]),
        ("4:blkio,memory:/docker/the-hosts-name\n", {"memory/memory.limit_in_bytes": "200\n"}, [200]),
        ("0::/a\n", {}, []),
    ],
)
def test_limits_of_control_groups(tmp_path, membership, files, expected):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(container_limits(str(tmp_path / "membership"), str(tmp_path))) == expected


def test_the_default_is_half_of_the_tightest_limit(monkeypatch):
    monkeypatch.setattr(budget, "container_limits", lambda: [1 << 62, 300 * MB])
    assert budget.default_memory.__wrapped__() == 150 * MB


@pytest.mark.parametrize(
    ("memory", "workers"), [(10 * MB, 1), (256 * MB, 2), (1000 * MB, 9), (8000 * MB, 16)]
)
def test_workers_shrink_to_fit(memory, workers):
    assert Options(workers=16, memory=memory).worker_count == workers
    assert Budget(memory, 16).share * workers <= memory


def test_broadcast_sides_come_out_of_the_shares():
    divided = Budget(1000 * MB, 4)
    side = divided.broadcast_room
    divided.note_broadcast(side)
    assert divided.broadcast_room == 0
    assert 4 * divided.share + 5 * side <= 1000 * MB


def test_a_share_travels_with_its_task():
    ran = run(mapfold.from_records([1, 2]).distinct(), memory=256 * MB, native=False)
    shares = {pickle.loads(pickle.dumps(task._replace(step=None))).memory for task, _ in ran.rounds}
    assert shares == {Budget(256 * MB, 2).share}


def test_a_number_that_lacks_its_unit_is_refused():
    with pytest.raises(UsageError, match="256MB"), mapfold.settings(memory=256):
        mapfold.from_records([1]).count()
