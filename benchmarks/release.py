"""Whole commands, compared with version 0.1.0: `release` at study size, or `release:tenfold`.

`ASSOCNET_RELEASE` is the `assocnet` executable of an installed 0.1.0, or a checkout of it. A checkout runs on this
interpreter and its libraries. Without the variable, the release commit is extracted from this repository. Every
command is timed once, in a new process that may use all cores; both versions compile their kernels beforehand.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import assocnet
from benchmarks.harness import DATA, measure_command
from benchmarks.study import simulate

RELEASE_COMMIT = "4b9becc"
REPOSITORY = Path(__file__).resolve().parents[1]
SHAPES = {"study": (5000, 100, 1213), "tenfold": (50_000, 100, 12_000)}
WARM_UP_SHAPES = {"assocnet": (2500, 100, 900), "0.1.0": (300, 40, 60)}
BUILD_TIMEOUT_SECONDS = 1800
COMMAND_TIMEOUT_SECONDS = 90


def get_checkout_command(checkout):
    """Return the command that runs the package in the directory `checkout`, and not the installed one."""
    script = (
        "import sys; sys.path.insert(0, sys.argv.pop(1)); from assocnet.cli import main; main(prog_name='assocnet')"
    )
    return [sys.executable, "-c", script, checkout]


def get_release_command(working_directory):
    """Return the command that runs 0.1.0."""
    if location := os.environ.get("ASSOCNET_RELEASE"):
        path = Path(location).resolve(strict=True)
        return get_checkout_command(path) if path.is_dir() else [path]
    archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", RELEASE_COMMIT, "assocnet"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as file:
        file.extractall(working_directory / "release")
    return get_checkout_command(working_directory / "release")


def write_study(path, shape, seed):
    """Write a simulated study, and return the arguments of each timed command by name."""
    study = simulate(*shape, seed)
    study.to_csv(path, index=False)
    return {
        "build": ["build", path],
        "compare --by gender": ["compare", "--by", "gender"],
        "network --undirected": ["network", "--undirected"],
        "neighbours WORD --by gender": ["neighbours", study["stimulus"].iloc[0], "--by", "gender"],
    }


def warm_up(command, shape, directory):
    """Compile the kernels. `neighbours` uses those of `build`."""
    directory.mkdir()
    build, compare, network, _ = write_study(directory / "study.csv", shape, 0).values()
    for arguments in ([*build, "--stability-resamples", 0], compare, network):
        measure_command(*command, *arguments, "--db", directory / "study.db")


def check_graphs(paths):
    """Check that both versions stored the same pairs and PageRanks. Their embeddings differ by design."""
    pairs = []
    pageranks = []
    for path in paths:
        with assocnet.open(path) as network:
            pairs.append(network.query("MATCH ()-[a:ASSOCIATES]->() RETURN count(a) AS pairs, sum(a.count) AS answers"))
            pageranks.append(network.query("MATCH (w:Word) RETURN w.pagerank AS value ORDER BY w.text")["value"])
    pd.testing.assert_frame_equal(*pairs)
    np.testing.assert_allclose(*pageranks, rtol=1e-3)


def compare_command(name, arguments, versions, database_paths, timeout):
    """Print the measurements of one command in both versions, and return their results by version."""
    results = {}
    for version, command in versions.items():
        result = results[version] = measure_command(
            *command, *arguments, "--db", database_paths[version], timeout=timeout
        )
        outcome = "timed out after " if result.is_timed_out else ""
        print(
            f"{name}, {version}: {outcome}{result.seconds:.1f} s, {result.cpu_seconds:.1f} s of CPU, "
            f"{result.peak_gigabytes:.2f} GB",
            flush=True,
        )
        if name == "build" and not result.is_timed_out:
            print(f"  stages: {json.loads(next(line for line in result.lines if line.startswith('{')))['stages']}")
    bound = "at least " if results["0.1.0"].is_timed_out else ""
    print(f"{name}: {bound}{results['0.1.0'].seconds / results['assocnet'].seconds:.2f} times as fast", flush=True)
    return results


def compare_types(working_directory, versions):
    """Time `types` on USF with the English WordNet: with an empty cache directory, then with the cached wordnet."""
    database_paths = {version: working_directory / f"usf-{version}.db" for version in versions}
    for version, command in versions.items():
        sources = sorted((DATA / "usf").iterdir())
        measure_command(*command, "build", *sources, "--only", "load", "--db", database_paths[version])
    arguments = ["types", "--thesaurus", DATA / "thesauri/oewn.xml.gz", "--format", "csv"]
    for name in ("types, first call", "types, second call"):
        results = compare_command(name, arguments, versions, database_paths, COMMAND_TIMEOUT_SECONDS)
        shares = [
            float(line.split(",")[2])
            for result in results.values()
            for line in result.lines
            if ",any_relation," in line
        ]
        assert len(shares) == len(versions), f"Expected one any_relation row from each version, not {shares}."
        np.testing.assert_allclose(*shares, rtol=1e-3)


def run_benchmark(working_directory, seed, size="study"):
    """Print each command's wall time, CPU time and peak memory in both versions."""
    versions = {"assocnet": get_checkout_command(REPOSITORY), "0.1.0": get_release_command(working_directory)}
    for version, command in versions.items():
        warm_up(command, WARM_UP_SHAPES[version], working_directory / version)
    database_paths = {version: working_directory / f"{version}.db" for version in versions}
    for name, arguments in write_study(working_directory / "study.csv", SHAPES[size], seed).items():
        if size == "tenfold" and name.startswith("neighbours"):
            continue
        timeout = BUILD_TIMEOUT_SECONDS if name == "build" else COMMAND_TIMEOUT_SECONDS
        compare_command(name, arguments, versions, database_paths, timeout)
    check_graphs(database_paths.values())
    if size == "study" and DATA.is_dir():
        with mock.patch.dict(os.environ, ASSOCNET_CACHE=str(working_directory / "cache")):
            compare_types(working_directory, versions)
