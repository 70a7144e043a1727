"""python -m benchmarks [NAME…] [--seed N]

`entry_points` takes a size and an engine: entry_points:study, entry_points:study:neo4j. Other benchmarks with
an option: release:survey, release:tenfold:report, loading:embedded, loading:neo4j, thesaurus:quarter,
thesaurus:cluster, collecting:speed, collecting:failures.
"""

import argparse
import importlib
import os
import secrets
import tempfile
from pathlib import Path

BENCHMARK_NAMES = [
    "release",
    "loading",
    "reading",
    "structure",
    "siblings",
    "embeddings",
    "nearest",
    "thesaurus",
    "comparison",
    "group_networks",
    "themes",
    "estimators",
    "reliability",
    "pairs",
    "bleaching",
    "ui",
    "collecting",
    "entry_points",
]

# These variables select slower BLAS kernels or disable the bytecode cache, which would distort every timing.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(variable, None)
parser = argparse.ArgumentParser()
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARK_NAMES))
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
arguments = parser.parse_args()
print(f"seed {arguments.seed}, {os.cpu_count()} cores")
for name, *options in (item.split(":") for item in arguments.names or BENCHMARK_NAMES):
    with tempfile.TemporaryDirectory() as working_directory:
        importlib.import_module(f"benchmarks.{name}").run_benchmark(Path(working_directory), arguments.seed, *options)
