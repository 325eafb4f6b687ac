"""Running one function over many shards, on a Dask cluster."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from copy import copy
from pkgutil import resolve_name
from typing import Any, TypeVar

from lanmu.base.messages import LanmuError, Note, Progress, tr
from lanmu.base.source import code_digest
from lanmu.base.workers import Workers, ignore, in_order

T = TypeVar("T")
CONNECT_SECONDS = 4
WORKER_SECONDS = 10  # for the first worker to arrive
REPLACEMENT_SECONDS = 5  # for a lost worker to be started again
POLL_SECONDS, FETCH_SECONDS = 0.5, 2
PACKAGES = ("lanmu", "dask", "distributed")
_WORKERS_CODE = ("corpus.forms", "tagger.kernels", "train", "evaluate", "models", "tools", "tools.audit")


class Parcel:
    """Keeps Dask from searching a list of documents for tasks, one item at a time."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unpack_and_call(function: Callable[..., T], item: Parcel, shared: Parcel) -> T:
    return function(item.content, *shared.content)


class Cluster(Workers):
    """A Dask cluster that sees the same files. Its scheduler runs a lost worker's shards again."""

    def __init__(
        self, address: str, jobs: int | None, on_event: Callable[[Note | Progress], None] = ignore
    ) -> None:
        super().__init__(jobs, on_event)
        self.address = address
        self.checked_workers: set[str] = set()
        self.client = self._connect()
        try:
            self._check_machines(WORKER_SECONDS)
        except BaseException:
            self.close()
            raise

    def _connect(self) -> Any:
        try:
            import distributed
        except ImportError:
            raise LanmuError(
                '--scheduler needs Dask. Run pip install ".[dask]" in lanmu\'s checkout, or else pip install '
                '"dask[distributed]"'
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)  # Checked below.
                return distributed.Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise self._error(
                "no Dask scheduler answers there. "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from None
        except Exception as error:  # Another version of Dask can fail anywhere in the greeting.
            raise self._failure(error) from None

    def _error(self, message: str, /, **values: object) -> LanmuError:
        return LanmuError(
            "--scheduler {address}: {problem}", address=self.address, problem=tr(message, **values)
        )

    def _failure(self, error: BaseException) -> LanmuError:
        return self._error(
            "the cluster failed ({kind}). See its logs, check that every machine has the same "
            "versions of lanmu and Dask, and run again. Finished shards are kept.",
            kind=type(error).__name__,
        )

    def _check_machines(self, patience: float) -> None:
        """Raise an error unless there is a worker, and every machine runs the same code as this one."""
        deadline = time.monotonic() + patience
        try:
            while not (workers := set(self._ask(self.client.nthreads))):
                if time.monotonic() > deadline:
                    raise self._error(
                        "it has no workers. Run `dask worker {address}`, and run lanmu again. Finished "
                        "shards are kept.",
                        address=self.address,
                    )
                time.sleep(0.1)
            if not workers <= self.checked_workers:
                self._check_versions()
                self._check_code()
                self.checked_workers.update(workers)
        except LanmuError:
            raise
        except Exception as error:
            raise self._failure(error) from None

    def _ask(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Call a method of the client. By itself it would wait half a minute for a scheduler that died."""
        return self.client.sync(method, *arguments, callback_timeout=2 * CONNECT_SECONDS, **options)

    def _check_versions(self) -> None:
        """It asks through a function of Python's own, which a machine without lanmu can run too."""
        for package in PACKAGES:
            name = f"{package}:__version__"
            try:
                versions = {tr("the scheduler"): self.client.run_on_scheduler(resolve_name, name)}
            except (ImportError, AttributeError) as error:
                versions = {tr("the scheduler"): error}
            on_workers = self.client.run(resolve_name, name, on_error="return")
            versions |= {
                tr("the worker {address}", address=address): version
                for address, version in on_workers.items()
            }
            ours = resolve_name(name)
            for machine, theirs in versions.items():
                if isinstance(theirs, ImportError | AttributeError):
                    raise self._error(
                        "{machine} does not have {package}. Install {package} {ours} there.",
                        machine=machine,
                        package=package,
                        ours=ours,
                    )
                if isinstance(theirs, str) and theirs != ours:
                    raise self._error(
                        "{machine} has {package} {theirs}, and this machine has {ours}. Install the same "
                        "version on both, and restart the cluster.",
                        machine=machine,
                        package=package,
                        theirs=theirs,
                        ours=ours,
                    )

    def _check_code(self) -> None:
        ours = code_digest(*_WORKERS_CODE)
        for address, theirs in self.client.run(code_digest, *_WORKERS_CODE, on_error="ignore").items():
            if theirs != ours:
                raise self._error(
                    "lanmu's code on the worker {address} differs from the code here. Install the same "
                    "code on both, and restart the worker.",
                    address=address,
                )

    def map(self, function: Callable[..., T], items: Iterable[Any], *shared: Any) -> Iterator[T]:
        # As a task, unlike scattered data, it outlives the worker that holds it.
        common = self._submit(copy, Parcel(shared))

        def submit(item: Any) -> Any:
            return self._submit(_unpack_and_call, function, Parcel(item), common)

        self._check_machines(REPLACEMENT_SECONDS)
        threads = sum(self.client.nthreads().values())
        for future in in_order(submit, items, 2 * threads + 1):
            yield self._result(future)

    def read_and_map(self, function: Callable[..., T], items: Iterator[Any], *shared: Any) -> Iterator[T]:
        """The items are read on this machine, as for `map`."""
        return self.map(function, items, *shared)

    def _submit(self, *call: Any) -> Any:
        try:
            return self.client.submit(*call, pure=False)
        except Exception as error:  # The connection has closed.
            raise self._failure(error) from None

    def _result(self, future: Any) -> Any:
        """Dask itself would wait for ever if the last worker died, even one that had finished the task."""
        fetch_seconds = FETCH_SECONDS
        while True:
            is_done = future.done()
            try:
                return future.result(timeout=fetch_seconds if is_done else POLL_SECONDS)
            except TimeoutError:
                self._check_machines(REPLACEMENT_SECONDS)
                if is_done:  # A large result may need longer to arrive.
                    fetch_seconds *= 2
            except (LanmuError, MemoryError):
                raise
            except FileNotFoundError as error:
                raise LanmuError(
                    "{filename}: a worker cannot see it. Put --work on a file system that all share.",
                    filename=error.filename,
                ) from None
            except (Exception, CancelledError) as error:
                self._check_machines(0)  # A worker that joined late may lack lanmu.
                raise self._failure(error) from None

    def close(self) -> None:
        self.client.close(timeout=CONNECT_SECONDS)
