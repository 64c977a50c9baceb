"""Checks for workers that have none of the driver's disks. `driving.py` runs them."""

import os
from pathlib import Path

import pytest

import mapfold
from mapfold.errors import ClusterError

JOBS = {}


def check(function):
    JOBS[function.__name__] = function
    return function


def prepare(folder):
    os.mkdir(folder / "decoy")


@check
def tasks_run_in_other_networks_with_other_disks():
    home = os.getcwd()
    views = mapfold.from_records(range(2)).map(
        lambda _: (os.readlink("/proc/self/ns/net"), os.path.exists(home))
    )
    for network, sees_home in views:
        assert network != os.readlink("/proc/self/ns/net") and not sees_home


@check
def a_workers_own_file_of_the_same_name_is_not_read():
    path = Path("decoy/prices.txt").absolute()

    def plant(_):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("wrong\n")

    with mapfold.settings(workers=6):
        list(mapfold.from_records(range(6)).map(plant))
    path.write_text("right\n")
    assert list(mapfold.read_text(path)) == ["right"]


@check
def a_large_input_that_workers_lack_is_refused():
    with open("large.txt", "wb") as file:
        file.truncate(300 << 20)
    with pytest.raises(ClusterError, match=r"cannot read .*large.txt.*put the input on S3, HDFS"):
        mapfold.read_text("large.txt").save("nowhere")
    assert not os.path.exists("nowhere")
