"""Control of the threads that matrix products use."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController


class _SingleThreadedBlas:
    """Limits BLAS to one thread, for code that already runs on all cores or has only small products.

    The limit is process-wide, so it is reference-counted and restored when the last context exits.
    """

    def __init__(self) -> None:
        self._module_count = 0
        self._lock = threading.Lock()
        self._reference_count = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._reference_count:
                if self._module_count != len(sys.modules):  # an import may have loaded a BLAS: SciPy has its own
                    self._module_count = len(sys.modules)
                    self._controller = ThreadpoolController()
                self._limiter = self._controller.limit(limits=1, user_api="blas")
            self._reference_count += 1
        try:
            yield
        finally:
            with self._lock:
                self._reference_count -= 1
                if not self._reference_count:
                    self._limiter.restore_original_limits()


limit_blas_threads = _SingleThreadedBlas()
