import subprocess
import sys
import threading

import pytest

from assocnet.analytics.numerics import threads


def test_limit_covers_a_blas_that_is_imported_later():
    script = """
from assocnet.analytics.numerics.blas import limit_blas_threads
with limit_blas_threads():
    pass
import scipy.linalg, threadpoolctl
threadpoolctl.threadpool_limits(2)
with limit_blas_threads():
    assert all(library["num_threads"] == 1 for library in threadpoolctl.threadpool_info())
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def count_nested_threads(expected_count):
    """Return the number of threads of a nested call. With fewer than `expected_count`, the barrier times out."""
    barrier = threading.Barrier(expected_count, timeout=30)

    def get_thread_id(_):
        barrier.wait()
        return threading.get_ident()

    return len(set(threads.map_in_threads(get_thread_id, range(8))))


@pytest.mark.parametrize(("worker_count", "nested_count"), [(None, 1), (2, 2), (1, 4)])
def test_nested_calls_use_the_idle_cores(worker_count, nested_count, monkeypatch):
    monkeypatch.setattr(threads, "THREAD_COUNT", 4)
    barrier = threading.Barrier(worker_count or 4, timeout=30)

    def run_task(_):
        barrier.wait()
        thread_count = count_nested_threads(nested_count)
        barrier.wait()
        return thread_count

    assert list(threads.map_in_threads(run_task, range(4), worker_count)) == [nested_count] * 4


def test_last_task_uses_all_cores(monkeypatch):
    monkeypatch.setattr(threads, "THREAD_COUNT", 4)
    first_finished = threading.Event()

    def run_task(index):
        return index and first_finished.wait(30) and count_nested_threads(4)

    results = threads.map_in_threads(run_task, range(2))
    assert next(results) == 0
    first_finished.set()
    assert next(results) == 4


def test_worker_count_limits_how_far_items_are_read_ahead():
    items = iter(range(100))
    results = threads.map_in_threads(str, items, 2)
    assert next(results) == "0"
    assert next(items) <= 8
