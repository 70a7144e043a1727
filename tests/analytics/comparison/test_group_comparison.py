import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assocnet.analytics.comparison.design import Design
from assocnet.analytics.comparison.divergence import Divergence
from assocnet.analytics.comparison.diversity import compare_diversity
from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.numerics.significance import compute_q_values
from validation.power import simulate_comparison


def compute_divergence(reaction, group):
    """Return the answer count times the Jensen-Shannon divergence, from its definition."""
    table = pd.crosstab(group, reaction).to_numpy()
    return table.sum() * stats.entropy(table.sum(axis=0)) - table.sum(axis=1) @ stats.entropy(table, axis=1)


def create_comparison(stimulus, reaction, person, group, stratum=0, permutation_count=20_000):
    table = {"stimulus": stimulus, "reaction": reaction, "person": person, "group": group, "stratum": stratum}
    return GroupComparison(
        pd.RangeIndex(999), list("abcd")[: max(group) + 1], pd.DataFrame(table), permutation_count, 0
    )


@pytest.mark.parametrize("group_count", [2, 3])
def test_statistic_counts_more_answers_than_a_byte_holds(group_count):
    rng = np.random.default_rng(0)
    reaction = rng.choice(3, 3000, p=[0.7, 0.2, 0.1])
    person = np.maximum(np.arange(3000) - 400, 0)  # the first person gives 401 answers
    label = np.sort(rng.integers(group_count, size=2600))
    statistic = Divergence(Design.from_answers(np.zeros(3000, int), reaction, person, np.zeros(2600, int)), label)
    statistic.terms = statistic.terms._replace(size_terms=statistic.terms.xlogx)
    assert statistic.score_observed()[0] == pytest.approx(compute_divergence(reaction, label[person]))


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_statistic_equals_jensen_shannon_divergence(seed, groups):
    rng = np.random.default_rng(seed)
    stimulus = np.arange(90) % 3
    reaction = rng.integers(9, size=90)
    person = rng.permutation(90) % 20
    label = rng.permutation(20) % groups
    statistic = Divergence(Design.from_answers(stimulus, reaction, person, rng.integers(2, size=20)), label)
    expected = [compute_divergence(reaction[stimulus == code], label[person][stimulus == code]) for code in range(3)]
    size_terms = statistic.terms.size_terms
    statistic.terms = statistic.terms._replace(  # without the corrections
        size_terms=np.tile(statistic.terms.xlogx, 3),
        slopes=0 * statistic.terms.slopes,
        mean_slopes=0 * statistic.terms.mean_slopes,
    )
    np.testing.assert_allclose(statistic.score_observed(), expected, atol=1e-9)
    for size in (1, 15, 30):  # the exact bias is a mean over hypergeometric counts
        counts = np.bincount(reaction[stimulus == 0])[:, None]
        sample_counts = np.arange(1, size + 1)
        terms = (
            stats.hypergeom.pmf(sample_counts, 30, counts, size)
            * sample_counts
            * np.log(sample_counts * 30 / size / np.maximum(counts, 1))
        )
        assert size_terms[size] - size * np.log(size) == pytest.approx(terms.sum(), abs=0.45)


@pytest.mark.parametrize("stratum", [[0] * 6, [1, 0, 1, 0, 0, 1]])
@pytest.mark.parametrize("seed", range(3))
def test_p_values_match_exhaustive_permutation(seed, stratum):
    rng = np.random.default_rng(seed)
    stratum = np.array(stratum)
    person = np.arange(12) % 6
    reaction = rng.random((6, 3)).argsort(axis=1)[:, :2].T.ravel()  # two different ones for each person
    label = np.array([0, 0, 1, 1, 2, 0])
    orders = [list(order) for order in itertools.permutations(range(6)) if (stratum[list(order)] == stratum).all()]
    labellings = {tuple(label[order]) for order in orders}
    null = np.array([compute_divergence(reaction, np.array(labels)[person]) for labels in labellings])
    result = create_comparison(0, reaction, person, label[person], stratum[person]).table.iloc[0]
    observed = compute_divergence(reaction, label[person])
    assert result.p_value == pytest.approx(np.mean(null >= observed - 1e-9), abs=0.012)
    assert result.effect == pytest.approx(
        (observed - null.mean()) / 12 / stats.entropy(np.bincount(label[person])), abs=0.005
    )


