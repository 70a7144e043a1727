"""The slow stages of cleaning, which run as jobs and are kept in memory."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import flask

from assocnet.core.errors import InputError
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.pages import get_study

_MAX_RESULT_COUNT = 16
_WAIT_SECONDS = 0.12  # a job that ends within this time shows no progress
_LOCK = threading.Lock()


class PendingResultError(Exception):
    """The page needs the result of `job`, which has not ended."""

    def __init__(self, job: Job) -> None:
        self.job = job


def get_cached[T](key: Hashable, title: str, compute: Callable[[], T]) -> T:
    """Return the result of `compute`, or raise its InputError. A GET request raises PendingResultError meanwhile."""
    results: dict[Hashable, Any] = flask.current_app.extensions.setdefault("cleaning_results", {})

    def store_result(job: Job | None = None) -> Any:
        if job:
            job.report_progress(title)
        try:
            result: Any = compute()
        except InputError as error:
            result = error
        with _LOCK:
            results[key] = result
            for old_key in [*results][:-_MAX_RESULT_COUNT]:
                del results[old_key]
        return result

    with _LOCK:
        if (result := results.pop(key, None)) is not None:
            results[key] = result
    if result is None:
        result = store_result() if flask.request.method == "POST" else _run_job(key, title, store_result)
    if isinstance(result, InputError):
        raise result.with_traceback(None)
    return result


def _run_job(key: Hashable, title: str, function: Callable[[Job], Any]) -> Any:
    """A failure or a cancellation is reported once, so that the page does not restart the job by itself."""
    # A result that `get_cached` lacks has been evicted.
    job = get_study().jobs.get_or_submit_job(key, title, function, is_stale=lambda result: True)
    if not job.ended.wait(_WAIT_SECONDS):
        raise PendingResultError(job)
    if job.state != "done":
        job.is_reported = True
        raise job.error or InputError(f"{title} was cancelled. Reload the page to start again.")
    return job.result
