"""A child process that fills the kernels' disk cache while this process does other work.

The child prints a module's name when it has cached that module's kernels. If it fails, this process compiles them.
"""

import atexit
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
lazy import subprocess

_pending_modules: dict[str, Iterator[str]] = {}  # module name -> the output of the process that compiles it


def start_compiler_process(script: str, module_names: Iterable[str]) -> None:
    """Run the Python `script`, which compiles the kernels of `module_names`. It is terminated when Python exits."""
    with suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", script],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        atexit.register(_terminate_process, process)
        _pending_modules.update(dict.fromkeys(module_names, iter(process.stdout or ())))


def wait_for_module(module_name: str) -> None:
    """Block while a child process has yet to compile the kernels of `module_name`. Numba serialises the calls."""
    while output := _pending_modules.get(module_name):
        _pending_modules.pop(next(output, module_name).strip(), None)


def _terminate_process(process: subprocess.Popen[str]) -> None:
    with process:
        process.terminate()
