"""The whole `thesaurus` command on simulated vectors of 500 dimensions, with 250 neighbours.

`thesaurus` has 60,000 words, and compares both output formats with faiss's exact search alone.
`thesaurus:quarter` has a quarter of the 932,000 words of the Russian Distributional Thesaurus.
`thesaurus:cluster` computes that on a local Dask cluster of two workers, and kills one after half of the arithmetic.
Further options set the number of words and the kind of vectors: `thesaurus:cluster:20000`, `thesaurus:clustered`.
"""

import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet
lazy import distributed
lazy import faiss

from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.loaders.resources import word2vec
from assocnet.studies.thesaurus.checkpoint import Checkpoint
from assocnet.studies.thesaurus.search import BLOCK_ROWS
from benchmarks.harness import print_timings, time_call

DIMENSIONS = 500
TOP = 250
FULL_WORD_COUNT = 932_000
WORD_COUNTS = {"faiss": 60_000, "quarter": FULL_WORD_COUNT // 4, "cluster": FULL_WORD_COUNT // 4}
FAISS_QUERY_COUNT = 12_288  # three of faiss's query blocks
CHECKED_ROW_COUNT = 300
TOLERANCE = 1e-5
POLL_SECONDS = 0.1


def simulate_vectors(word_count, is_clustered, rng):
    """Return unit vectors. Clustered ones have clusters of unequal sizes, 2% duplicates and 1% zero rows."""
    vectors = rng.standard_normal((word_count, DIMENSIONS), np.float32)
    if is_clustered:
        vectors += rng.standard_normal((300, DIMENSIONS), np.float32)[np.sort(rng.zipf(1.3, word_count) % 300)]
        vectors[rng.integers(word_count, size=word_count // 50)] = vectors[rng.integers(20, size=word_count // 50)]
        vectors[rng.integers(word_count, size=word_count // 100)] = 0
    return normalise_rows(vectors, out=vectors)


def write_input(path, unit_vectors):
    word2vec.write_vectors(path, [f"w{index}" for index in range(len(unit_vectors))], unit_vectors)


def measure_thesaurus(output_path, vectors_path, scheduler=None, on_poll=lambda: None):
    """Run the command. Return its wall seconds, and the CPU seconds and peak resident GB of all its processes.

    All are polled, because a worker may be killed. A `scheduler` runs in this process, whose growth then counts.
    """
    command = [sys.executable, "-m", "assocnet", "thesaurus", output_path, "--vectors", vectors_path]
    command += ["--scheduler", scheduler] if scheduler else []
    this_process = psutil.Process()

    def list_cluster_processes():
        return [this_process, *this_process.children(recursive=True)] if scheduler else []

    initial_seconds = {member: sum(member.cpu_times()[:2]) for member in list_cluster_processes()}
    initial_bytes = this_process.memory_info().rss if scheduler else 0
    cpu_seconds = {}
    peak_bytes = 0
    start_time = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            resident_bytes = -initial_bytes
            for member in {member.pid: member for member in [*list_cluster_processes(), process]}.values():
                with suppress(psutil.NoSuchProcess):
                    resident_bytes += member.memory_info().rss
                    cpu_seconds[member] = sum(member.cpu_times()[:2]) - initial_seconds.get(member, 0)
            peak_bytes = max(peak_bytes, resident_bytes)
            on_poll()
            time.sleep(POLL_SECONDS)
        assert process.returncode == 0, f"The command exited with status {process.returncode}."
    return time.perf_counter() - start_time, sum(cpu_seconds.values()), peak_bytes / 1e9


def measure_on_cluster(output_path, vectors_path, word_count):
    """Like `measure_thesaurus`. Dask restarts the killed worker."""
    checkpoint = Checkpoint(output_path)
    middle_block_index = int((1 - 0.5**0.5) * word_count / BLOCK_ROWS)  # the blocks form a triangle
    killed_pids = []
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def kill_worker_once():
            if not killed_pids and checkpoint.has_block(middle_block_index):
                killed_pids.append(next(iter(cluster.workers.values())).pid)
                psutil.Process(killed_pids[0]).kill()

        measurements = measure_thesaurus(output_path, vectors_path, cluster.scheduler_address, kill_worker_once)
    assert killed_pids, "The command ended before a worker was killed."
    return measurements


def read_lists(path, rows):
    """Return the triples of the words at the sorted `rows`, and the number of all triples."""
    words = pa.array([f"w{row}" for row in rows])
    batches = pyarrow.csv.open_csv(path) if path.suffix == ".csv" else pyarrow.parquet.ParquetFile(path).iter_batches()
    tables = []
    triple_count = 0
    for batch in batches:
        triple_count += len(batch)
        tables.append(batch.filter(pa.compute.is_in(batch["word1"], words)).to_pandas())
    return pd.concat(tables), triple_count


def check_output(path, unit_vectors, rng):
    """Compare the lists of sampled words with a full sort."""
    rows = np.sort(rng.choice(len(unit_vectors), CHECKED_ROW_COUNT, replace=False))
    table, triple_count = read_lists(path, rows)
    assert triple_count == TOP * len(unit_vectors), f"The file has {triple_count:,} triples."
    indices = table["word2"].str[1:].to_numpy(int).reshape(-1, TOP)
    cosines = table["similarity"].to_numpy().reshape(-1, TOP)
    products = unit_vectors[rows] @ unit_vectors.T
    products[np.arange(len(rows)), rows] = -np.inf
    assert np.diff(np.sort(indices)).all(), "A list repeats a word."
    assert abs(cosines - np.take_along_axis(products, indices, 1)).max() < TOLERANCE, "A similarity is wrong."
    assert abs(cosines - np.sort(products)[:, : -TOP - 1 : -1]).max() < TOLERANCE, "A list omits a nearer word."


def time_faiss(unit_vectors):
    """Return the wall seconds and the CPU seconds of the search alone, scaled up from a sample of queries."""
    index = faiss.IndexFlatIP(DIMENSIONS)
    index.add(unit_vectors)
    queries = unit_vectors[np.linspace(0, len(unit_vectors) - 1, min(FAISS_QUERY_COUNT, len(unit_vectors)), dtype=int)]
    start_cpu_seconds = time.process_time()
    seconds = time_call(lambda: index.search(queries, TOP + 1))
    scale = len(unit_vectors) / len(queries)
    return seconds * scale, (time.process_time() - start_cpu_seconds) * scale


def print_measurements(output_path, word_count, seconds, cpu_seconds, gigabytes):
    """The extrapolations are upper estimates, because they also scale the costs that grow more slowly."""
    scale = FULL_WORD_COUNT / word_count
    print(
        f"{word_count:,} words to {output_path.suffix} ({output_path.stat().st_size / 1e9:.2f} GB): "
        f"{seconds:.1f} s, {cpu_seconds:.1f} CPU s, {gigabytes:.2f} GB of memory; for {FULL_WORD_COUNT:,} words at "
        f"most {seconds * scale**2 / 60:.0f} min, {cpu_seconds * scale**2 / 60:.0f} CPU min (quadratic) and "
        f"{gigabytes * scale:.1f} GB (linear)",
        flush=True,
    )


def run_benchmark(working_directory, seed, *options):
    unknown_options = [
        option for option in options if not option.isdigit() and option not in [*WORD_COUNTS, "clustered"]
    ]
    assert not unknown_options, f"Unknown options {unknown_options}: expected quarter, cluster, clustered or a number."
    mode = next((option for option in options if option in WORD_COUNTS), "faiss")
    word_count = next((int(option) for option in options if option.isdigit()), WORD_COUNTS[mode])
    rng = np.random.default_rng(seed)
    unit_vectors = simulate_vectors(word_count, "clustered" in options, rng)
    vectors_path = working_directory / "vectors.bin"
    write_input(vectors_path, unit_vectors[:50].repeat(60, axis=0))  # the ties make it compile every kernel
    measure_thesaurus(working_directory / "warm-up.csv", vectors_path)
    write_input(vectors_path, unit_vectors)
    if mode == "faiss":
        faiss_seconds, faiss_cpu_seconds = time_faiss(unit_vectors)
    for suffix in [".parquet", ".csv"] if mode == "faiss" else [".parquet"]:
        output_path = working_directory / f"thesaurus{suffix}"
        if mode == "cluster":
            measurements = measure_on_cluster(output_path, vectors_path, word_count)
        else:
            measurements = measure_thesaurus(output_path, vectors_path)
        check_output(output_path, unit_vectors, rng)
        print_measurements(output_path, word_count, *measurements)
        if mode == "faiss":
            print_timings("  wall time", {"assocnet": measurements[:1], "faiss": [faiss_seconds]})
            print_timings("  CPU time", {"assocnet": measurements[1:2], "faiss": [faiss_cpu_seconds]})
