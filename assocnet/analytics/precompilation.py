"""Compile the kernels of the demo on a second core, by calling them with tiny inputs in a child process.

The parent meanwhile imports its libraries, reads the study, and compiles the other kernels.
"""

import functools
import gc

import numpy as np
from scipy import sparse
lazy import pandas as pd

from assocnet.analytics.numerics.compiler_process import start_compiler_process
from assocnet.analytics.numerics.kernels import has_empty_cache
from assocnet.analytics.numerics.threads import THREAD_COUNT
from assocnet.analytics.powerlaw.zeta import fit_samples
lazy from assocnet.analytics.comparison.design import Design
lazy from assocnet.analytics.comparison.divergence import Divergence
lazy from assocnet.analytics.numerics.nearest import nearest_neighbours
lazy from assocnet.analytics.siblings.average_linkage import compute_average_linkage
lazy from assocnet.analytics.siblings.contexts import Contexts


@functools.cache
def precompile_kernels() -> None:
    """Start the child process, at most once, if there is a second core and the kernel cache is empty."""
    if THREAD_COUNT > 1 and has_empty_cache(fit_samples):
        start_compiler_process(f"import {__name__} as module; module.compile_modules()", COMPILERS)


def compile_modules() -> None:
    """Run `COMPILERS`, and print each module's name when its kernels are cached."""
    gc.disable()  # the process is short-lived, and Numba allocates many containers
    for module_name, compile_module in COMPILERS.items():
        compile_module()
        print(module_name, flush=True)


def _compile_power_law() -> None:
    fit_samples(np.array([1.0, 2.0]), np.array([[2, 1, 0]]), np.empty(0), np.inf, stop_at_first=False)


def _compile_average_linkage() -> None:
    counts = sparse.csr_array(np.ones((2, 2)))
    words = pd.Index(["a", "b"])
    compute_average_linkage(Contexts(words, np.ones(2), counts, counts, words))


def _compile_search() -> None:
    nearest_neighbours(np.eye(2))


def _compile_divergence() -> None:
    codes = np.arange(2)
    zeros = np.zeros_like(codes)
    Divergence(Design.from_answers(zeros, codes, codes, zeros), codes).score_observed()


# In the order in which the demo uses them. With these, the child finishes at about the time the parent needs the last.
COMPILERS = {
    "assocnet.analytics.powerlaw.zeta": _compile_power_law,
    "assocnet.analytics.siblings.average_linkage": _compile_average_linkage,
    "assocnet.analytics.numerics.nearest": _compile_search,
    "assocnet.analytics.comparison.divergence": _compile_divergence,
}
