"""Run tasks on blocks of vectors, on local threads or on a Dask cluster."""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np

from assocnet.analytics.numerics.threads import THREAD_COUNT, map_in_threads
from assocnet.core.errors import AssocnetError
from assocnet.core.extras import import_optional

CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 60


class Executor(Protocol):
    """Runs independent tasks, each of which may be repeated."""

    def share_arrays(self, arrays: list[np.ndarray]) -> list[Any]:
        """Return a handle for each array. A task that has a handle among its arguments receives the array."""

    def run_tasks[R](self, function: Callable[..., R], tasks: Iterable[tuple[Any, ...]]) -> Generator[R]:
        """Yield `function(*arguments)` for each of `tasks` in order, and compute only a few results ahead."""


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[Executor]:
    """Connect to the Dask cluster at the address `scheduler`, or use local threads if it is None."""
    if not scheduler:
        yield _ThreadExecutor()
        return
    distributed = import_optional("distributed", "cluster")
    with _translate_errors(scheduler):
        client = distributed.Client(scheduler, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    with client:
        with _translate_errors(scheduler):
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
        yield _ClusterExecutor(client, scheduler)


class _ThreadExecutor:
    def share_arrays(self, arrays: list[np.ndarray]) -> list[Any]:
        return arrays

    def run_tasks[R](self, function: Callable[..., R], tasks: Iterable[tuple[Any, ...]]) -> Generator[R]:
        yield from map_in_threads(lambda arguments: function(*arguments), tasks, THREAD_COUNT)


class _ClusterExecutor:
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def share_arrays(self, arrays: list[np.ndarray]) -> list[Any]:
        # Unlike scattered data, submitted data can be recreated by the scheduler when a worker dies.
        with _translate_errors(self._address):
            return [self._client.submit(np.array, array, pure=False) for array in arrays]

    def run_tasks[R](self, function: Callable[..., R], tasks: Iterable[tuple[Any, ...]]) -> Generator[R]:
        with _translate_errors(self._address):
            futures = (self._client.submit(function, *arguments, pure=False) for arguments in tasks)
            pending = deque(itertools.islice(futures, 4 * max(1, sum(self._client.nthreads().values()))))
            while pending:
                yield pending.popleft().result()
                pending.extend(itertools.islice(futures, 1))


@contextmanager
def _translate_errors(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AssocnetError(
            f"The Dask cluster at {address} failed: {error!r}. Check that it is running, and that its workers have "
            "this version of assocnet. Repeat the command to resume."
        ) from error
