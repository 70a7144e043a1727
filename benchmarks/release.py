"""Whole commands, compared with version 0.2.0: `release`, or one part of `PARTS`, such as `release:survey`.

`release:tenfold:report` times only the part's commands whose names start with `report`.

`ASSOCNET_RELEASE` is a checkout of 0.2.0, which runs on this interpreter and its libraries. Without the variable, the
release commit is extracted from this repository. Each version reads graphs that it built. `ASSOCNET_GRAPHS` is a
directory that keeps those graphs between runs.

Every command runs in a new process that may use all cores. The versions take turns, and each one's fastest run counts.
Except in `demo`, a run that compiled a kernel is repeated.
"""

import compileall
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd

import assocnet
from benchmarks.harness import DATA, get_politics_arguments, measure_command
from benchmarks.study import SHAPES, simulate

CURRENT = "assocnet"
RELEASE = "0.2.0"
RELEASE_COMMIT = "515eed7"
REPOSITORY = Path(__file__).resolve().parents[1]
REPEAT_COUNT = 3  # runs of each version, in turn, whose minima are compared
MAX_REPEATED_SECONDS = 100  # for both versions together

# Prints the seconds until the page has arrived, and until its images have. Version 0.2.0 embeds them in the page.
STIMULUS_SCREEN_SCRIPT = r"""
import html, json, re, sys, time, urllib.parse
import assocnet
from assocnet.web.explorer import create_explorer

with assocnet.open(sys.argv[1]) as network:
    client = create_explorer(network._manager).test_client()
    url = "/stimulus?word=welfare"
    start_time = time.perf_counter()
    page = client.get(url)
    page_seconds = time.perf_counter() - start_time
    sources = re.findall(r'<img[^>]* src="([^"]+)"', page.text)
    assert page.status_code == 200 and sources, page.text
    for source in sources:
        if not source.startswith("data:"):
            assert client.get(urllib.parse.urljoin(url, html.unescape(source))).status_code == 200, source
    print(json.dumps({"page": page_seconds, "page and figures": time.perf_counter() - start_time}))
"""


class Comparison:
    """Runs commands in both versions. Each version has its own current directory, for its outputs."""

    def __init__(self, working_directory, seed, name_prefix):
        self.working_directory = working_directory
        self.seed = seed
        self.name_prefix = name_prefix
        self.checkouts = {CURRENT: REPOSITORY, RELEASE: get_release_checkout(working_directory)}
        for version, checkout in self.checkouts.items():
            (working_directory / version).mkdir()
            compileall.compile_dir(checkout / "assocnet", quiet=1)  # as pip does

    def run_python(self, version, *arguments, **variables):
        """Measure one Python process, with the additional environment `variables`."""
        variables |= {"PYTHONPATH": self.checkouts[version], "NUMBA_DEBUG_CACHE": 1}
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        directory = self.working_directory / version
        return measure_command(sys.executable, "-P", *arguments, directory=directory, environment=environment)

    def run_command(self, version, *arguments, **variables):
        return self.run_python(version, "-m", "assocnet", *arguments, **variables)

    def compare_runs(self, name, run_version, is_compilation_timed=False):
        """Print the measurements of `run_version` for both versions, and return them by version, if selected."""
        if not name.startswith(self.name_prefix):
            return {}
        runs = {version: [] for version in self.checkouts}
        for _ in range(REPEAT_COUNT):
            for version, version_runs in runs.items():
                result = run_version(version)
                if not is_compilation_timed and any(line.startswith("[cache] data saved") for line in result.lines):
                    result = run_version(version)
                version_runs.append(result)
            if sum(version_runs[-1].seconds for version_runs in runs.values()) > MAX_REPEATED_SECONDS:
                break
        results = {version: min(version_runs, key=attrgetter("seconds")) for version, version_runs in runs.items()}
        for version, result in results.items():
            usage = f"{result.cpu_seconds:.1f} s of CPU, {result.peak_gigabytes:.2f} GB"
            print(f"{name}, {version}: {result.seconds:.1f} s, {usage}", flush=True)
        current, release = results.values()
        memory_ratio = current.peak_gigabytes / release.peak_gigabytes
        print(f"{name}: {release.seconds / current.seconds:.2f} times as fast, {memory_ratio:.2f} of the memory")
        return results

    def compare_commands(self, graph_paths, *command_lines):
        for line in command_lines:
            self.compare_runs(
                line, lambda version, line=line: self.run_command(version, *line.split(), "--db", graph_paths[version])
            )

    def get_graphs(self, name, list_build_arguments):
        """Return each version's path of the graph `name`, which that version builds if it does not exist."""
        directory = Path(os.environ.get("ASSOCNET_GRAPHS") or self.working_directory).resolve()
        directory.mkdir(parents=True, exist_ok=True)
        paths = {version: directory / f"{name}-{version}.db" for version in self.checkouts}
        for version, path in paths.items():
            if not path.exists():
                self.run_command(version, "build", *list_build_arguments(), "--db", path)
        return paths

    def write_study(self, size):
        path = self.working_directory / f"{size}.csv"
        simulate(*SHAPES[size], self.seed).to_csv(path, index=False)
        return path


