"""Exact nearest neighbours of real embeddings and of random vectors, compared with faiss and NumPy on all cores.

A peer searches at most `QUERY_COUNT` evenly spaced rows, and its time is scaled up to all rows.
"""

import faiss
import numpy as np

from assocnet.analytics.embeddings.default_model import select_core_words
from assocnet.analytics.embeddings.models import fit_vectors
from assocnet.analytics.numerics.nearest import nearest_neighbours, normalise_rows
from assocnet.analytics.numerics.threads import THREAD_COUNT
from benchmarks.harness import print_timings, time_call
from benchmarks.networks import load_networks

QUERY_COUNT = 15_000
TOLERANCE = 1e-5


def search_with_faiss(unit_vectors, queries, k):
    index = faiss.IndexFlatIP(unit_vectors.shape[1])
    index.add(unit_vectors)
    return index.search(queries, k + 1)[0][:, 1:]


def search_with_numpy(unit_vectors, queries, k):
    cosine_blocks = []
    for block in np.array_split(queries, len(queries) // 500 + 1):
        products = block @ unit_vectors.T
        top_cosines = np.take_along_axis(products, np.argpartition(products, -k - 1)[:, -k - 1 :], 1)
        cosine_blocks.append(np.sort(top_cosines)[:, -2::-1])
    return np.concatenate(cosine_blocks)


def time_search(search, *arguments):
    """Return the elapsed seconds and the result."""
    results = []
    elapsed_seconds = time_call(lambda: results.append(search(*arguments)))
    return elapsed_seconds, results[0]


def benchmark_search(name, unit_vectors, k, repeat_count):
    """Print the timings, after checking that the neighbours are distinct other rows with the peers' cosines."""
    rows = np.arange(0, len(unit_vectors), len(unit_vectors) // QUERY_COUNT + 1)
    queries = unit_vectors[rows]
    times = {"assocnet": [], "faiss": [], "NumPy": []}
    for _ in range(repeat_count):
        elapsed_seconds, (indices, cosines) = time_search(nearest_neighbours, unit_vectors, k)
        times["assocnet"].append(elapsed_seconds)
        assert np.diff(np.sort(np.column_stack([rows, indices[rows]]))).all(), "A list repeats a row."
        recomputed = np.column_stack([np.vecdot(queries, unit_vectors[column]) for column in indices[rows].T])
        assert np.allclose(cosines[rows], recomputed, atol=TOLERANCE), "The cosines are not those of the indices."
        for peer, search in [("faiss", search_with_faiss), ("NumPy", search_with_numpy)]:
            elapsed_seconds, expected = time_search(search, unit_vectors, queries, k)
            times[peer].append(elapsed_seconds * len(unit_vectors) / len(rows))
            assert np.allclose(cosines[rows], expected, atol=TOLERANCE), f"The cosines differ from those of {peer}."
    print_timings(f"{name}, {len(unit_vectors):,} × {unit_vectors.shape[1]}, k = {k}", times)


def run_benchmark(working_directory, seed):
    rng = np.random.default_rng(seed)
    print(f"threads: assocnet {THREAD_COUNT}, faiss {faiss.omp_get_max_threads()}")
    nearest_neighbours(rng.standard_normal((6000, 8)))  # compiles the kernels
    for name, counts in load_networks(seed):
        vectors = fit_vectors("default", counts, select_core_words(counts), seed)
        benchmark_search(f"{name} embedding", normalise_rows(vectors), 10, 3)
    unit_vectors = normalise_rows(rng.standard_normal((50_000, 300), np.float32))
    for k in (10, 250):
        benchmark_search("random vectors", unit_vectors, k, 2)
