import numpy as np
import pandas as pd
import pytest
from scipy import stats

from validation.designs import compare, measure_band_coverage, measure_rejection_rates, simulate_design


@pytest.mark.parametrize("answer_count", [1, 4])
@pytest.mark.parametrize("design", ["trend", "adjusted", "paired"])
def test_false_positives_are_nominal(design, answer_count):
    rates = measure_rejection_rates(
        np.random.default_rng(0), ["reactions", "property"], design, 0, answer_count, 400, 90
    )
    assert rates == pytest.approx([0.05, 0.05], abs=0.03)


def test_unadjusted_test_is_misled_by_the_confounder():
    assert measure_rejection_rates(np.random.default_rng(0), ["property"], "confounded", 0, 4, 50, 90)[0] > 0.5


def test_trend_is_more_powerful_than_a_median_split():
    trend, split = (
        measure_rejection_rates(np.random.default_rng(0), ["reactions"], design, 0.45, 1, 150)[0]
        for design in ("trend", "median split")
    )
    assert trend > 2.4 * split


def test_bands_cover_the_true_curve():
    assert measure_band_coverage(np.random.default_rng(0), 3, 200) == pytest.approx(0.95, abs=0.03)


def test_trend_drivers_equal_a_regression_of_each_reaction():
    answers, fields = simulate_design(np.random.default_rng(0), "trend", 1, 1, 1, 200)
    drivers = compare(answers, "reactions", min_driver_respondents=5, **fields).list_drivers()
    counts = answers["reaction"].value_counts()
    assert set(drivers["reaction"]) == set(counts.index[counts >= 5])
    for row in drivers.itertuples():
        expected = stats.linregress(fields["scores"][answers["group"]], answers["reaction"] == row.reaction)
        assert (row.slope, row.z) == pytest.approx((expected.slope, expected.rvalue * np.sqrt(199)))
    assert pd.Series(drivers["z"].abs()).is_monotonic_decreasing