def get_release_checkout(working_directory):
    if location := os.environ.get("ASSOCNET_RELEASE"):
        return Path(location).resolve(strict=True)
    archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", RELEASE_COMMIT, "assocnet"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as file:
        file.extractall(working_directory / "release")
    return working_directory / "release"


def parse_json_line(result):
    return json.loads(next(line for line in result.lines if line.startswith("{")))


def find_stimulus(graph_path):
    """Return the stimulus with the most answers."""
    with assocnet.open(graph_path) as network:
        cypher = "MATCH (w:Word) WHERE w.is_stimulus RETURN w.text AS word ORDER BY w.answers DESC, w.text LIMIT 1"
        return network.query(cypher)["word"].item()


def check_graphs(paths):
    """Check that both versions stored the same pairs and PageRanks."""
    pairs = []
    pageranks = []
    for path in paths:
        with assocnet.open(path) as network:
            pairs.append(network.query("MATCH ()-[a:ASSOCIATES]->() RETURN count(a) AS pairs, sum(a.count) AS answers"))
            pageranks.append(network.query("MATCH (w:Word) RETURN w.pagerank AS value ORDER BY w.text")["value"])
    pd.testing.assert_frame_equal(*pairs)
    np.testing.assert_allclose(*pageranks, rtol=1e-3)


def compare_demo(comparison):
    """Time the first `demo`, with empty caches of Numba and assocnet. Matplotlib's list of fonts is not reset."""

    def run_demo(version):
        directory = Path(tempfile.mkdtemp(dir=comparison.working_directory))
        caches = {"NUMBA_CACHE_DIR": directory / "kernels", "ASSOCNET_CACHE": directory / "cache"}
        return comparison.run_command(version, "demo", "--db", directory / "demo.db", **caches)

    comparison.run_python(CURRENT, "-c", "import matplotlib.font_manager")
    comparison.compare_runs("first demo", run_demo, is_compilation_timed=True)


def compare_survey(comparison):
    paths = comparison.get_graphs("politics", get_politics_arguments)
    command_lines = ["report report.html --force", "themes --plot themes.png", "compare --by party --themes"]
    comparison.compare_commands(paths, *command_lines)
    if results := comparison.compare_runs(
        "screen's process", lambda version: comparison.run_python(version, "-c", STIMULUS_SCREEN_SCRIPT, paths[version])
    ):
        current, release = map(parse_json_line, results.values())
        for name, seconds in current.items():
            ratio = release[name] / seconds
            print(f"Stimulus screen, {name}: {seconds:.2f} s, {RELEASE} {release[name]:.2f} s ({ratio:.2f}×)")
    if "run".startswith(comparison.name_prefix):
        time_unchanged_run(comparison)


