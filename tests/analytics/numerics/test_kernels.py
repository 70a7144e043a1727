"""The disk cache of compiled kernels."""

import numpy as np

from assocnet.analytics.numerics import kernels
from assocnet.analytics.numerics.kernels import compile_kernel
from assocnet.core import version
from tests.helpers import write_file


def test_a_new_package_version_recompiles_a_kernel_whose_own_file_is_unchanged(monkeypatch):
    """The kernel's global stands for code from another file, which Numba's own key does not cover."""
    path = write_file("scaling.py", "def scale_sum(values):\n    return FACTOR * values[0]\n").absolute()

    def run_kernel(factor):
        namespace = {"__name__": __name__, "FACTOR": factor}
        exec(compile(path.read_bytes(), path, "exec"), namespace)
        return compile_kernel(namespace["scale_sum"])(np.ones(1))

    assert run_kernel(2) == 2
    assert run_kernel(3) == 2
    monkeypatch.setattr(version, "__version__", "999")
    assert run_kernel(3) == 3


def test_a_cached_kernel_contains_the_subroutines_that_it_calls():
    source = (
        "@compile_inline\ndef get_square(value):\n    return value * value\n"
        "@compile_subroutine\ndef get_norm(values):\n    return get_square(values[0]) + get_square(values[1])\n"
        "@compile_kernel\ndef subtract_norms(values):\n    return get_norm(values[1:]) - get_norm(values)\n"
    )
    path = write_file("norms.py", source).absolute()
    for has_empty_cache in (True, False):
        namespace = vars(kernels) | {"__name__": __name__}
        exec(compile(source, path, "exec"), namespace)
        kernel = namespace["subtract_norms"]
        assert kernels.has_empty_cache(kernel) == has_empty_cache
        assert kernel(np.array([1.0, 2.0, 5.0])) == 24
        assert bool(kernel.stats.cache_misses) == has_empty_cache
