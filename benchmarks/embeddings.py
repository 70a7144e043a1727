"""The default embedding against the baselines: fitting time, and correlation with human similarity judgements."""

from functools import partial

import numpy as np

import assocnet
from assocnet.analytics.embeddings import models
from assocnet.analytics.embeddings.default_model import select_core_words
from benchmarks.harness import DATA, compare_timings
from benchmarks.networks import load_dataset


def run_benchmark(output_directory, seed):
    for name in ("usf", "eat"):
        counts = load_dataset(name)
        words = select_core_words(counts)
        fits = {
            method: partial(models.fit_vectors, method, counts, words, seed)
            for method in ["default", *models.BASELINES]
        }
        compare_timings(f"{name} embedding", fits.pop("default"), fits)
        with assocnet.build(DATA / name / "*", output_directory / f"{name}.db", only="load") as network:
            gains = []
            for model_seed in range(seed, seed + 5):
                scores = network.evaluate(DATA / "wordsim/*", ["katz", "default"], resamples=0, seed=model_seed)
                gains.append(scores.loc[scores["method"] == "default", "gain"].mean())
        print(f"  Spearman gain over katz, five seeds: mean {np.mean(gains):.4f}, {min(gains):.4f} to {max(gains):.4f}")
