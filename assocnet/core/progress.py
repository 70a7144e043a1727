"""The progress of long loops. A page listens to it; otherwise a terminal shows a bar, after one second."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from contextvars import ContextVar

lazy from tqdm import tqdm

type ProgressListener = Callable[[str, float | None], None]  # gets a label, and the completed fraction if it is known

_listener: ContextVar[ProgressListener | None] = ContextVar("progress_listener", default=None)


def listen_to_progress(listener: ProgressListener) -> AbstractContextManager[object]:
    """Call `listener` before each item that this thread tracks within the block."""
    return _listener.set(listener)


def report_stage(label: str, fraction: float | None = None) -> None:
    """Tell the listener, if there is one, which stage starts. A terminal shows nothing."""
    if listener := _listener.get():
        listener(label, fraction)


def track_progress[T](items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `items`, and report the progress to the listener or on standard error."""
    if listener := _listener.get():
        return _report_items(items, label, len(items) if isinstance(items, Sized) else total, listener)
    if not getattr(sys.stderr, "isatty", bool)():  # even a disabled bar starts a process, which tracks its lock
        return items
    return tqdm(items, desc=label, total=total, delay=1, leave=False)


def _report_items[T](items: Iterable[T], label: str, total: int | None, listener: ProgressListener) -> Iterator[T]:
    for index, item in enumerate(items):
        listener(label, index / total if total else None)
        yield item
