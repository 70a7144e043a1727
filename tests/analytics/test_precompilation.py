"""The child process that compiles the demo's kernels."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

from assocnet.analytics import precompilation
from assocnet.analytics.numerics.compiler_process import start_compiler_process, wait_for_module


def test_waiting_for_a_module_returns_after_the_child_has_reported_it():
    script = "import time; print('first', flush=True); time.sleep(0.2); open('second', 'w'); print('second')"
    start_compiler_process(script, ["first", "second"])
    wait_for_module("second")
    assert Path("second").exists()
    wait_for_module("first")


def test_waiting_for_a_module_returns_after_the_child_has_failed():
    start_compiler_process("import time; time.sleep(0.2); open('started', 'w'); 1 / 0", ["first", "second"])
    wait_for_module("second")
    assert Path("started").exists()
    wait_for_module("first")


@pytest.mark.parametrize(("thread_count", "is_empty", "process_count"), [(2, True, 1), (1, True, 0), (2, False, 0)])
def test_a_child_starts_only_for_an_empty_cache_and_a_second_core(thread_count, is_empty, process_count, monkeypatch):
    scripts = []
    monkeypatch.setattr(precompilation, "THREAD_COUNT", thread_count)
    monkeypatch.setattr(precompilation, "has_empty_cache", lambda kernel: is_empty)
    monkeypatch.setattr(precompilation, "start_compiler_process", lambda script, names: scripts.append(script))
    precompilation.precompile_kernels.__wrapped__()
    assert len(scripts) == process_count


@pytest.mark.parametrize("module_name", precompilation.COMPILERS)
def test_each_compiler_function_loads_a_kernel_of_its_module(module_name):
    precompilation.COMPILERS[module_name]()
    kernels = [value for value in vars(sys.modules[module_name]).values() if isinstance(value, Dispatcher)]
    assert any(kernel.signatures for kernel in kernels if kernel.py_func.__module__ == module_name)


@pytest.mark.slow
@pytest.mark.skipif(precompilation.THREAD_COUNT == 1, reason="needs a second core")
def test_the_first_demo_compiles_no_kernel_of_the_modules_that_the_child_compiles():
    """Otherwise the argument types differ, and the demo waits for the child and then compiles again."""
    script = (
        "from numba.core import event; from assocnet.cli import main\n"
        "with event.install_recorder('numba:compile') as recorder: main(['demo'], standalone_mode=False)\n"
        "print(*{item.data['dispatcher'].py_func.__module__ for _, item in recorder.buffer})"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path("kernels").resolve())}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    module_names = set(output.splitlines()[-1].split())
    assert "assocnet.analytics.structure.pagerank" in module_names
    assert not module_names & set(precompilation.COMPILERS)
