"""Exact nearest neighbours of real embeddings and of random vectors, compared with faiss and NumPy on all cores.

A peer searches at most `QUERY_COUNT` evenly spaced rows, and its time is scaled up to all rows.
`nearest:thesaurus` times 200,000 × 500 vectors instead, which takes several minutes.
"""

import faiss
import numpy as np

from assocnet.analytics.embeddings.default_model import select_core_words
from assocnet.analytics.embeddings.models import fit_vectors
from assocnet.analytics.numerics.nearest import nearest_neighbours, normalise_rows
from assocnet.analytics.numerics.simd import has_avx2
from assocnet.analytics.numerics.threads import THREAD_COUNT
from assocnet.loaders.resources import word2vec
from benchmarks.harness import measure_process, print_timings, time_call
from benchmarks.networks import load_networks

QUERY_COUNT = 15_000
FULL_VOCABULARY_SIZE = 932_000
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


def run_benchmark(working_directory, seed, option=None):
    assert option in (None, "thesaurus"), f"Unknown option {option!r}: expected thesaurus."
    rng = np.random.default_rng(seed)
    if option:
        benchmark_thesaurus(working_directory, rng)
        return
    print(f"threads: assocnet {THREAD_COUNT}, faiss {faiss.omp_get_max_threads()}; 8-bit bounds: {has_avx2()}")
    nearest_neighbours(rng.standard_normal((6000, 8)))  # compiles the kernels
    for name, counts in load_networks(seed):
        vectors = fit_vectors("default", counts, select_core_words(counts), seed)
        benchmark_search(f"{name} embedding", normalise_rows(vectors), 10, 3)
    unit_vectors = normalise_rows(rng.standard_normal((50_000, 300), np.float32))
    for k in (10, 250):
        benchmark_search("random vectors", unit_vectors, k, 2)


def benchmark_thesaurus(working_directory, rng):
    vectors = rng.standard_normal((200_000, 500), np.float32)
    print(f"200,000 × 500, k = 250, in memory: {time_call(lambda: nearest_neighbours(vectors, 250)):.0f} s", flush=True)
    vectors_path = working_directory / "vectors.bin"
    output_path = working_directory / "thesaurus.parquet"
    word2vec.write_vectors(vectors_path, [f"w{i}" for i in range(len(vectors))], vectors)
    elapsed_seconds, peak_gigabytes, _ = measure_process(
        "-m", "assocnet", "thesaurus", output_path, "--vectors", vectors_path
    )
    estimated_minutes = elapsed_seconds * (FULL_VOCABULARY_SIZE / len(vectors)) ** 2 / 60
    print(
        f"the same by `thesaurus`, file to file: {elapsed_seconds:.0f} s, {peak_gigabytes:.1f} GB; "
        f"estimate for {FULL_VOCABULARY_SIZE:,}: {estimated_minutes:.0f} min"
    )
