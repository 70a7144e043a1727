"""Stress tests of builds. pytest runs a few seeded cases; `python -m tests.endurance [NAME…]` runs the long ones."""

import collections
import importlib
import logging
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import pytest
from neo4j.exceptions import DatabaseError

import assocnet
from assocnet.graph.engines import open_store
from assocnet.graph.neo4j import log_repair
from assocnet.graph.neo4j.connection import open_driver
from assocnet.simulated import simulate
from benchmarks import study
from benchmarks.harness import mount_tmpfs
from tests.helpers import ROOT, find_free_port
from tests.loaders import fuzzing

PROCESS_CONTEXT = multiprocessing.get_context("forkserver")
PROCESS_CONTEXT.set_forkserver_preload(
    ["assocnet.pipeline.project", "assocnet.pipeline.build", "assocnet.analytics.siblings.tree"]
)
BUILD_COMMAND = [sys.executable, "-m", "assocnet", "build"]
ANSWER_COUNTS = {"a.csv": 1_600, "b.csv": 2_400}
ANSWERS_PER_RESPONDENT = 40
COUNT_QUERY = "MATCH (:Word)-[r:RESPONSE]->(:Word) RETURN count(r) AS n"
CONTENT_QUERIES = [
    "MATCH (w:Word) RETURN w ORDER BY w.text",
    "MATCH (a:Word)-[r:ASSOCIATES]->(b) RETURN a.text AS s, b.text AS t, r ORDER BY s, t",
    "MATCH (a:Word)-[:MEMBER_OF]->(b) RETURN a.text AS s, b ORDER BY s",
    "MATCH (a:Word)-[r:RESPONSE]->(b) RETURN a.text AS s, b.text AS t, r ORDER BY s, r.respondent",
]
# Megabytes left free, and seconds after the first staged node at which the disk fills (None: before the build).
FULL_DISK_CASES = [(0, None), (80, None), (60, 0), (0, 0), (0, 0.3), (0, 0.6)]
READER_PAUSE_SECONDS = 0.005  # leaves the builds a core
READER_QUERIES = [(COUNT_QUERY, {}), ("top_reactions", {"word": "doctor"})]


def build_graph(path, db, environment=None):
    os.environ.update(environment or {})
    assocnet.build(path, db, only="siblings", min_count=2, force=True).close()


def start_build(path, db):
    process = PROCESS_CONTEXT.Process(target=build_graph, args=(Path(path).absolute(), db, dict(os.environ)))
    process.start()
    return process


def read_graph(db):
    """Return the answer count and the rows of each of CONTENT_QUERIES."""
    with assocnet.open(db) as network:
        tables = [network.query(cypher).to_numpy().tolist() for cypher in CONTENT_QUERIES]
        return [network.status()["answers"][0], *tables]


