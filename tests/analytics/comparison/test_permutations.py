"""The stopping of tests whose q-value is already small enough."""

import numpy as np
import pytest

from assocnet.analytics.comparison.permutations import NullTally


def run_uniform_tests(thresholds, permutation_count, max_lanes, settled_q_value):
    """Return the tally of statistics that are uniform under permutation."""
    tally = NullTally(thresholds, max_lanes)

    def score_block(tests, rng, lane_count):
        return rng.random((len(tests), lane_count))

    tally.add_permutations(score_block, np.arange(len(thresholds)), permutation_count, 1, [0], True, settled_q_value)
    return tally


def test_p_values_are_valid_when_tests_without_exceedances_stop():
    # With a `settled_q_value` above 1, even null tests stop after the first stage.
    tally = run_uniform_tests(np.random.default_rng(1).random(40_000), 255, 8, settled_q_value=2)
    assert np.mean(tally.counts == 16) == pytest.approx(1 / 17, abs=0.004)
    for alpha in (0.06, 0.07, 0.08, 0.1, 0.15):
        assert alpha - 0.01 < np.mean(tally.p_values <= alpha) < alpha + 0.004
    uncorrected = (1 + tally.exceedances) / (1 + tally.counts)
    assert np.mean(uncorrected <= 0.06) > 0.075


@pytest.mark.parametrize(("extreme_count", "expected_count"), [(10, 1024), (9, 2048), (5, 2048), (2, 8192), (1, 9999)])
def test_extreme_tests_stop_once_their_q_value_is_below_the_limit(extreme_count, expected_count):
    tally = run_uniform_tests(np.where(np.arange(10) < extreme_count, 2, 0.5), 9999, 256, settled_q_value=0.001)
    assert (tally.counts[:extreme_count] == expected_count).all()
    assert tally.p_values[0] == 1 / (1 + expected_count)
