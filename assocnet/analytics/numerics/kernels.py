"""Compile Numba kernels that release the GIL, and prepare their arrays."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast, override

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from scipy import sparse

from assocnet.analytics.numerics.compiler_process import wait_for_module
from assocnet.analytics.numerics.linking import SubroutineCompiler
from assocnet.core import version

Adjacency = tuple[np.ndarray, np.ndarray]  # `indptr` and `indices` of a compressed sparse matrix

_CACHE_LINE_BYTES = 64
_register_subroutine = partial(register_jitable, error_model="numpy", pipeline_class=SubroutineCompiler)


class _VersionedCache(FunctionCache):
    """A cache whose key includes the package's version.

    Numba checks only the kernel's own file, so it would keep the old code of a function inlined from another file.
    """

    @override
    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(sig, codegen), version.__version__)

    @override
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Omit the refresh of the context, which imports the whole compiler. Machine code needs only the runtime."""
        wait_for_module(self._py_func.__module__)
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def is_empty(self) -> bool:
        """Return whether no signature is cached for this source file and this version of the package."""
        return all(key[-1] != version.__version__ for key in self._cache_file._load_index())


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` with Numba on its first call, and cache the machine code on disk.

    The cache is beside the source or in the user's cache directory. If neither is writable, each process compiles.
    """
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)  # type: ignore[call-overload]
    with suppress(RuntimeError):
        kernel._cache = _VersionedCache(function)
    return cast(F, kernel)


def has_empty_cache(kernel: Any) -> bool:
    """Return whether `kernel` has a writable cache, and no machine code in it."""
    cache = getattr(kernel, "_cache", None)
    return isinstance(cache, _VersionedCache) and cache.is_empty()


def compile_inline[F: Callable[..., Any]](function: F) -> F:
    """Let kernels call `function`, and inline it there. A call from Python runs it uncompiled.

    This compiles faster than a kernel, and the call does not count references to its array arguments.
    """
    return cast(F, _register_subroutine(forceinline=True)(function))


def compile_subroutine[F: Callable[..., Any]](function: F) -> F:
    """Like `compile_inline`, but a kernel with several calls of a long `function` compiles only one copy."""
    return cast(F, _register_subroutine()(function))


@compile_inline
def fill_vector(vector: np.ndarray, value: float) -> None:
    """Set `vector[:] = value`. Numba takes several times as long to compile that statement."""
    for index in range(len(vector)):
        vector[index] = value


def to_adjacency(matrix: sparse.csr_array | sparse.csc_array) -> Adjacency:
    """Return `indptr` and `indices` with fixed dtypes, so that each kernel is compiled only once.

    Unsigned indices let Numba omit its check for negative indices.
    """
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)


def allocate_aligned(row_count: int, column_count: int, dtype: type[np.generic]) -> np.ndarray:
    """Return an uninitialised matrix that starts at a cache line, which NumPy does not guarantee."""
    buffer = np.empty(row_count * column_count + _CACHE_LINE_BYTES, dtype)
    offset = -buffer.ctypes.data % _CACHE_LINE_BYTES // buffer.itemsize
    return buffer[offset : offset + row_count * column_count].reshape(row_count, column_count)
