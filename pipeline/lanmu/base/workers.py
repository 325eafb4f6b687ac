"""Running one function over many shards, on this machine's threads."""

import copy
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeVar

from lanmu.base.messages import Note, Progress

T = TypeVar("T")


def in_order(submit: Callable[[Any], Any], items: Iterable[Any], max_pending: int) -> Iterator[Any]:
    """Submit each item, and yield the futures in order. Few are under way at once, which bounds memory."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            while len(pending) >= max_pending or (pending and pending[0].done()):
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for future in pending:
            future.cancel()


def ignore(event: object) -> None:
    pass


class Workers:
    """Threads. The kernels, numpy and scipy release the GIL, and threads need neither fork nor pickle.

    Long work tells `on_event` how far it has come. It may keep files in `folder`, if there is one.
    """

    def __init__(
        self,
        jobs: int | None = None,
        on_event: Callable[[Note | Progress], None] = ignore,
        folder: Path | None = None,
    ) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs, self.on_event, self.folder = jobs or cores or 1, on_event, folder

    def local(self) -> "Workers":
        """This machine's threads, even if these workers are a cluster."""
        return Workers(self.jobs, self.on_event, self.folder)

    def within(self, folder: Path) -> Self:
        workers = copy.copy(self)
        workers.folder = folder
        return workers

    def map(self, function: Callable[..., T], items: Iterable[Any], *shared: Any) -> Iterator[T]:
        """function(item, *shared) for each item."""
        rest = iter(items)
        first_two = list(islice(rest, 2 if self.jobs > 1 else 0))
        items = chain(first_two, rest)
        if len(first_two) < 2:  # One item, or one job, needs no threads.
            yield from (function(item, *shared) for item in items)
            return
        with ThreadPoolExecutor(self.jobs) as pool:
            for future in in_order(
                lambda item: pool.submit(function, item, *shared), items, 2 * self.jobs + 1
            ):
                yield future.result()

    def read_and_map(self, function: Callable[..., T], items: Iterator[Any], *shared: Any) -> Iterator[T]:
        """The same results in any order, for items that must first be read from many files.

        The threads take turns to read their own next item. One more thread that read for all of them
        would wait for the GIL after each file, and leave them idle.
        """
        first_two = list(islice(items, 2))
        if len(first_two) < 2:
            yield from self.map(function, first_two, *shared)
            return
        items, turn, is_finished = chain(first_two, items), threading.Lock(), threading.Event()

        def do_next(_: object) -> list[T]:
            with turn:
                taken = list(islice(items, 1))
            if not taken:
                is_finished.set()
            return [function(item, *shared) for item in taken]

        until_finished = iter(is_finished.is_set, True)
        for results in self.map(do_next, until_finished):
            yield from results

    def close(self) -> None:
        pass


THREADS = Workers()
