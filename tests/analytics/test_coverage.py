"""Quick, seeded cells of validation/grid, and versions of validation/intervals."""

import numpy as np
import pytest

from assocnet.analytics.evaluation.jackknife import estimate_training_variance
from assocnet.analytics.powerlaw.fitting import fit_power_law
from assocnet.analytics.powerlaw.result import format_verdict
from assocnet.studies.cloze.results import estimate_accuracies, summarize_pairs
from tests.helpers import import_or_skip
from validation.grid import association_types, frames, norms, prediction, profiling, properties, scores
from validation.grid import cloze as cloze_grid
from validation.grid.runner import measure_cell
from validation.grid.studies import Cell, draw_studies
from validation.intervals import benchmarks, cloze, power_law


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "cell", "run_count"),
    [
        *((method, Cell("more spread", 20, 0.1), 200) for method in norms.METHODS),
        (properties.METHODS[-1], Cell("more spread", 20, 0.25), 500),
        (scores.METHODS[-1], Cell("more spread", 50, 0.1), 100),
        *((method, Cell("more spread", 20, 0.25), 80) for method in association_types.METHODS),
        *((method, Cell("more spread", 20, 0.5), 150) for method in cloze_grid.METHODS),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_intervals_cover_the_truth_in_a_small_variable_group(method, cell, run_count):
    assert measure_cell(method._replace(run_range=(run_count, run_count)), cell).rate >= 0.92


def test_frame_labels_a_tenth_of_neutral_words_although_people_differ_in_level():
    method = frames.METHODS[0]._replace(run_range=(100, 100))
    assert 0.07 < measure_cell(method, Cell("more spread", 50, 0.5)).rate < 0.12


@pytest.mark.slow
def test_benchmark_intervals_cover_the_truth():
    rates = benchmarks.measure_rates(np.random.default_rng(0), 20, word_count=30, pairs_per_word=10)
    assert np.mean(list(rates.values())) >= 0.85  # allows for the sampling error of 20 runs


def test_personalised_gain_has_a_width_where_the_model_equals_the_pooled_one():
    table = prediction.tabulate_scores(draw_studies(Cell("more spread", 50, 0.1), 5, np.random.default_rng(0)))
    gains = table.query("method == 'personalised' and metric == 'log_likelihood'")
    assert gains["gain"].abs().min() < 1e-4
    assert (gains["gain_low"] < -0.001).all()  # the expected gain in this cell
    assert (gains["gain_high"] > 0).all()


def test_power_law_intervals_cover_the_truth():
    rates = power_law.measure_rates(np.random.default_rng(0), 40, tail_size=1000, alpha=2.5, xmin=1, rivals=False)
    assert min(rates["`powerlaw`: alpha"], rates["`powerlaw`: xmin"]) >= 0.85
    assert rates["`powerlaw`: rejected, nominal 10%"] <= 0.25


def test_profile_verdict_follows_the_p_value_and_its_interval_is_as_wide_as_the_null():
    import_or_skip("sklearn")
    studies = draw_studies(Cell("more spread", 50, 0.5), 3, np.random.default_rng(0))
    answers = studies.answers
    has_effect = (answers["stimulus"] == 0) & (answers["group"] == 0)
    answers["reaction"] = answers["reaction"].mask(has_effect, answers["position"])
    table = profiling.tabulate_scores(studies)
    assert (table["verdict"] == "above chance").equals(table["p_value"] <= 0.05)
    assert table["verdict"].nunique() == 2
    assert (table["high"] - table["low"])[1:].mean() > 0.28  # independent predictions would give at most 0.27


def test_profile_has_no_interval_for_a_label_of_under_ten_authors():
    import_or_skip("sklearn")
    table = profiling.tabulate_scores(draw_studies(Cell("equal lists", 20, 0.25), 1, np.random.default_rng(0)))
    assert table[["score", "low", "high"]].isna().to_numpy().tolist() == [[False, True, True]]


def test_training_variance_completes_that_of_a_cross_validated_product():
    """Each value is scored by its product with the training mean, so most of the variance comes from training."""
    rng = np.random.default_rng(0)
    blocks = np.arange(40) // 8
    totals = []
    variances = []
    for sample in rng.normal(1, 1, (300, 40)):

        def score_held_out(is_held_out, sample=sample):
            return (sample[is_held_out] * sample[~is_held_out].mean())[None]

        values = np.hstack([score_held_out(blocks == block) for block in range(5)])
        training_variance = estimate_training_variance(score_held_out, values, blocks, np.ones(40, bool), 5)
        totals.append(values.sum())
        variances.append(40 * values.var(ddof=1) + training_variance[0])
    assert np.mean(variances) == pytest.approx(np.var(totals), rel=0.2)


def simulate_cloze_outcomes(item_count, player_count, answer_count):
    rng = np.random.default_rng(0)
    items = rng.random((player_count, item_count)).argsort(axis=1)[:, :answer_count].ravel()
    return cloze.simulate_outcomes(rng, np.zeros_like(items), items, np.repeat(np.arange(player_count), answer_count))


def test_cloze_accuracy_is_the_mean_over_pairs_and_a_perfect_judge_has_an_interval():
    outcomes = simulate_cloze_outcomes(48, 10, 5)
    expected = summarize_pairs(outcomes).groupby("kind")["accuracy"].mean().to_dict()
    assert estimate_accuracies(outcomes).set_index("kind")["accuracy"].to_dict() == pytest.approx(expected)
    perfect = estimate_accuracies(outcomes.assign(correct=1.0)).set_index("kind")
    assert perfect["low"].between(0.6, 0.95).all()
    assert perfect.loc["siblings", "gap_high"] == pytest.approx(1 - perfect.loc["siblings", "low"])
    outcomes = simulate_cloze_outcomes(56, 3, 56)
    constant = estimate_accuracies(outcomes.assign(correct=(outcomes["answer"] == outcomes["first"]).astype(float)))
    assert (constant["accuracy"] == 0.5).all()


def test_power_law_verdict_agrees_with_the_p_value():
    fit = fit_power_law([1] * 20 + [2] * 6 + [3, 3, 5], resamples=0, rivals=False)
    fit.resamples = 10_000
    for p_value, expected in [(0.5, "too short"), (0.01, "rejected"), (0.0998, "p = .099")]:
        fit.p_value = p_value
        assert expected in format_verdict(fit)
