from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy

from assocnet.analytics.numerics.rarefaction import rarefy_diversity


def average_over_all_samples(counts, sample_size):
    rows = []
    for sample in combinations(np.repeat(np.arange(len(counts)), counts), sample_size):
        drawn = np.unique(sample, return_counts=True)[1]
        rows.append([len(drawn), (drawn > 1).sum(), (drawn == 1).sum() / sample_size, entropy(drawn, base=2)])
    return np.mean(rows, axis=0)


def test_expected_values_equal_the_mean_over_all_samples():
    rng = np.random.default_rng(0)
    counts_by_cell = [rng.integers(1, 4, rng.integers(1, 4)) for _ in range(25)]
    sample_sizes = [rng.integers(1, counts.sum() + 1) for counts in counts_by_cell]
    cells = np.repeat(np.arange(25), list(map(len, counts_by_cell)))
    order = rng.permutation(len(cells))
    table = rarefy_diversity(cells[order], np.concatenate(counts_by_cell)[order], np.array(sample_sizes))
    expected = list(map(average_over_all_samples, counts_by_cell, sample_sizes, strict=True))
    assert table.to_numpy() == pytest.approx(np.array(expected))


def test_the_full_sample_gives_the_observed_values_exactly():
    table = rarefy_diversity(np.array([0, 0, 0, 1]), np.array([500_000, 1, 7, 9]), np.array([500_008, 9]))
    assert table[["reactions", "set_size"]].to_numpy().tolist() == [[3, 2], [1, 1]]
    assert not np.signbit(table["entropy_bits"][1])


def test_an_impossible_sample_size_gives_nan():
    table = rarefy_diversity(np.array([0, 1, 3]), np.array([2, 2, 2]), np.array([0, 3, 1, 2]))
    assert table.isna().all(axis=1).tolist() == [True, True, True, False]
    assert rarefy_diversity(np.array([]), np.array([]), np.array([])).shape == (0, 4)
