from itertools import combinations

import numpy as np
import pytest

from assocnet.analytics.structure import communities
from assocnet.analytics.structure.graphs import compute_degrees, symmetrise_counts
from assocnet.analytics.structure.hubs import compute_expected_degrees
from assocnet.core.responses import Counts
from tests.helpers import make_counts


@pytest.mark.parametrize("kind", ["in", "out", "total"])
@pytest.mark.parametrize("sample_size", [2, 6, 7])
def test_expected_degrees_equal_the_mean_over_all_subsamples(kind, sample_size):
    counts = make_counts(np.array([[1, 2, 1], [2, 0, 1], [0, 0, 0]]))
    pairs = counts.matrix.tocoo()
    answers = np.repeat(np.column_stack([pairs.row, pairs.col]), pairs.data, axis=0)
    subsamples = (Counts.from_pairs(counts.words, *np.array(rows).T) for rows in combinations(answers, sample_size))
    expected = np.mean([compute_degrees(subsample, kind) for subsample in subsamples], axis=0)
    assert compute_expected_degrees(counts, kind, len(answers), sample_size) == pytest.approx(expected)


def test_community_stability_equals_the_mean_best_jaccard_index():
    weights = symmetrise_counts(make_counts((np.random.default_rng(0).random((40, 40)) < 0.1).astype(int)))
    labels = [communities.detect_communities(weights, seed) for seed in range(1 + communities.STABILITY_SEED_COUNT)]
    first, *others = ([set(np.flatnonzero(row == label)) for label in np.unique(row)] for row in labels)
    expected = [np.mean([max(len(a & b) / len(a | b) for b in other) for other in others]) for a in first]
    assert min(expected) < 1
    assert communities.compute_community_stability(weights, labels[0], 0) == pytest.approx(expected)
