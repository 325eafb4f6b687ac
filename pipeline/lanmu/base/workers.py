"""Where shard functions run: on this machine's threads, or on a Dask cluster."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from copy import copy
from itertools import chain, islice
from typing import Any, TypeVar

from lanmu.base.errors import LanmuError

T = TypeVar("T")
CONNECT_SECONDS = 4
WORKER_SECONDS = 10

# Once glibc has freed a block this large, it reuses smaller ones instead of handing each back to the
# system and faulting it in again. That is a fifth of the time that a shard takes.
bytes(31 << 20)


def _in_order(submit: Callable[[Any], Any], items: Iterable[Any], most: int) -> Iterator[Any]:
    """Results in the order of the items. Only `most` are under way, which bounds the memory."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            while len(pending) >= most or (pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


class Workers:
    """Threads. The kernels, numpy and scipy release the GIL, and threads need neither fork nor pickle."""

    def __init__(self, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or cores or 1

    def map(self, function: Callable[..., T], items: Iterable[Any], *shared: Any) -> Iterator[T]:
        """function(item, *shared) for each item."""
        rest = iter(items)
        first = list(islice(rest, 2 if self.jobs > 1 else 0))
        if len(first) < 2:
            yield from (function(item, *shared) for item in chain(first, rest))
            return
        with ThreadPoolExecutor(self.jobs) as pool:
            yield from _in_order(
                lambda item: pool.submit(function, item, *shared), chain(first, rest), 2 * self.jobs + 1
            )

    def close(self) -> None:
        pass


class _Parcel:
    """Keeps Dask from searching a list of documents for tasks, one item at a time."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unpack_and_call(function: Callable[..., T], item: _Parcel, shared: _Parcel) -> T:
    return function(item.content, *shared.content)


class Cluster(Workers):
    """A Dask cluster that sees the same files. Its scheduler runs a lost worker's shards again."""

    def __init__(self, address: str, jobs: int | None) -> None:
        super().__init__(jobs)
        try:
            import distributed
        except ImportError:
            raise LanmuError(
                '--scheduler needs Dask. Install it in lanmu\'s checkout with: pip install ".[dask]"'
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        try:
            self.client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise LanmuError(
                f"--scheduler {address}: no Dask scheduler answers there. "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from None
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            self.close()
            raise LanmuError(
                f"--scheduler {address}: it has no workers. Run `dask worker {address}`."
            ) from None

    def map(self, function: Callable[..., T], items: Iterable[Any], *shared: Any) -> Iterator[T]:
        import distributed

        # As a task, unlike scattered data, it outlives the worker that holds it.
        common = self.client.submit(copy, _Parcel(shared), pure=False)

        def submit(item: Any) -> Any:
            return self.client.submit(_unpack_and_call, function, _Parcel(item), common, pure=False)

        try:
            yield from _in_order(submit, items, 2 * sum(self.client.nthreads().values()) + 1)
        except (distributed.KilledWorker, distributed.comm.CommClosedError, CancelledError) as error:
            raise LanmuError(
                f"--scheduler {self.address}: the cluster failed ({type(error).__name__}). "
                "See its logs, and run again: finished shards are kept."
            ) from None
        except FileNotFoundError as error:
            raise LanmuError(
                f"{error.filename}: a worker cannot see it. Put --work on a file system that all share."
            ) from None

    def close(self) -> None:
        self.client.close()
