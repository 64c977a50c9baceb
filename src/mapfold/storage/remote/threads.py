"""Threads that last only while requests are in flight.

Workers are forked only from a process with one thread. fsspec's own I/O thread never ends, so with it every
job that listed a bucket would have to start its workers afresh, and pickle its functions for them.
"""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

AT_ONCE = 16

_this_thread = threading.local()


class Pool(ThreadPoolExecutor):
    def __init__(self, size: int) -> None:
        self._started: list[int] = []
        self._is_ending = threading.Event()
        super().__init__(size, "mapfold-io", self._enter_thread)

    def _enter_thread(self) -> None:
        self._started.append(threading.get_native_id())
        _this_thread.is_ending = self._is_ending

    def __exit__(self, *failure: object) -> None:
        self.end()

    def end(self) -> None:
        """Drop the work that has not begun, and wait for the rest."""
        self._is_ending.set()
        # The garbage collector may close a reader from any thread.
        is_outside = not hasattr(_this_thread, "is_ending")
        self.shutdown(wait=is_outside, cancel_futures=True)
        # The system counts a thread for a moment after Python has joined it.
        deadline = time.monotonic() + is_outside
        for number in self._started:
            while os.path.exists(f"/proc/self/task/{number}") and time.monotonic() < deadline:
                time.sleep(0.0001)


def paused(seconds: float) -> bool:
    """False, and at once, if nobody wants this thread's work any more."""
    return not getattr(_this_thread, "is_ending", threading.Event()).wait(seconds)


def for_each(action: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Several at a time. Even after a failure, none is still running when this ends."""
    with Pool(AT_ONCE) as pool:
        for _ in pool.map(action, items):
            pass


class EventLoop:
    """Runs coroutines for any thread, including one that has a loop of its own, as a notebook's does."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._lock = threading.Lock()
        self._users = 0
        self._pool: Pool | None = None
        self._turning: Future[None] | None = None

    def run(self, coroutine: Coroutine[Any, Any, Answer]) -> Answer:
        with self._running():
            future = asyncio.run_coroutine_threadsafe(coroutine, self.loop)
            try:
                return future.result()
            finally:
                future.cancel()

    @contextmanager
    def _running(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._pool = Pool(AT_ONCE)  # One thread turns the loop, and others look up host names for it.
                self.loop.set_default_executor(self._pool)
                self._turning = self._pool.submit(self.loop.run_forever)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users and self._pool and self._turning:
                    self.loop.call_soon_threadsafe(self.loop.stop)
                    self._turning.result()
                    self._pool.end()
