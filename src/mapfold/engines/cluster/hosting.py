"""What a Dask or Spark worker does with an order: it has a child process carry it out.

In the worker's own process, native code would hold the GIL against its other threads, a task could not be
stopped, a crash would lose all that the worker holds, and one job's modules would outlive it. A child
serves one job, and waits a while for that job's next task.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from multiprocessing import Pipe
from typing import NamedTuple

from mapfold.engines.cluster import parcels
from mapfold.engines.cluster.parcels import Chunk, Manifest, Report
from mapfold.engines.worker import Worker
from mapfold.errors import ClusterError
from mapfold.storage.scratch import scratch_folder
from mapfold.version import __version__

GAUGE = "gauge"

_SECONDS_BETWEEN_LOOKS = 0.25
_IDLE_SECONDS = 10
_MOST_PRINTED = 1 << 20


class Order(NamedTuple):
    """`work` is pickled for the child. It needs the shared `blobs`, and so many `pieces`, tagged from 0."""

    job: str
    version: str
    work: bytes
    blobs: tuple[str, ...] = ()
    pieces: int = 0


class Done(NamedTuple):
    """A child's answer. The parcel's file is `files` end to end, and is copied if at most `small` bytes."""

    outcome: bytes
    manifest: Manifest
    files: tuple[str, ...] = ()
    small: int = -1


def failure(outcome: bytes) -> Done:
    return Done(outcome, Manifest(failure=outcome))


def carry_out(
    pickled_order: bytes,
    pieces: Iterable[Chunk],
    blob: Callable[[str], bytes],
    disk: str | None,
    look: Callable[[int], None] | None = None,
    tries: int = 1,
) -> Iterator[Chunk]:
    """The order's parcel. `look` is told now and then how much has been read, and may raise to stop it."""
    order: Order = pickle.loads(pickled_order)
    with scratch_folder(disk) as folder:
        manifests = parcels.unpacked(pieces, folder)
        printed = b"", b""
        if refusal := _refusal(order, manifests):
            done = failure(refusal)
        else:
            for _ in range(tries):
                with _pool.child_for(order.job, disk) as child:
                    done = child.perform(order, manifests, folder, blob, look)
                    printed = child.printed()
                if done.manifest.failure is None:
                    break
        # Each making of a parcel has a tag of its own, so that the chunks of two are never mixed.
        tag = int.from_bytes(os.urandom(7))
        content = parcels.chunked(tag, chain.from_iterable(map(parcels.file_bytes, done.files)))
        chunks = chain(content, [parcels.manifest_chunk(tag, done.manifest)])
        copy = list(chunks) if sum(map(os.path.getsize, done.files)) <= done.small else []
        yield from copy or chunks
        report = Report(done.outcome, done.manifest.failure is not None, *printed, copy)
        yield tag, parcels.REPORT, pickle.dumps(report)


def _refusal(order: Order, manifests: dict[int, Manifest]) -> bytes | None:
    if order.version != __version__:
        text = f"the worker {os.uname().nodename} has mapfold {__version__}, and the driver {order.version}"
        return parcels.failed(ClusterError(text))
    if len(manifests) != order.pieces:
        return parcels.failed(ClusterError(f"a task got {len(manifests)} of its {order.pieces} inputs"))
    return next((each.failure for each in manifests.values() if each.failure is not None), None)


def dismiss(job: str) -> None:
    _pool.close(lambda child: child.job == job)


class _Child(Worker):
    def __init__(self, job: str, disk: str | None) -> None:
        self.job = job
        self.uses = 0
        self._cleanup = ExitStack()
        self._home = self._cleanup.enter_context(scratch_folder(disk))
        self._outputs = [self._cleanup.enter_context(open(self._path(name), "a+b")) for name in "12"]
        self._connection, theirs = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)
        descriptors = theirs.fileno(), lifeline.fileno()
        program = f"from mapfold.engines.cluster.working import serve; serve{descriptors}"
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs, lifeline:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                stdin=subprocess.DEVNULL,
                stdout=self._outputs[0],
                stderr=self._outputs[1],
                cwd=self._home,
                pass_fds=descriptors,
                # With one seed for the job, a task that runs again walks its sets in the same order.
                env={**os.environ, "PYTHONPATH": search_path, "PYTHONHASHSEED": str(int(job[:7], 16))},
            )

    def __enter__(self) -> "_Child":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None and not self.has_ended():
            _pool.put_back(self)
        else:
            self.close()

    def perform(
        self,
        order: Order,
        manifests: dict[int, Manifest],
        folder: str,
        blob: Callable[[str], bytes],
        look: Callable[[int], None] | None,
    ) -> Done:
        for name in order.blobs:
            if not os.path.exists(self._path(name)):
                with open(self._path(name), "wb") as file:
                    file.write(blob(name))
        with open(os.path.join(folder, GAUGE), "w+b", buffering=0) as gauge:
            with suppress(EOFError, OSError):
                self._connection.send((order.work, manifests, folder))
                # A process that the user's code forked may keep a dead child's pipe open.
                while (
                    not (is_ready := self._connection.poll(_SECONDS_BETWEEN_LOOKS)) and not self.has_ended()
                ):
                    if look:
                        look(int.from_bytes(os.pread(gauge.fileno(), 8, 0)))
                if is_ready:
                    return pickle.loads(self.receive())  # type: ignore[no-any-return]
        error = self.death()
        error.add_note(f"on {os.uname().nodename}")
        return failure(parcels.failed(error))

    def printed(self) -> tuple[bytes, bytes]:
        """What it has written to standard output and error since it was last asked."""
        stdout, stderr = (_taken(file.fileno()) for file in self._outputs)
        return stdout, stderr

    def receive(self) -> bytes:
        return self._connection.recv_bytes()

    def kill(self) -> None:
        self._process.kill()

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def reap(self) -> int:
        return self._process.wait()

    def close(self) -> None:
        self.kill()
        self.reap()
        self._connection.close()
        self._lifeline.close()
        self._cleanup.close()

    def _path(self, name: str) -> str:
        return os.path.join(self._home, name)


def _taken(descriptor: int) -> bytes:
    skipped = max(0, os.fstat(descriptor).st_size - _MOST_PRINTED)
    text = os.pread(descriptor, _MOST_PRINTED, skipped)
    os.ftruncate(descriptor, 0)
    return b"[%d earlier bytes of a task's printing are left out]\n" % skipped + text if skipped else text


class _Pool:
    """The idle children."""

    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._lock = threading.Lock()

    def child_for(self, job: str, disk: str | None) -> _Child:
        self.close(_Child.has_ended)
        with self._lock:
            if child := next((child for child in self._idle if child.job == job), None):
                self._idle.remove(child)
                child.uses += 1
                return child
            oldest = self._idle[:1]
        # One goes for each that comes, so there are never more children than the worker has threads.
        self.close(oldest.__contains__)
        return _Child(job, disk)

    def put_back(self, child: _Child) -> None:
        uses = child.uses
        with self._lock:
            self._idle.append(child)
        timer = threading.Timer(_IDLE_SECONDS, self.close, [lambda each: each is child and each.uses == uses])
        timer.daemon = True
        timer.start()

    def close(self, is_chosen: Callable[[_Child], bool]) -> None:
        with self._lock:
            chosen = list(filter(is_chosen, self._idle))
            self._idle = [child for child in self._idle if child not in chosen]
        for child in chosen:
            child.close()


_pool = _Pool()
atexit.register(_pool.close, lambda _: True)
