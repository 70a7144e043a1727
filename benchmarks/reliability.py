"""`reliability` at study size beside a plain NumPy version, in CPU seconds over all threads.

assocnet is timed on a newly opened database, and also gives the curve and the sizes needed. The plain version gets the
answers in memory, gives the present reliability alone, and is extrapolated from a sample of the stimuli.
"""

import time

import numpy as np

import assocnet
from benchmarks.harness import print_timings, time_call
from benchmarks.study import simulate

SPLIT_COUNT = 60
SAMPLE_SIZE = 200


def compute_plain_reliability(reactions, rng):
    codes, words = reactions.factorize()
    correlations = []
    for _ in range(SPLIT_COUNT):
        halves = rng.permutation(codes)[: len(codes) // 2 * 2].reshape(2, -1)
        counts = np.array([np.bincount(half, minlength=len(words)) for half in halves])
        correlations.append(np.corrcoef(counts[:, counts.any(axis=0)])[0, 1])
    return 2 * np.mean(correlations) / (1 + np.mean(correlations))


def run_benchmark(output_directory, seed):
    study = simulate(seed=seed)
    db = output_directory / "study.db"
    assocnet.build(study, db, only="load").close()
    tables = []

    def estimate_reliability():
        with assocnet.open(db) as network:
            tables.append(network.estimate_reliability(splits=SPLIT_COUNT).set_index("stimulus")["reliability"])

    durations = [time_call(estimate_reliability, time.process_time) for _ in range(2)]
    rng = np.random.default_rng(seed)
    sample = list(study.groupby("stimulus")["reaction"])[:SAMPLE_SIZE]
    expected = {}
    plain_duration = time_call(
        lambda: expected.update({word: compute_plain_reliability(rows, rng) for word, rows in sample}),
        time.process_time,
    )
    np.testing.assert_allclose(tables[-1][list(expected)], list(expected.values()), atol=0.03)
    print_timings("reliability", {"assocnet": durations, "NumPy": [plain_duration * len(tables[-1]) / SAMPLE_SIZE]})
