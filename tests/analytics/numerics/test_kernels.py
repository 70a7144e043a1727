"""The disk cache of compiled kernels."""

import numpy as np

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
