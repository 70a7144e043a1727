"""Return freed memory to the operating system."""

import sys
lazy import ctypes

lazy import pyarrow as pa


def release_free_memory() -> None:
    """Trim Arrow's memory pool, and the heap of glibc, which retains freed arrays of up to 32 MB for each thread."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim_heap := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim_heap(0)
