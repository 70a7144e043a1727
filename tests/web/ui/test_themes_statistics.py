"""The agreement of two coders, and the suggestions for words."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from assocnet.analytics.themes.coder_agreement import compute_coder_agreement
from assocnet.analytics.themes.suggestions import MIN_LOG_RATIO, MIN_PEOPLE
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS
from assocnet.simulated.themes import simulate_themes
from validation.coding import create_evidence, measure_kappa_coverage
from validation.themes import shuffle_answers


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abd")), max_size=30))
def test_kappa_equals_that_of_scikit_learn(pairs):
    result = compute_coder_agreement(pairs)
    if len({category for pair in pairs for category in pair}) < 2:
        assert result.kappa is None
    else:
        assert result.kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)), abs=1e-12)
        assert result.low - 1e-12 <= result.kappa <= result.high + 1e-12
        assert result.low < result.high


@pytest.mark.slow
def test_kappa_interval_covers_the_true_value():
    assert 0.92 <= measure_kappa_coverage(40, np.array([3, 2, 1]), 0.7, 400) <= 0.99


def suggest_slowly(answers, assignment, word):
    links = {}
    for person, reactions in answers.groupby("respondent")["reaction"].agg(list).items():
        for lag, weight in enumerate(LAG_WEIGHTS, 1):
            for first, second in zip(reactions, reactions[lag:], strict=False):
                links.setdefault((person, first, second), weight)
                links.setdefault((person, second, first), weight)
    observed, degrees, people = Counter(), Counter(), {}
    for (person, first, second), weight in links.items():
        if first == word:
            observed[assignment.get(second)] += weight
            people.setdefault(assignment.get(second), set()).add(person)
        else:
            degrees[assignment.get(first)] += weight
    scores = {None: MIN_LOG_RATIO + math.log(len(set(assignment.values())))}
    for theme in observed.keys() - {None}:
        share, expected = observed[theme] / observed.total(), degrees[theme] / degrees.total()
        if share > expected and len(people[theme]) >= MIN_PEOPLE:
            terms = [(share, expected), (1 - share, 1 - expected)]
            scores[theme] = observed.total() * sum(a * math.log(a / b) for a, b in terms if a > 0)
    return max(scores, key=scores.get)


def test_suggestions_equal_a_slow_implementation_and_need_evidence():
    answers = simulate_themes(respondents=40)
    words = answers["reaction"].unique()
    assignment = {word: word[0] for word in words if word[1] < "h"}
    actual = {word: item.theme for word, item in create_evidence(answers).suggest_themes(assignment).items()}
    assert actual == {word: theme for word in words if (theme := suggest_slowly(answers, assignment, word))}
    assert len(actual) > 10
    assert len(create_evidence(shuffle_answers(answers, True)).suggest_themes(assignment)) <= 2
