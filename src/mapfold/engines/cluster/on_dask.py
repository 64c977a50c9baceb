"""Dask as a `backend.Backend`. A parcel is a future's value, which Dask spills, moves and recomputes."""

import atexit
import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from queue import SimpleQueue
from typing import Any

from mapfold.engines.cluster import hosting
from mapfold.engines.cluster.backend import Job, News, requests_by_parcel
from mapfold.engines.cluster.parcels import Chunk, Report, pieces_of
from mapfold.errors import ClusterError, WorkerDiedError
from mapfold.storage.formats.extras import import_extra

distributed = import_extra("distributed", "dask", "a Dask cluster")

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 1
_SECONDS_FOR_A_WORKER = 300
_TOPIC = "mapfold-progress"


class _Chunks:
    """Dask takes lists and tuples apart, and misjudges their size. It leaves this whole."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self.chunks = chunks

    def __sizeof__(self) -> int:
        return sum(len(data) + 100 for _, _, data in self.chunks)


class _Pieces(dict[int, _Chunks]):
    def __sizeof__(self) -> int:
        return sum(piece.__sizeof__() for piece in self.values())


class _Failed(Exception):
    """Holds a pickled report. As an exception it reaches the driver at once, and stops what depends on it."""

    def __repr__(self) -> str:
        return "a mapfold task failed: the driver has its traceback"

    __str__ = __repr__


class _Abandoned(Exception):
    pass


def _carry_out(order: bytes, pieces: list[_Chunks], blobs: dict[str, bytes], is_watched: bool) -> _Chunks:
    worker = distributed.get_worker()
    key = worker.get_current_task()

    def look(done: int) -> None:
        # Dask cannot stop a thread. It marks the task, also when its client has died.
        if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            raise _Abandoned
        if is_watched:
            worker.log_event(_TOPIC, (key, done))

    chunks = chain.from_iterable(piece.chunks for piece in pieces)
    parcel = _Chunks(list(hosting.carry_out(order, chunks, blobs.__getitem__, worker.local_directory, look)))
    if pickle.loads(report := _report(parcel)).has_failed:
        raise _Failed(report)
    return parcel


def _report(parcel: _Chunks) -> bytes:
    return parcel.chunks[-1][2]


def _slice(parcel: _Chunks, start: int, end: int) -> _Chunks:
    return _Chunks(parcel.chunks[start:end])


def _cut(parcel: _Chunks, pickled_requests: bytes) -> _Pieces:
    pieces = _Pieces()
    disk = distributed.get_worker().local_directory
    for job, chunk in pieces_of(parcel.chunks, pickle.loads(pickled_requests), disk):
        pieces.setdefault(job, _Chunks([])).chunks.append(chunk)
    return pieces


def _piece(pieces: _Pieces, job: int) -> _Chunks:
    return pieces[job]


class OnDask:
    name = "Dask"

    def __init__(self, engine: Any) -> None:
        self._engine = engine
        self._watchers: dict[str, Callable[[int], None]] = {}
        self._is_subscribed = False
        if isinstance(engine, distributed.Client):
            if engine.asynchronous or engine.status != "running":
                raise ClusterError("the Dask client must be open, and not asynchronous")
            self._client = engine
            return
        try:
            self._client = distributed.Client(engine, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot connect to the Dask scheduler at {engine}: {error}") from None
        atexit.register(self._close)

    @property
    def is_open(self) -> bool:
        return bool(self._client.status == "running")

    def ask_workers(self, expression: str) -> list[Any]:
        with self._explained():
            if not self._client.nthreads():
                import logging

                logging.getLogger("mapfold").warning("mapfold: waiting for a worker to join the Dask cluster")
                # A cluster that grows on demand needs to see some.
                self._client.submit(int, pure=False).result(_SECONDS_FOR_A_WORKER)
            answers = self._client.run(eval, expression, {}, on_error="return").values()
        for error in answers:
            if isinstance(error, Exception) and not isinstance(error, OSError):  # That one has just died.
                raise ClusterError(f"a Dask worker cannot load mapfold: {error!r}")
        return [answer for answer in answers if not isinstance(answer, Exception)]

    def slots(self) -> int:
        return sum(self._client.nthreads().values())

    def memory_per_slot(self) -> int | None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return min((w["memory_limit"] // w["nthreads"] for w in workers if w["memory_limit"]), default=None)

    def share(self, data: bytes) -> Any:
        # Scattered data would be lost with a worker. The scheduler keeps a task's arguments.
        return self._map("mapfold-blob", bytes, [data])[0]

    def prepare(self, jobs: Sequence[Job], is_watched: bool = False) -> Sequence[Any]:
        pieces: list[list[Any]] = [[] for _ in jobs]
        if wanted := requests_by_parcel(jobs):
            handles, requests = zip(*wanted, strict=True)
            self._revive(handles)
            cuts = self._map("mapfold-cut", _cut, handles, list(map(pickle.dumps, requests)))
            places = [
                (cut, job)
                for cut, some in zip(cuts, requests, strict=True)
                for job in {request.job for request in some}
            ]
            # Dask knows tasks of this name to be instant, and so never moves their input to run them.
            taken = self._map("split-shuffle", _piece, *zip(*places, strict=True))
            for (_, job), piece in zip(places, taken, strict=True):
                pieces[job].append(piece)
        orders, blobs = [job.order for job in jobs], [dict(job.blobs) for job in jobs]
        return self._map("mapfold-task", _carry_out, orders, pieces, blobs, [is_watched] * len(jobs))

    def start(self, jobs: Sequence[Job], first: int, news: SimpleQueue[News], is_watched: bool) -> "_Batch":
        if is_watched and not self._is_subscribed:
            self._is_subscribed = True
            self._client.subscribe_topic(_TOPIC, self._pass_on)
        handles = list(self.prepare(jobs, is_watched))
        reports = self._map("mapfold-report", _report, handles, priority=1)
        for number, (handle, report) in enumerate(zip(handles, reports, strict=True), first):
            self._watchers[handle.key] = partial(_tell, news, number)
            report.add_done_callback(partial(self._deliver, news, number, handle.key))
        return _Batch(self, handles, reports)

    def fetch(self, handle: Any, start: int, end: int) -> list[Chunk]:
        self._revive([handle])
        with self._explained():
            piece: _Chunks = self._map("mapfold-fetch", _slice, [handle], [start], [end])[0].result()
        return piece.chunks

    def cancel(self, handles: Sequence[Any]) -> None:
        """Those that have not reported."""
        futures = [handle for handle in handles if self._watchers.pop(handle.key, None)]
        if futures and self.is_open:
            with suppress(OSError):
                self._client.cancel(futures)

    def end_job(self, job: str) -> None:
        if self.is_open:
            with suppress(OSError):
                self._client.run(hosting.dismiss, job, on_error="ignore")

    def _close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=_SECONDS_TO_CLOSE)

    def _revive(self, handles: Sequence[Any]) -> None:
        """A parcel that was lost, and whose task then failed, gets another try whenever it is wanted."""
        if failed := [handle for handle in handles if handle.status == "error"]:
            with self._explained():
                self._client.retry(failed)

    def _map(self, name: str, function: Any, *arguments: Sequence[Any], priority: int = 0) -> list[Any]:
        stem = f"{name}-{os.urandom(16).hex()}"
        keys = [(stem, index) for index in range(len(arguments[0]))]
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return list(self._client.map(function, *arguments, key=keys, priority=priority))

    def _pass_on(self, event: tuple[float, Any]) -> None:
        key, done = event[1]
        if watcher := self._watchers.get(tuple(key)):  # type: ignore[call-overload]
            watcher(done)

    def _deliver(self, news: SimpleQueue[News], number: int, key: str, future: Any) -> None:
        if key not in self._watchers:  # Asking a client that is closing for a result can block for ever.
            return
        outcome: Report | BaseException
        try:
            with self._explained(is_report=True):
                outcome = pickle.loads(future.result())
        except _Failed as error:
            outcome = pickle.loads(error.args[0])
        except BaseException as error:
            outcome = error
        self._watchers.pop(key, None)
        news.put((number, outcome))

    @contextmanager
    def _explained(self, is_report: bool = False) -> Iterator[None]:
        try:
            yield
        except _Failed as error:
            if is_report:
                raise
            from mapfold.engines.worker import outcome_of

            raise outcome_of(pickle.loads(error.args[0]).outcome) from None  # type: ignore[misc]
        except distributed.KilledWorker as error:
            times = error.allowed_failures + 1
            raise WorkerDiedError(f"{times} Dask workers died while they ran one task") from None
        except Exception as error:
            cause = "the connection was lost" if not self.is_open else f"{type(error).__name__}: {error}"
            raise ClusterError(f"the Dask cluster could not run the job: {cause}") from None


def _tell(news: SimpleQueue[News], number: int, done: int) -> None:
    news.put((number, done))


class _Batch:
    def __init__(self, backend: OnDask, handles: list[Any], reports: list[Any]) -> None:
        self.handles: Sequence[Any] = handles
        self._reports, self._backend = reports, backend

    def abandon(self, indexes: Sequence[int]) -> None:
        self._backend.cancel([self.handles[index] for index in indexes])

    def end(self) -> None:
        self._backend.cancel(self.handles)
        self.handles, self._reports = [], []
