"""The process entry point defers garbage collection only during start-up."""

import subprocess
import sys

SCRIPT = """
import gc
from assocnet.__main__ import GC_THRESHOLD, STARTUP_GC_THRESHOLD, defer_garbage_collection

defer_garbage_collection()
defer_garbage_collection()
assert gc.get_threshold()[0] == STARTUP_GC_THRESHOLD
containers = [[] for _ in range(2 * STARTUP_GC_THRESHOLD)]
assert gc.get_threshold()[0] == GC_THRESHOLD
assert gc.callbacks == []
"""


def test_first_collection_lowers_the_threshold():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
