"""Long computations, which run one at a time while a page shows their progress."""

import logging
import queue
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Literal

from assocnet.core.errors import AssocnetError
from assocnet.core.progress import listen_to_progress

log = logging.getLogger(__name__)

_MAX_ENDED_JOB_COUNT = 16


class JobCancelledError(BaseException):
    """Unwinds a cancelled job. Like KeyboardInterrupt, it passes every `except Exception`."""


class Job:
    """A function that gets this job as its argument. `result` or `error` is set when it has ended."""

    def __init__(self, title: str, function: Callable[[Job], Any]) -> None:
        self.id = secrets.token_hex(8)
        self.title = title
        self.state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
        self.label = "Waiting for another task"
        self.fraction: float | None = None
        self.result: Any = None
        self.error: AssocnetError | None = None
        self.ended = threading.Event()
        self.is_cancel_requested = False
        self.is_reported = False  # whether a page has shown its failure or its cancellation
        self._function = function
        self._start_time = time.monotonic()

    @property
    def elapsed_seconds(self) -> int:
        return int(time.monotonic() - self._start_time)

    def report_progress(self, label: str, fraction: float | None = None) -> None:
        """Set what the page shows. Raises JobCancelledError if the job is to stop."""
        if self.is_cancel_requested:
            raise JobCancelledError
        self.label, self.fraction = label, fraction

    def run_function(self) -> None:
        self.state = "running"
        try:
            self.report_progress("Starting")
            with listen_to_progress(self.report_progress):
                self.result = self._function(self)
            self.state = "done"
        except JobCancelledError:
            self.state = "cancelled"
        except AssocnetError as error:
            self.error, self.state = error, "failed"
        except Exception as error:
            log.exception("%s failed.", self.title)
            self.error, self.state = AssocnetError(f"{self.title} failed unexpectedly: {error!r}"), "failed"
        finally:
            self.ended.set()


class JobQueue:
    """Runs jobs in the order of their submission, in one thread, and keeps the latest ones by key."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.RLock()
        self._queue: queue.Queue[Job] = queue.Queue()
        self._thread = threading.Thread(target=self._run_jobs, daemon=True)
        self._thread.start()

    def submit_job(self, key: Hashable, title: str, function: Callable[[Job], Any]) -> Job:
        """Return the unfinished job with `key`, or else queue a new one."""
        with self._lock:
            if (job := self._jobs.pop(key, None)) is None or job.ended.is_set():
                self._queue.put(job := Job(title, function))
            self._jobs[key] = job
            for old_key in [key for key, item in self._jobs.items() if item.ended.is_set()][:-_MAX_ENDED_JOB_COUNT]:
                del self._jobs[old_key]
            return job

    def get_or_submit_job(
        self, key: Hashable, title: str, function: Callable[[Job], Any], is_stale: Callable[[Any], bool]
    ) -> Job:
        """Return the latest job with `key`. Queue a new one if its result is stale, or its failure was reported."""
        job = self.get_job(key)
        if job is None or job.is_reported or (job.state == "done" and is_stale(job.result)):
            with self._lock:  # another request may have submitted it meanwhile
                latest_job = self.get_job(key)
                return latest_job if latest_job and latest_job is not job else self.submit_job(key, title, function)
        return job

    def find_unfinished_job(self, title: str) -> Job | None:
        """Return a waiting or running job. Call it before reading what the job writes, so no ending is missed."""
        return next((job for job in self.list_jobs() if job.title == title and not job.ended.is_set()), None)

    def get_job(self, key: Hashable) -> Job | None:
        """Return the latest job with `key`."""
        return self._jobs.get(key)

    def list_jobs(self) -> list[Job]:
        with self._lock:
            return [*self._jobs.values()]

    def close(self) -> None:
        """Cancel every job, and wait briefly for the running one."""
        for job in self.list_jobs():
            job.is_cancel_requested = True
        self._queue.shutdown()
        self._thread.join(timeout=5)

    def _run_jobs(self) -> None:
        try:
            while True:
                self._queue.get().run_function()
        except queue.ShutDown:
            return
