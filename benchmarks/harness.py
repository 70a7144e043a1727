"""Timing and memory measurement for the benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import assocnet
lazy from tests.helpers import POLITICS

DATA = Path(os.environ.get("ASSOCNET_DATA") or Path(__file__).resolve().parents[2] / "shared/data").resolve()


def get_politics_arguments(has_valence=True):
    """Return the arguments of `build` for the politics survey. `init` accepts those without the words' valence."""
    options = [f"--wide={item}" for item in POLITICS["wide"]]
    options += [f"--attribute={name}={column}" for name, column in POLITICS["attribute"].items()]
    if has_valence:
        options += [f"--word-table={DATA / 'valence/*.csv*'}", "--word-property=valence=V.Mean.Sum"]
    return [DATA / "politics-survey/*.csv*", *options]


def time_call(function, clock=time.perf_counter):
    """Return the duration of one call, by default on the wall clock."""
    start_time = clock()
    function()
    return clock() - start_time


def compare_timings(name, assocnet_function, baselines, repeats=3):
    """Time the functions in alternation, print the minima, and return all durations by label."""
    times = {label: [] for label in ["assocnet", *baselines]}
    for _ in range(repeats):
        for label, function in ({"assocnet": assocnet_function} | baselines).items():
            times[label].append(time_call(function))
    print_timings(name, times)
    return times


def print_timings(name, times):
    """Print the minimum of each label's durations, and its ratio to that of `assocnet`."""
    minima = {label: min(durations) for label, durations in times.items()}
    reference = minima.pop("assocnet")
    comparisons = "".join(f"; {label} {value:.3f} s ({value / reference:.2f}×)" for label, value in minima.items())
    print(f"{name}: assocnet {reference:.3f} s{comparisons}", flush=True)


class ProcessResult(NamedTuple):
    """The measurements and the output of one command."""

    seconds: float
    cpu_seconds: float
    peak_gigabytes: float
    lines: list[str]


# A small intermediate process, because a child's ru_maxrss starts at its parent's resident size.
_MEASURE_SCRIPT = """
import json, resource, subprocess, sys, time
start_time = time.perf_counter()
status = subprocess.call(sys.argv[1:])
seconds = time.perf_counter() - start_time
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("\\nmeasurements:", json.dumps([seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9]))
sys.exit(status)
"""


def measure_command(*arguments, directory=None, environment=None):
    """Run a command in `directory`, and measure it. Raise RuntimeError if it fails."""
    command = [sys.executable, "-c", _MEASURE_SCRIPT, *map(str, arguments)]
    process = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        cwd=directory,
        env=environment,
    )
    if process.returncode:
        raise RuntimeError(process.stdout)
    output, _, measurements = process.stdout.rpartition("\nmeasurements:")
    return ProcessResult(*json.loads(measurements.splitlines()[0]), output.splitlines())


def measure_process(*arguments):
    """Run Python in a subprocess, and return its duration in seconds, its peak memory in GB and its output lines."""
    result = measure_command(sys.executable, *arguments)
    return result.seconds, result.peak_gigabytes, result.lines


@contextmanager
def mount_tmpfs(directory, kilobytes):
    """Mounting requires root."""
    directory.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", directory], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", directory], check=True)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def start_server(working_directory, heap=None):
    """Start an empty Neo4j under `working_directory`, and return the server and its address."""
    os.environ["ASSOCNET_HOME"] = str(working_directory / "server")
    os.environ.pop("NEO4J_PASSWORD", None)
    server = assocnet.LocalServer()
    return server, server.start(port=find_free_port(), heap=heap)["db"]