def time_unchanged_run(comparison):
    """Compare a second `run` with `status`, in this version only: 0.2.0 has no `run`."""
    comparison.run_command(CURRENT, "init", *get_politics_arguments(has_valence=False))
    with (comparison.working_directory / CURRENT / "assocnet.toml").open("a") as file:
        file.write('\n[[analysis]]\ncommand = "themes"\noutput = ["results/themes.csv", "results/themes.png"]\n')
        file.write('\n[[analysis]]\ncommand = "compare"\nby = "party"\noutput = "results/party.csv"\n')
    comparison.run_command(CURRENT, "run")
    durations = [
        [comparison.run_command(CURRENT, command).seconds for command in ("run", "status")] for _ in range(REPEAT_COUNT)
    ]
    run_seconds, status_seconds = np.min(durations, axis=0)
    print(f"second run: {run_seconds:.2f} s, status {status_seconds:.2f} s ({run_seconds / status_seconds:.2f}×)")


def compare_datasets(comparison):
    paths = comparison.get_graphs("usfeat", lambda: [f"--dataset={name}={DATA / name}/*" for name in ("usf", "eat")])
    comparison.compare_commands(paths, "compare --by dataset")


def compare_study(comparison):
    """Time the build in both versions, and then some commands."""
    study_path = comparison.write_study("study")
    paths = {version: comparison.working_directory / version / "study.db" for version in comparison.checkouts}
    if results := comparison.compare_runs(
        "build", lambda version: comparison.run_command(version, "build", study_path, "--force", "--db", paths[version])
    ):
        for version, result in results.items():
            print(f"stages, {version}: {parse_json_line(result)['stages']}")
        check_graphs(paths.values())
    else:
        paths = comparison.get_graphs("study", lambda: [study_path])
    neighbours = f"neighbours {find_stimulus(paths[CURRENT])} --by gender"
    comparison.compare_commands(paths, "compare --by gender", "network --undirected", neighbours)


def compare_tenfold(comparison):
    paths = comparison.get_graphs("tenfold", lambda: [comparison.write_study("tenfold")])
    neighbours = f"neighbours {find_stimulus(paths[CURRENT])} --by gender"
    comparison.compare_commands(paths, neighbours, "evaluate --by gender", "report report.html --force")


def compare_types(comparison):
    """Time `types` on USF with the English WordNet: with an empty cache directory, then with the cached wordnet."""
    paths = comparison.get_graphs("usf-pairs", lambda: [DATA / "usf/*", "--only", "load"])
    arguments = ["types", "--thesaurus", DATA / "thesauri/oewn.xml.gz", "--format", "csv", "--db"]

    def run_types(version, is_first_call=False):
        cache_directory = comparison.working_directory / version / "cache"
        if is_first_call:
            shutil.rmtree(cache_directory, ignore_errors=True)
        return comparison.run_command(version, *arguments, paths[version], ASSOCNET_CACHE=cache_directory)

    for results in (
        comparison.compare_runs("types, first call", lambda version: run_types(version, is_first_call=True)),
        comparison.compare_runs("types, second call", run_types),
    ):
        lines = [line for result in results.values() for line in result.lines if ",any_relation," in line]
        assert len(lines) == len(results), f"Expected one any_relation row from each version, not {lines}."
        shares = [float(line.split(",")[2]) for line in lines]
        np.testing.assert_allclose(shares, shares[::-1], rtol=1e-3)


PARTS = {
    "demo": compare_demo,
    "survey": compare_survey,
    "datasets": compare_datasets,
    "types": compare_types,
    "study": compare_study,
    "tenfold": compare_tenfold,
}
REAL_DATA_PARTS = {"survey", "datasets", "types"}


def run_benchmark(working_directory, seed, part=None, name_prefix=""):
    """Print each command's wall time, CPU time and peak memory in both versions."""
    comparison = Comparison(working_directory, seed, name_prefix)
    for name in [part] if part else [name for name in PARTS if DATA.is_dir() or name not in REAL_DATA_PARTS]:
        print(f"== {name}", flush=True)
        PARTS[name](comparison)
