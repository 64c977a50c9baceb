"""A driver process for the cluster tests, whose clients' threads would stop pytest's own from forking.

    python driving.py local|dask|spark loopback|namespaces FOLDER MODULE[:JOB,...]...

starts the cluster, runs the modules' jobs, and leaves in FOLDER/answers what each gave or raised.
"""

import os
import pickle
import subprocess
import sys
import time
import traceback
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path

import mapfold
from benchmarks.clusters import HERE, LOOPBACK, SMALL_JVM, Host, dask_cluster, spark_cluster, spark_session

ROOT = Path(__file__).parent.parent.parent
SUBNET = "10.77.0"


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


def isolated_hosts(folder):
    """Call in new network and mount namespaces. Each host has a network of its own, joined to this one by a
    bridge, and empty disks in place of the driver's folder, the tests and the examples.
    """
    names = [f"{SUBNET}.{number} host{number}" for number in (1, 2, 3)]
    (folder / "hosts").write_text("\n".join([f"127.0.0.1 localhost {os.uname().nodename}", *names, ""]))
    shell(f"""mount -t tmpfs none /run; mount --bind "{folder}/hosts" /etc/hosts; ip link set lo up
              ip link add hub type bridge; ip address add {SUBNET}.1/24 dev hub; ip link set hub up""")
    hiding = "".join(
        f'mount -t tmpfs none "{each}"; ' for each in (folder, ROOT / "tests", ROOT / "examples")
    )
    entering = ("sh", "-ec", hiding + 'mkdir -p "$PWD"; cd "$PWD"; exec "$@"', "sh")
    for number in (2, 3):
        name, address = f"host{number}", f"{SUBNET}.{number}"
        shell(f"""ip netns add {name}; ip link add {name} type veth peer name eth0 netns {name}
                  ip link set {name} master hub up; ip -n {name} address add {address}/24 dev eth0
                  ip -n {name} link set eth0 up; ip -n {name} link set lo up""")
        yield Host(address, ("ip", "netns", "exec", name, *entering))


@contextmanager
def engine_of(kind, network, folder):
    is_isolated = network == "namespaces"
    hosts, address = ([*isolated_hosts(folder)], f"{SUBNET}.1") if is_isolated else ([HERE, HERE], LOOPBACK)
    if kind == "local":
        yield "local"
    elif kind == "dask":
        with dask_cluster(folder / "dask", hosts, address) as url:
            yield url
    else:
        small = {f"spark.{each}.extraJavaOptions": SMALL_JVM for each in ("driver", "executor")}
        with spark_cluster(folder / "spark", hosts, address) as url:
            with spark_session(url, len(hosts), address, **small) as session:
                yield session


def main(kind, network, folder, *selections):
    folder, answers = Path(folder), {}
    os.makedirs(home := folder / "driver")
    sys.path.insert(0, str(home))
    with engine_of(kind, network, folder) as engine, chdir(home):
        if network == "namespaces":  # Built programs are kept there.
            os.environ["MAPFOLD_CACHE"] = str(home / "cache")
        for name, _, chosen in (selection.partition(":") for selection in selections):
            module = import_module(name)
            module.prepare(home)
            for job in chosen.split(",") if chosen else module.JOBS:
                started = time.monotonic()
                try:
                    with mapfold.settings(engine=engine, workers=2, scratch=home / "scratch"):
                        answers[job] = module.JOBS[job]()
                except Exception:
                    answers[job] = AssertionError(traceback.format_exc())
                print(f"{job}: {time.monotonic() - started:.1f} s", file=sys.stderr)
                (folder / "answers").write_bytes(pickle.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
