"""A Numba pipeline for functions that only kernels call.

By default, Numba optimises such a function and generates machine code that is never run. Each caller then optimises
the vectorised and unrolled loops again, which takes about three times as long as optimising the original loops.
"""

from types import SimpleNamespace
from typing import Any, override

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    """LLVM code that is linked into its callers without module passes, and is never added to the execution engine."""

    @override
    def _optimize_final_module(self) -> None:
        pass

    @override
    def _finalize_final_module(self) -> None:
        self._finalized = True

    @override
    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0  # as for every function without a Python wrapper

    @property
    @override
    def codegen(self) -> Any:
        """Without machine code, there is no global variable for the address of the function's environment."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class SubroutineCompiler(Compiler):
    """The `pipeline_class` of a function that is optimised only as a part of its callers."""

    @override
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