def test_small_group_that_keeps_to_frequent_reactions_is_detected():
    rng = np.random.default_rng(0)
    diverse = np.where(rng.random(6000) < 0.5, rng.integers(30, size=6000), rng.integers(30, 5000, 6000))
    reaction = np.append(diverse, rng.integers(30, size=60))
    person = np.arange(len(reaction))
    assert create_comparison(0, reaction, person, 1 * (person >= 6000), 0, 999).tests["p_value"].item() < 0.01


def test_slopes_equal_the_regression_on_a_binomial_count():
    counts = np.array([1, 2, 7, 90])
    reaction = np.repeat(np.arange(4), counts)
    design = Design.from_answers(np.zeros(100, int), reaction, np.arange(100), np.zeros(100, int))
    terms = Divergence(design, 1 * (np.arange(100) % 10 == 0)).terms
    for pair, (group, share) in itertools.product(range(4), enumerate([0.9, 0.1])):
        k = np.arange(counts[pair] + 1)
        covariance = np.cov(k, k * np.log(np.maximum(k, 1)), aweights=stats.binom.pmf(k, counts[pair], share), ddof=0)
        assert terms.slopes[terms.slope_rows[pair], group] == pytest.approx(
            covariance[0, 1] / covariance[0, 0], abs=0.02
        )


@given(st.lists(st.floats(0, 1), min_size=1))
def test_q_values_match_scipy(values):
    np.testing.assert_allclose(compute_q_values(np.array(values)), stats.false_discovery_control(values))


def test_diversity_equals_mean_over_all_subsamples_of_equal_answers():
    person = np.arange(12) % 5
    reaction = np.random.default_rng(0).integers(6, size=12)
    is_small = person == 0
    result = compare_diversity(create_comparison(0, reaction, person, 1 * is_small).answers)
    expected = np.mean([len(set(subset)) for subset in itertools.combinations(reaction[~is_small], 3)])
    assert result["sample"].tolist() == [3, 3]
    assert result["distinct"].tolist() == pytest.approx([expected, len(set(reaction[is_small]))])


def test_early_stopping_changes_only_large_p_values():
    answers = simulate_comparison(np.random.default_rng(0), effect=0.3, respondent_count=200).answers
    fixed, adaptive = (GroupComparison(pd.RangeIndex(600), ["a", "b"], answers, n, 0).tests for n in (9999, None))
    is_stopped = adaptive["permutations"] < 9999
    assert is_stopped.mean() > 0.6
    assert fixed["p_value"][is_stopped].min() > 0.06
    np.testing.assert_allclose(adaptive["p_value"][is_stopped], fixed["p_value"][is_stopped], atol=0.07)
    assert adaptive[~is_stopped].equals(fixed[~is_stopped])


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"share": 0.2, "idiosyncrasy": 0.5}])
def test_p_values_are_uniform_under_random_labels(options):
    rng = np.random.default_rng(0)
    comparisons = [simulate_comparison(rng, respondent_count=150, **options) for _ in range(100)]
    overall = pd.concat(comparison.overall for comparison in comparisons)
    assert 0.035 < np.mean([comparison.tests["p_value"] < 0.05 for comparison in comparisons]) < 0.065
    assert (overall["discoveries"] > 0).mean() <= 0.1
    assert stats.kstest(overall["p_value"], "uniform").pvalue > 0.01


@pytest.mark.slow
def test_unequal_stimulus_exposure_does_not_inflate_false_positives():
    rng = np.random.default_rng(0)
    overall = []
    stimulus_p_values = []
    for _ in range(30):
        group = np.arange(300) < 60
        person, stimulus = np.nonzero(rng.random((300, 60)) < np.where(group, 0.6, 0.15)[:, None])
        result = create_comparison(
            stimulus, np.minimum(rng.zipf(1.4, len(person)), 900), person, 1 * group[person], 0, 499
        )
        overall.append(result.overall["p_value"][0])
        stimulus_p_values += result.tests["p_value"].tolist()
    assert np.mean(np.array(overall) < 0.05) <= 0.15
    assert np.mean(np.array(stimulus_p_values) < 0.05) < 0.065


@pytest.mark.parametrize(("planted", "expected_count"), [(1, 29_999), (20, 14_999), (100, 4_096)])
def test_adaptive_permutation_count_reaches_q_value_of_one_percent(planted, expected_count):
    stimulus, person = np.divmod(np.arange(300 * 40), 40)
    group = person % 2
    reaction = np.where(stimulus < planted, group, person // 2 % 2)
    table = create_comparison(stimulus, reaction, person, group, permutation_count=None).tests.head(planted)
    assert (table["permutations"] == expected_count).all() and (table["q_value"] <= 0.01 + 1e-9).all()
