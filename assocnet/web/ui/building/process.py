"""Run a job's function in a child process, which can be killed even inside a compiled loop."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from assocnet.core.errors import AssocnetError
from assocnet.core.messages import Message
from assocnet.web.ui.building import worker
from assocnet.web.ui.jobs import Job

_POLL_INTERVAL_SECONDS = 0.05
_EXIT_TIMEOUT_SECONDS = 0.4  # after which the process is killed


class ChildResult(NamedTuple):
    """What the function returned and logged. `summary` is that of a build, or empty."""

    value: Any
    warnings: list[Message]
    summary: dict[str, Any]


def run_in_child(job: Job, function: Callable[..., Any], *arguments: object) -> ChildResult:
    """Call `function` as `worker.serve_request` describes. The process has ended when this returns or raises."""
    # -P keeps the study's directory off the module search path.
    command = [sys.executable, "-P", "-c", f"from {worker.__name__} import serve_request; serve_request()"]
    events: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
    with tempfile.TemporaryDirectory(prefix="assocnet-", ignore_cleanup_errors=True) as directory:
        search_path = os.pathsep.join(path for path in sys.path if Path(path).is_absolute())
        environment = os.environ | {"TMPDIR": directory, "PYTHONPATH": search_path}
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, bufsize=-1)
        assert child.stdin
        threading.Thread(target=_read_events, args=[child.stdout, events], daemon=True).start()
        try:
            with suppress(OSError):  # the reader reports a process that has already ended
                pickle.dump((pickle.dumps((function, arguments)), Path(directory)), child.stdin)
                child.stdin.flush()
            return _follow_events(job, events)
        finally:
            with suppress(OSError):
                child.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                child.wait(_EXIT_TIMEOUT_SECONDS)
            child.kill()
            child.wait()


def _read_events(stream: IO[bytes], events: queue.SimpleQueue[tuple[Any, ...]]) -> None:
    try:
        with stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                events.put(pickle.load(stream))
    finally:
        events.put(("error", AssocnetError, "The computation ended unexpectedly. It may have run out of memory."))


def _follow_events(job: Job, events: queue.SimpleQueue[tuple[Any, ...]]) -> ChildResult:
    warnings = []
    summary = {}
    while True:
        job.report_progress(job.label, job.fraction)  # raises if the job was cancelled
        with suppress(queue.Empty):
            match events.get(timeout=_POLL_INTERVAL_SECONDS):
                case "progress", label, fraction:
                    job.report_progress(label, fraction)
                case "warning", message:
                    warnings.append(message)
                case "summary", values:
                    summary = values
                case "error", error_class, message:
                    raise error_class(message)
                case "result", value:
                    return ChildResult(value, warnings, summary)