def prepare_studies(db):
    """Write and build each study in ANSWER_COUNTS, and return its graph's content by file name."""
    graphs = {}
    for name, answer_count in ANSWER_COUNTS.items():
        simulate(answer_count // ANSWERS_PER_RESPONDENT, seed=answer_count).to_csv(name, index=False)
        build_graph(name, db)
        graphs[name] = read_graph(db)
    return graphs


def count_staged_items(db):
    """Return the number of staging directories or temporary nodes that a build has left."""
    if "://" not in db:
        return len(list(Path(db).parent.glob(f".{Path(db).name}.assocnet-*")))
    with open_store(db) as store:
        return store.run_query("MATCH (n:AssocnetStaged|AssocnetOld|AssocnetGate) RETURN count(n)")[1][0][0]


def kill_builds(db, kill_count, seed):
    """Kill builds at random times, and count those that left the old graph, the new graph and staged data."""
    graphs = prepare_studies(db)
    rng = random.Random(seed)
    outcomes = collections.Counter()
    old_path = "b.csv"
    new_path = "a.csv"
    start_build(old_path, db).join()  # starts the fork server
    start_time = time.perf_counter()
    start_build(old_path, db).join()
    build_seconds = time.perf_counter() - start_time
    while outcomes["killed"] < kill_count:
        process = start_build(new_path, db)
        process.join(build_seconds * rng.uniform(0.1, 1.05))
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        graph = read_graph(db)
        assert graph in (graphs[old_path], graphs[new_path])
        if process.exitcode:
            outcomes["killed"] += 1
            outcomes["new" if graph == graphs[new_path] else "old"] += 1
            outcomes["staged"] += count_staged_items(db) > 0
        build_graph(new_path, db)
        assert read_graph(db) == graphs[new_path]
        assert count_staged_items(db) == 0
        old_path, new_path = new_path, old_path
    return dict(outcomes)


def read_during_rebuilds(db, rebuild_count):
    """Query while other processes rebuild. Count the results, and those that match neither study."""
    prepare_studies(db)
    network = assocnet.open(db)
    valid_results = []
    for name in ANSWER_COUNTS:
        build_graph(name, db)
        valid_results += [network.query(*query).to_json(orient="values") for query in READER_QUERIES]
    counts = collections.Counter(assocnet=0, assocnet_invalid=0)

    def run_rebuilds():
        for index in range(rebuild_count):
            start_build(list(ANSWER_COUNTS)[index % 2], db).join()

    def read_with_assocnet():
        while not rebuilds.done():
            for query in READER_QUERIES:
                counts["assocnet"] += 1
                counts["assocnet_invalid"] += network.query(*query).to_json(orient="values") not in valid_results
                time.sleep(READER_PAUSE_SECONDS)

    def read_with_driver():
        with open_driver(db) as driver, driver.session() as session:
            while not rebuilds.done():
                counts["driver"] += 1
                counts["driver_invalid"] += str(session.run(COUNT_QUERY).values()) not in valid_results
                time.sleep(READER_PAUSE_SECONDS)

    readers = [read_with_assocnet, read_with_driver] if "://" in db else [read_with_assocnet]
    with network, ThreadPoolExecutor(3) as executor:
        rebuilds = executor.submit(run_rebuilds)
        for future in [executor.submit(reader) for reader in readers]:
            future.result()
        assert len(network.history()) >= 4 + rebuild_count
    return dict(counts)


def kill_server_during_builds(server, kill_count):
    db = server.status()["db"]
    graphs = prepare_studies(db)
    study.simulate(1000).to_csv("large.csv", index=False)
    for index in range(kill_count):
        command = [*BUILD_COMMAND, "large.csv", "--only=load", "--db", db]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while not count_staged_items(db):
            time.sleep(0.02)
        time.sleep(0.3 * index)
        os.kill(server.status()["pid"], signal.SIGKILL)
        stderr = process.communicate()[1]
        assert process.returncode == 1, stderr
        assert "Traceback" not in stderr, stderr
        server.start()
        assert read_graph(db) == graphs["b.csv"]
        build_graph("b.csv", db)
        assert count_staged_items(db) == 0
    return f"the previous graph was intact after each of {kill_count} kills"


def build_on_full_disk():
    """Build on tmpfs file systems of several sizes. Mounting them requires root."""
    graphs = prepare_studies("reference.db")
    outcomes = collections.Counter()
    for free_kilobytes in (0, 16, 100, 400, 800, 1200, 2000, 4000, 30_000):
        total_kilobytes = Path("reference.db").stat().st_size // 1024 + 4 + free_kilobytes
        with mount_tmpfs(Path("disk"), total_kilobytes):
            Path("disk/a.db").write_bytes(Path("reference.db").read_bytes())
            command = [*BUILD_COMMAND, "a.csv", "--only=siblings", "--db=disk/a.db"]
            process = subprocess.run(command, capture_output=True, text=True, check=False)
            assert process.returncode in (0, 1), process.stderr
            assert "Traceback" not in process.stderr, process.stderr
            assert read_graph("disk/a.db") == graphs["b.csv" if process.returncode else "a.csv"]
            assert count_staged_items("disk/a.db") == 0
            outcomes["failed" if process.returncode else "built"] += 1
    return dict(outcomes)


def fill_disk(path, free_megabytes):
    """Append to `path` until `free_megabytes` remain on its file system."""
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while shutil.disk_usage(path.parent).free > free_megabytes * 10**6:
            file.write(bytes(10**6))


@contextmanager
def start_server_on_tmpfs():
    """Yield a second local server with a study and a user's node, the studies' graphs, and a path to fill its disk."""
    home = Path("neo4j-disk").absolute()
    filler = home / "filler"
    with mount_tmpfs(home, 900_000), mock.patch.dict(os.environ, ASSOCNET_HOME=str(home)):
        server = assocnet.LocalServer()
        try:
            db = start_server(server)
            graphs = prepare_studies(db)
            with open_driver(db) as driver:
                driver.execute_query("MATCH (w:Word {text: 'doctor'}) CREATE (:Note {text: 'mine'})-[:ABOUT]->(w)")
            yield server, graphs, filler
        except assocnet.AssocnetError as error:
            log_lines = (server.home / "logs/debug.log").read_text(errors="replace").splitlines()
            error.add_note("\n".join(line for line in log_lines if "ERROR" in line))  # the log is lost with the tmpfs
            raise
        finally:
            filler.unlink(missing_ok=True)
            server.stop()


def start_server(server):
    return server.start(port=find_free_port(), heap="512m", version=os.environ.get("ASSOCNET_TESTS_NEO4J"))["db"]


def check_user_node(db):
    with assocnet.open(db) as network:
        assert network.query("MATCH (:Note)-->(w:Word) RETURN w.text").values.tolist() == [["doctor"]]


def build_on_full_neo4j_disk(cases=FULL_DISK_CASES):
    """Build while the server's disk fills, then restart it and check the graph and a user's node."""
    outcomes = collections.Counter()
    study.simulate(1000).to_csv("large.csv", index=False)
    with start_server_on_tmpfs() as (server, graphs, filler):
        db = server.status()["db"]
        for free_megabytes, delay_seconds in cases:
            if delay_seconds is None:
                fill_disk(filler, free_megabytes)
            command = [*BUILD_COMMAND, "large.csv", "--only=load", "--force", "--db", db]
            process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            if delay_seconds is not None:
                fill_disk(filler, 400)  # so that the remainder fills quickly
                while not count_staged_items(db) and process.poll() is None:
                    time.sleep(0.02)
                time.sleep(delay_seconds)
                fill_disk(filler, free_megabytes)
            stderr = process.communicate()[1]
            assert process.returncode == 1, stderr
            assert "Traceback" not in stderr, stderr
            outcomes["stopped by the check" if "disk space" in stderr else "stopped by Neo4j"] += 1
            outcomes[server.status()["status"]] += 1
            filler.unlink()  # Neo4j's shutdown waits for space to flush its page cache
            server.stop()
            outcomes["repaired"] += bool(server.repair())
            server.start()
            assert read_graph(db) == graphs["b.csv"]
            outcomes["staged"] += count_staged_items(db) > 0
            build_graph("b.csv", db)
            assert count_staged_items(db) == 0
            check_user_node(db)
    return dict(outcomes)


def write_until_log_fails():
    """Commit on a full disk until a log write fails, tear a checkpoint, and check that a repair keeps each commit."""
    with start_server_on_tmpfs() as (server, graphs, filler):
        db = server.status()["db"]
        fill_disk(filler, 0)
        commit_count = 0
        with open_driver(db) as driver, driver.session() as session, suppress(DatabaseError):
            while True:
                session.run("UNWIND range(1, 3000) AS i CREATE (:Row {i: i})-[:NEXT {i: i}]->()").consume()
                commit_count += 1
        assert server.status()["status"] == "unavailable"
        filler.unlink()
        server.stop()
        directory = server.home / "data/transactions/neo4j"
        assert any(log_repair.find_duplicate_offset(path.read_bytes()) for path in directory.glob("neostore.*"))
        # A real ENOSPC tears a checkpoint only after 2,000 of them have used the preallocated space.
        checkpoints = (directory / "checkpoint.0").read_bytes()
        checkpoints = checkpoints[: log_repair.find_checkpoints_end(checkpoints)]
        (directory / "checkpoint.0").write_bytes(checkpoints + checkpoints[log_repair.HEADER_BYTES :][:200])
        with pytest.raises(assocnet.AssocnetError, match="assocnet server repair"):
            server.start()
        server.stop()
        damaged_logs = {path: path.read_bytes() for path in directory.iterdir()}
        fill_disk(filler, 0)
        with pytest.raises(assocnet.AssocnetError, match="Could not copy"):
            server.repair()
        assert {path: path.read_bytes() for path in directory.iterdir()} == damaged_logs
        filler.unlink()
        rows = server.repair()
        assert [Path(row["backup"]).read_bytes() for row in rows] == [damaged_logs[Path(row["file"])] for row in rows]
        assert len(rows) == 2
        server.start()
        with open_driver(db) as driver:
            assert driver.execute_query("MATCH (n:Row) RETURN count(n)").records[0][0] == 3000 * commit_count
        assert read_graph(db) == graphs["b.csv"]
        build_graph("a.csv", db)
        assert read_graph(db) == graphs["a.csv"]
        check_user_node(db)
    return f"each of {commit_count} commits was kept"


def measure_store_growth(server, rebuild_count):
    """Return Neo4j's store size in megabytes after each rebuild of a full-size study, with neighbours."""
    study.simulate().to_csv("study.csv", index=False)
    sizes = []
    for _ in range(rebuild_count):
        assocnet.build("study.csv", server.status()["db"], force=True, stability_resamples=0, resamples=0).close()
        sizes.append(sum(path.stat().st_size for path in server.home.glob("data/databases/neo4j/*.*")) // 10**6)
    return sizes


def run_scenarios(names):
    logging.disable(logging.WARNING)
    seed = random.randrange(10**6)
    server = assocnet.LocalServer()
    db = start_server(server)
    scenarios = {
        "kills-embedded": lambda: kill_builds(str(Path("a.db").absolute()), 50, seed),
        "kills-neo4j": lambda: kill_builds(db, 50, seed),
        "readers-embedded": lambda: read_during_rebuilds(str(Path("b.db").absolute()), 10),
        "readers-neo4j": lambda: read_during_rebuilds(db, 10),
        "server-killed": lambda: kill_server_during_builds(server, 3),
        "full-disk": build_on_full_disk,
        "full-disk-neo4j": build_on_full_neo4j_disk,
        "full-log-neo4j": write_until_log_fails,
        "growth": lambda: measure_store_growth(server, 10),
        "fuzz": lambda: fuzzing.fuzz_readers(seed, seconds=600),
    }
    try:
        for name in names or scenarios:
            print(f"{name} (seed {seed}): {scenarios[name]()}", flush=True)
    finally:
        server.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as working_directory:
        os.environ |= {
            "ASSOCNET_HOME": working_directory,
            "PYTHONPATH": str(ROOT),
            "NEO4J_DATABASE": "",
            "NEO4J_PASSWORD": "",
        }
        os.chdir(working_directory)
        # Child processes unpickle `build_graph` by module name, which must not be `__main__`.
        importlib.import_module("tests.endurance").run_scenarios(sys.argv[1:])
