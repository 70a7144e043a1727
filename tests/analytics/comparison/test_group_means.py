import numpy as np
import pandas as pd
import pytest
from scipy import stats

from assocnet.analytics.norms.group_means import GroupMeans


def simulate_answers(rng, person_count=60):
    """Return answers and scores with person effects. Group 1 scores 0.5 higher and sees more high-scoring stimuli."""
    cell = np.arange(person_count) % 2
    answer_probabilities = np.where((np.arange(20) < 10) == cell[:, None], 0.8, 0.2)
    person, stimulus = np.nonzero(rng.random((person_count, 20)) < answer_probabilities)
    person_effects = rng.normal(size=person_count)
    scores = 10 + 3.0 * (stimulus < 10) + 0.5 * cell[person] + person_effects[person] + rng.normal(size=len(person))
    return pd.DataFrame({"stimulus": stimulus, "person": person, "cell": cell[person], "copies": 1}), scores


def test_adjusted_means_match_least_squares():
    answers, scores = simulate_answers(np.random.default_rng(0))
    design = np.column_stack([answers["cell"], pd.get_dummies(answers["stimulus"])]).astype(float)
    coefficients = np.linalg.lstsq(design, scores)[0]
    baseline = (design[:, 1:] @ coefficients[1:]).mean()
    means, _, _ = GroupMeans(answers, np.eye(2), True).estimate_means(scores)
    np.testing.assert_allclose(means, [baseline, baseline + coefficients[0]])


@pytest.mark.slow
@pytest.mark.parametrize(("adjust", "true_mean"), [(False, 12.9), (True, 12.0)])
def test_intervals_have_nominal_coverage(adjust, true_mean):
    rng = np.random.default_rng(0)
    is_covered = []
    for _ in range(400):
        answers, scores = simulate_answers(rng)
        _, lower_bounds, upper_bounds = GroupMeans(answers, np.eye(2), adjust).estimate_means(scores)
        is_covered.append(lower_bounds[1] < true_mean < upper_bounds[1])
    assert 0.92 < np.mean(is_covered) < 0.98


def estimate_first_group(values, persons, cells):
    answers = pd.DataFrame({"stimulus": 0, "person": persons, "cell": cells, "copies": 1})
    return np.array(GroupMeans(answers, np.eye(2)[:1], False).estimate_means(np.array(values)))[:, 0]


def test_score_with_one_positive_value_has_the_scaled_interval_of_a_share():
    is_matched = np.arange(20) >= 15
    arguments = (np.arange(20), np.arange(20) // 10)
    expected = [0, *stats.binomtest(0, 10).proportion_ci(method="wilson")]
    assert estimate_first_group(is_matched, *arguments) == pytest.approx(expected)
    assert estimate_first_group(300.0 * is_matched, *arguments) == pytest.approx(300 * np.array(expected))
    assert np.isnan(estimate_first_group(np.zeros(20), *arguments)[1:]).all()


def test_absent_outcome_is_bounded_by_the_people_and_not_by_their_answers():
    persons = np.arange(30) // 3
    high = estimate_first_group(np.zeros(30, bool), persons, persons // 5)[2]
    assert high == pytest.approx(stats.binomtest(0, 5).proportion_ci(method="wilson").high)


def test_group_of_under_five_respondents_has_no_interval():
    persons = np.arange(30) // 3
    mean, *bounds = estimate_first_group(np.arange(30) % 2 == 0, persons, (persons >= 4).astype(int))
    assert mean == 0.5
    assert np.isnan(bounds).all()
