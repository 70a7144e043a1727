"""Quick, seeded versions of validation/intervals. The bounds allow for the sampling error of few runs."""

import numpy as np
import pandas as pd
import pytest

from assocnet.analytics.comparison.group_means import GroupMeans
from assocnet.analytics.evaluation.jackknife import estimate_training_variance
from assocnet.analytics.powerlaw.fitting import fit_power_law
from assocnet.analytics.powerlaw.result import format_verdict
from assocnet.studies.cloze.results import estimate_accuracies, summarise_pairs
from tests.helpers import import_or_skip
from validation.intervals import benchmarks, cloze, group_means, power_law, prediction, profiling


@pytest.mark.parametrize(
    ("topic", "design", "run_count", "min_coverage"),
    [
        (group_means, "8 people, about 20 answers each", 150, 0.93),
        (benchmarks, "30 words with 10 binary pairs each", 20, 0.85),
        (cloze, "20 pairs of each kind, 8 people, 80 answers each", 40, 0.9),
        (prediction, "200 people, 1 answer each", 8, 0.85),
    ],
)
def test_intervals_cover_the_truth(topic, design, run_count, min_coverage):
    rates = topic.measure_rates(np.random.default_rng(0), run_count, **topic.DESIGNS[design])
    assert np.mean(list(rates.values())) >= min_coverage


def test_power_law_intervals_cover_the_truth():
    rates = power_law.measure_rates(np.random.default_rng(0), 40, tail_size=1000, alpha=2.5, xmin=1, rivals=False)
    assert min(rates["`powerlaw`: alpha"], rates["`powerlaw`: xmin"]) >= 0.85
    assert rates["`powerlaw`: rejected, nominal 10%"] <= 0.25


def test_profile_verdict_follows_the_p_value_and_its_interval_is_as_wide_as_the_null():
    import_or_skip("sklearn")
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        [profiling.evaluate_simulated_authors(rng, 60, 40, effect) for effect in (0, 0, 0.2, 0.3, 0.6)]
    )
    assert (table["verdict"] == "above chance").equals(table["p_value"] <= 0.05)
    assert table["verdict"].nunique() == 2
    assert (table["high"] - table["low"])[:4].mean() > 0.28  # independent predictions would give at most 0.26


def test_mean_of_single_answers_has_the_t_interval():
    values = np.array([1.0, 4, 2, 8, 5])
    answers = pd.DataFrame({"stimulus": 0, "person": range(5), "cell": 0, "copies": 1})
    _, low, high = GroupMeans(answers, np.eye(1), False).estimate_means(values, False)
    margin = 2.776445 * values.std(ddof=1) / np.sqrt(5)
    assert [*low, *high] == pytest.approx([4 - margin, 4 + margin])


def test_training_variance_completes_that_of_a_cross_validated_product():
    """Each value is scored by its product with the training mean, so most of the variance comes from training."""
    rng = np.random.default_rng(0)
    blocks = np.arange(40) % 5
    totals = []
    variances = []
    for sample in rng.normal(1, 1, (300, 40)):

        def score_held_out(is_held_out, sample=sample):
            return (is_held_out * sample * sample[~is_held_out].mean())[None]

        values = sum(score_held_out(blocks == block) for block in range(5))
        training_variance = estimate_training_variance(score_held_out, values, blocks, np.ones(40, bool), 5)
        totals.append(values.sum())
        variances.append(40 * values.var(ddof=1) + training_variance[0])
    assert np.mean(variances) == pytest.approx(np.var(totals), rel=0.2)


def test_cloze_accuracy_is_the_mean_over_pairs_and_a_perfect_judge_has_an_interval():
    outcomes = cloze.simulate_outcomes(np.random.default_rng(0), 6, 10, 5)
    expected = summarise_pairs(outcomes).groupby("kind")["accuracy"].mean().to_dict()
    assert estimate_accuracies(outcomes).set_index("kind")["accuracy"].to_dict() == pytest.approx(expected)
    assert estimate_accuracies(outcomes.assign(correct=1.0))["low"].between(0.7, 0.95).all()
    outcomes = cloze.simulate_outcomes(np.random.default_rng(0), 7, 3, 56)
    constant = estimate_accuracies(outcomes.assign(correct=(outcomes["answer"] == outcomes["first"]).astype(float)))
    assert (constant["accuracy"] == 0.5).all()


def test_power_law_verdict_agrees_with_the_p_value():
    fit = fit_power_law([1] * 20 + [2] * 6 + [3, 3, 5], resamples=0, rivals=False)
    fit.resamples = 10_000
    for p_value, expected in [(0.5, "too short"), (0.01, "rejected"), (0.0998, "p = 0.099")]:
        fit.p_value = p_value
        assert expected in format_verdict(fit)
