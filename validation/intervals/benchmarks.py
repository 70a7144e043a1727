"""The intervals of `evaluate` on benchmarks."""

import numpy as np
import pandas as pd

from assocnet.analytics.evaluation.scoring import Benchmark, score_benchmark
from validation.intervals.rates import average_outcomes

RUN_COUNT = 200
DESIGNS = {
    "25 graded pairs": {"word_count": 25, "pairs_per_word": 1},
    "200 graded pairs": {"word_count": 200, "pairs_per_word": 1},
    "30 words with 10 binary pairs each": {"word_count": 30, "pairs_per_word": 10},
}
_RESAMPLE_COUNT = 200
_POPULATION_PAIR_COUNT = 100_000


def score_simulated_benchmark(
    rng: np.random.Generator, word_count: int, pairs_per_word: int, resamples: int
) -> list[dict[str, object]]:
    """Return the rows of the better of two correlated methods. First words differ in their difficulty."""
    words = np.repeat(np.arange(word_count), pairs_per_word)
    gold = rng.normal(size=len(words)) if pairs_per_word == 1 else np.arange(len(words)) % 2.0
    signal = gold * rng.uniform(0.8, 2, word_count)[words] + rng.normal(0, 0.6, len(words))
    scores = {name: signal + rng.normal(0, noise, len(words)) for name, noise in [("worse", 0.9), ("better", 0.6)]}
    benchmark = Benchmark("simulated", pd.DataFrame({"first": words, "score": gold}), False)
    rows = score_benchmark(benchmark, scores, resamples, int(rng.integers(2**31)))
    return [row for row in rows if row["method"] == "better"]


def measure_rates(rng: np.random.Generator, run_count: int, word_count: int, pairs_per_word: int) -> dict[str, float]:
    """Return the coverage of the scores and gains of a very large benchmark."""
    true_rows = score_simulated_benchmark(rng, _POPULATION_PAIR_COUNT // pairs_per_word, pairs_per_word, 0)

    def run_study() -> dict[str, bool]:
        outcomes = {}
        rows = score_simulated_benchmark(rng, word_count, pairs_per_word, _RESAMPLE_COUNT)
        for row, truth in zip(rows, true_rows, strict=True):
            outcomes[f"`evaluate`: {row['metric']}"] = row["low"] <= truth["score"] <= row["high"]
            outcomes[f"`evaluate`: gain in {row['metric']}"] = row["gain_low"] <= truth["gain"] <= row["gain_high"]
        return outcomes

    return average_outcomes(run_study, run_count)
