import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures

from assocnet.analytics.embeddings import stability
from assocnet.analytics.embeddings.neighbours import NeighbourSearch
from assocnet.analytics.embeddings.samples import Sample
from assocnet.core.responses import Counts
from assocnet.simulated import simulate
from validation import stability as validation


@pytest.mark.slow
@pytest.mark.parametrize("condition", [None, validation.MEDICINE])
def test_stability_is_calibrated_on_halves(condition):
    sample = validation.create_sample(simulate(1200), condition)
    scores = validation.score_predictions(pd.concat([validation.predict_other_half(sample, seed) for seed in (0, 1)]))
    assert scores["error"] <= 0.03
    assert scores["brier"] < 0.85 * scores["recurs"] * (1 - scores["recurs"])  # a constant prediction scores 1 times


def test_regression_matches_scikit_learn():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2000, 3))
    outcomes = features[:, 0] + features[:, 1] ** 2 + rng.logistic(size=2000) > 1
    terms = PolynomialFeatures().fit_transform((features - features.mean(axis=0)) / (features.std(axis=0) + 1e-3))
    terms /= np.sqrt(
        [stability._INTERCEPT_PENALTY, *[stability._LINEAR_PENALTY] * 3, *[stability._QUADRATIC_PENALTY] * 6]
    )
    expected = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-8).fit(terms, outcomes)
    actual = stability.QuadraticLogit(features, outcomes).predict_log_odds(features)
    np.testing.assert_allclose(actual, expected.decision_function(terms), atol=1e-4)


def test_halves_partition_the_respondents_and_the_group():
    sample = validation.create_sample(simulate(41), "gender == 'male'")
    halves = sample.split_halves(np.random.default_rng(0))
    first, second = (set(half.responses.answers["respondent"]) for half in halves)
    assert (sorted([len(first), len(second)]), first & second) == ([20, 21], set())
    assert abs(halves[0].mask.sum() - halves[1].mask.sum()) <= 40
    assert not (halves[0].group_counts.matrix + halves[1].group_counts.matrix - sample.group_counts.matrix).nnz


@pytest.mark.parametrize("min_count", [1, 2])
def test_halves_of_norms_have_the_same_minimum_count(min_count):
    matrix = sparse.csr_array(min_count + np.arange(400).reshape(20, 20) % 5)
    halves = Sample(Counts(pd.Index(range(20)), matrix)).split_halves(np.random.default_rng(0))
    assert [half.counts.matrix.data.min() for half in halves] == [min_count, min_count]
    assert ((halves[0].counts.matrix + halves[1].counts.matrix - matrix).nnz == 0) == (min_count == 1)


@pytest.mark.parametrize("method", ["default", "ppmi-svd", "katz"])
@pytest.mark.parametrize("seed", range(8))
def test_tiny_norms_give_probabilities_or_null(method, seed):
    rng = np.random.default_rng(seed)
    stimuli = np.append([0, 1], rng.integers(5, size=seed * 3))
    reactions = np.append([1, 0], rng.integers(8, size=seed * 3))
    counts = Counts.from_pairs(pd.Index(range(8)), stimuli, reactions)
    table = NeighbourSearch.from_counts(counts, method, 3, seed).find_neighbours(Sample(counts), 3)
    assert table["stability"].dropna().between(0.01, 0.99).all()
    assert (table["word"] != table["neighbour"]).all()
