import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assocnet.analytics.comparison.design import Design, shuffle_within_strata
from assocnet.analytics.comparison.projection import Projection
from assocnet.analytics.comparison.property_comparison import PropertyComparison


def compute_residuals(values, regressors):
    return values - regressors @ np.linalg.lstsq(regressors, values, rcond=None)[0]


def compute_explained_squares(person, reaction, predictors, nuisance):
    """Return the robust score statistic of the weighted, size-centred counts, and their total, with dense matrices."""
    counts = pd.crosstab(person, reaction).to_numpy()
    outcomes = counts - np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    outcomes /= np.sqrt(1 + counts.sum(axis=0) / 50)
    rows = np.unique(person)
    residuals = compute_residuals(predictors[rows], nuisance[rows])
    spreads = np.sum(outcomes**2, axis=1)
    scores = residuals.T @ outcomes
    variance = residuals.T * np.maximum(spreads / spreads.mean(), 1e-3) @ residuals
    return np.trace(scores.T @ np.linalg.solve(variance, scores)), spreads.sum()


def shuffle(strata, uniform):
    sources = np.empty(uniform.shape, np.uint32)
    shuffle_within_strata(strata, uniform, sources, 0)
    return sources


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(0, 2), st.integers(1, 3))
def test_statistic_equals_the_robust_score_statistic(seed, predictor_count, covariate_count, stratum_count):
    rng = np.random.default_rng(seed)
    stimulus = np.append(np.zeros(30, int), rng.integers(3, size=120))
    person = np.append(np.arange(30), rng.integers(30, size=120))
    reaction = rng.integers(8, size=150)
    strata = rng.integers(stratum_count, size=30)
    predictors = rng.normal(size=(30, predictor_count))
    covariates = rng.normal(size=(30, covariate_count))
    statistic = Projection(Design.from_answers(stimulus, reaction, person, strata), predictors, covariates)
    nuisance = np.column_stack([np.eye(stratum_count)[strata], covariates])
    expected = [
        compute_explained_squares(person[stimulus == code], reaction[stimulus == code], predictors, nuisance)
        for code in range(3)
    ]
    np.testing.assert_allclose(np.transpose([statistic.score_observed(), statistic.maxima]), expected, rtol=1e-4)


@pytest.mark.parametrize("stratum_count", [1, 2])
def test_permuted_statistics_equal_the_procedure_of_smith(stratum_count):
    rng = np.random.default_rng(0)
    stimulus = np.repeat([0, 1], [30, 20])
    person = np.append(np.arange(30), np.arange(20) + 5)
    reaction = rng.integers(5, size=50)
    strata = np.arange(30) * stratum_count // 30
    predictor, covariate = rng.normal(size=(2, 30, 1))
    nuisance = np.column_stack([np.eye(stratum_count)[strata], covariate])
    statistic = Projection(Design.from_answers(stimulus, reaction, person, strata), predictor, covariate)
    uniform = rng.random((30, 4), np.float32)
    respondent_sources = shuffle(strata, uniform)
    by_stimulus = statistic.score_permutations(np.array([0, 1]), uniform)
    overall = statistic.score_assignments(respondent_sources)
    for code, lane in itertools.product(range(2), range(4)):
        rows = person[stimulus == code]
        permuted = np.zeros((30, 1))
        permuted[rows] = compute_residuals(predictor[rows], nuisance[rows])[
            shuffle(strata[rows], uniform)[: len(rows), lane]
        ]
        assigned = compute_residuals(predictor, nuisance)[respondent_sources[:, lane]]
        for actual, values in [(by_stimulus, permuted), (overall, assigned)]:
            expected = compute_explained_squares(rows, reaction[stimulus == code], values, nuisance)[0]
            assert actual[code, lane] == pytest.approx(expected, rel=1e-4)


def test_shuffle_is_uniform_within_strata():
    sources = shuffle(np.array([0, 0, 0, 4, 4]), np.random.default_rng(0).random((5, 6000), np.float32))
    permutations, counts = np.unique(sources.T, axis=0, return_counts=True)
    expected = [[*a, *b] for a in itertools.permutations(range(3)) for b in itertools.permutations((3, 4))]
    assert permutations.tolist() == expected
    assert stats.chisquare(counts).pvalue > 0.01


def compare_values(values, group, person, stratum=0, scores=None):
    answers = pd.DataFrame({"stimulus": 0, "reaction": 0, "person": person, "group": group, "stratum": stratum})
    names = list(map(str, range(max(group) + 1)))
    return PropertyComparison(pd.Index(["word"]), names, answers.assign(value=values), 20_000, 0, scores=scores)


