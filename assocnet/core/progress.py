"""Progress bars. They appear on a terminal only, after one second."""

import sys
from collections.abc import Iterable

lazy from tqdm import tqdm


def track_progress[T](items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `items` with a progress bar on standard error."""
    if not getattr(sys.stderr, "isatty", bool)():  # even a disabled bar starts a process, which tracks its lock
        return items
    return tqdm(items, desc=label, total=total, delay=1, leave=False)
