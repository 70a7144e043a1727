"""Run functions that release the GIL on all cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

THREAD_COUNT = os.process_cpu_count() or 1
_THREAD_NAME_PREFIX = "assocnet-core"
_worker_state = threading.local()  # in a worker, `count_threads` returns the number of threads for a nested call


def map_in_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], worker_count: int | None = None
) -> Iterator[R]:
    """Apply `function` to `items` on all cores and yield the results in order.

    `worker_count` bounds the memory of large tasks: at most that many run at once, and `items` is read only a little
    ahead. The running tasks share the cores for their nested calls, so the last task can use them all.
    """
    thread_count = getattr(_worker_state, "count_threads", lambda: THREAD_COUNT)()
    pool_size = min(worker_count or thread_count, thread_count)
    if pool_size == 1:
        yield from map(function, items)
        return
    busy_threads: set[int] = set()

    def run_task(item: T) -> R:
        _worker_state.count_threads = lambda: -(-thread_count // len(busy_threads))
        busy_threads.add(threading.get_ident())
        try:
            return function(item)
        finally:
            busy_threads.remove(threading.get_ident())

    pool = ThreadPoolExecutor(pool_size, _THREAD_NAME_PREFIX)
    try:
        yield from pool.map(run_task, items, buffersize=worker_count and 3 * pool_size)
    finally:
        pool.shutdown(cancel_futures=True)