def test_property_of_two_groups_matches_scipy():
    rng = np.random.default_rng(0)
    first, second = rng.normal([[0], [0.8]], size=(2, 8))
    values = np.append(first, second)
    person = np.tile(np.arange(16), 2)  # each person's two answers have the mean in `values`
    comparison = compare_values(np.append(values + 1, values - 1), person // 8, person)
    row = comparison.table.iloc[0]
    exact = stats.permutation_test((first, second), lambda a, b: a.mean() - b.mean(), n_resamples=np.inf)
    assert row.p_value == pytest.approx(exact.pvalue, abs=0.01)
    assert row.distance == pytest.approx(abs(first.mean() - second.mean()))
    welch = stats.ttest_ind(*sorted((first, second), key=np.mean, reverse=True), equal_var=False)
    assert (row.low, row.high) == pytest.approx(welch.confidence_interval())
    for means, sample in zip(comparison.list_drivers().itertuples(), (first, second), strict=True):
        assert (means.low, means.high) == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval())


def test_property_of_unequal_groups_matches_the_permutation_of_welchs_t():
    """Permuting the raw difference gives p = .02 here, beside an interval that holds 0."""
    rng = np.random.default_rng(0)
    first, second = stats.zscore(rng.normal(size=30)) * 2 + 0.6, stats.zscore(rng.normal(size=120))
    row = compare_values(np.append(first, second), 1 * (np.arange(150) >= 30), np.arange(150)).table.iloc[0]
    expected = stats.ttest_ind(first, second, equal_var=False, method=stats.PermutationMethod(rng=rng))
    assert row.p_value == pytest.approx(expected.pvalue, abs=0.02)
    assert row.low < 0 < 0.1 < row.p_value


def test_property_of_a_tiny_variable_group_is_not_significant_beside_an_interval_that_holds_zero():
    rng = np.random.default_rng(0)
    first, second = stats.zscore(rng.normal(size=5)) * 3 + 3.9, stats.zscore(rng.normal(size=15))
    row = compare_values(np.append(first, second), 1 * (np.arange(20) >= 5), np.arange(20)).table.iloc[0]
    assert row.p_value == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)
    assert row.low < 0 < 0.05 < row.p_value


def test_paired_property_matches_scipy():
    rng = np.random.default_rng(1)
    before = rng.normal(0, 5, 10)
    after = before + rng.normal(0.5, 1, 10)
    person = np.tile(np.arange(10), 2)
    row = compare_values(np.append(before, after), np.arange(20) // 10, person, person).table.iloc[0]
    exact = stats.permutation_test((after - before,), np.mean, permutation_type="samples", n_resamples=np.inf)
    assert row.p_value == pytest.approx(exact.pvalue, abs=0.01)
    assert (row.low, row.high) == pytest.approx(stats.ttest_rel(after, before).confidence_interval(), abs=0.03)


def test_property_trend_matches_linear_regression():
    rng = np.random.default_rng(2)
    ages = np.arange(20.0, 80)
    values = 0.01 * ages + rng.normal(size=60)
    comparison = compare_values(values, np.arange(60), np.arange(60), scores=ages)
    expected = stats.linregress(ages, values)
    assert comparison.list_drivers()["slope"].item() == pytest.approx(expected.slope)
    assert comparison.table["p_value"].item() == pytest.approx(expected.pvalue, abs=0.015)


def test_constant_property_has_no_effect():
    row = compare_values(np.full(20, 0.1), np.arange(20) % 2, np.arange(20)).table.iloc[0]
    assert (row.p_value, row.effect) == (1, 0)


def test_skewed_property_of_unequal_groups_keeps_its_error_rate():
    """Each stimulus is a simulated study of 20 against 180 people."""
    study_count = 300
    person = np.tile(np.arange(200), study_count)
    answers = pd.DataFrame({"stimulus": np.repeat(np.arange(study_count), 200), "person": person, "reaction": 0})
    answers = answers.assign(group=1 * (person >= 20), stratum=0)
    answers["value"] = np.random.default_rng(0).lognormal(size=len(answers))
    comparison = PropertyComparison(pd.Index(map(str, range(study_count))), ["a", "b"], answers, 99, 0)
    assert (comparison.estimate_distances()["low"] > 0).mean() <= 0.05
