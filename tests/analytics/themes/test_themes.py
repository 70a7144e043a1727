"""Themes against planted and published categories, and their parts against slow implementations."""

import itertools

import numpy as np
import pandas as pd
import pytest

from assocnet.analytics.themes.theme_layout import compute_layout
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS, AnswerLists, fit_margins, link_spellings
from assocnet.analytics.themes.theme_model import match_labels
from assocnet.analytics.themes.theme_partition import find_partition
from assocnet.simulated.themes import simulate_themes
from validation import themes as validation


def create_lists(seed):
    """Two lists of each of 30 respondents, as nested lists and as AnswerLists of the shuffled rows."""
    rng = np.random.default_rng(seed)
    lists = [rng.integers(8, size=rng.integers(1, 7)).tolist() for _ in range(60)]
    rows = [(word, *divmod(index, 2), rank + 1) for index, words in enumerate(lists) for rank, word in enumerate(words)]
    answers = pd.DataFrame(rows, columns=["word", "unit", "list_number", "position"]).sample(frac=1, random_state=seed)
    return lists, AnswerLists.from_answers(answers, rng)


@pytest.mark.parametrize("seed", range(3))
def test_links_and_their_expectation_equal_those_of_a_loop(seed):
    lists, answer_lists = create_lists(seed)
    at_rank = [[words[rank] for words in lists if len(words) > rank] for rank in range(6)]
    shares = [np.bincount(words, minlength=8) / len(words) for words in at_rank]
    observed = np.zeros((30, 8, 8))
    expected = np.zeros((8, 8))
    for index, words in enumerate(lists):
        for first, second in itertools.permutations(range(len(words)), 2):
            if (lag := abs(first - second)) <= len(LAG_WEIGHTS):
                observed[index // 2, words[first], words[second]] += LAG_WEIGHTS[lag - 1] * (
                    words[first] != words[second]
                )
                expected += LAG_WEIGHTS[lag - 1] * np.outer(shares[first], shares[second])
    transitions = answer_lists.list_transitions(7, 5)
    assert transitions.sum_weights().toarray() == pytest.approx(observed.sum(axis=0)[:7, :5], rel=1e-5)
    assert transitions.sum_weights(np.arange(30) < 9).toarray() == pytest.approx(
        observed[:9].sum(axis=0)[:7, :5], rel=1e-5
    )
    assert answer_lists.compute_expected_transitions(5) == pytest.approx(expected[:5, :5])
    links = observed.sum(axis=0)
    assert fit_margins(expected, links).sum(axis=1) == pytest.approx(links.sum(axis=1), rel=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_no_move_or_merge_improves_a_partition(seed):
    rng = np.random.default_rng(seed)
    gains = np.triu(rng.normal(-0.2, size=(25, 25)), 1).round(seed % 3)  # with ties
    gains += gains.T
    labels = find_partition(gains, rng)
    moves = [np.where(np.arange(25) == node, label, labels) for node in range(25) for label in range(labels.max() + 2)]
    merges = [np.where(labels == old, new, labels) for old, new in itertools.combinations(set(labels), 2)]
    totals = [gains[item[:, None] == item].sum() for item in [labels, *moves, *merges]]
    assert totals[0] == pytest.approx(max(totals))


def test_spelling_links_inflections_only():
    links = link_spellings(["apple", "pear", "я", "apples", "plum"], 3)
    assert list(zip(*links.nonzero(), strict=True)) == [(3, 0)]


def test_word_stays_with_a_theme_that_is_split_or_merged():
    labels = np.repeat([0, 1, -1], [6, 3, 1])
    assert match_labels(labels, np.repeat([0, 1, 2, 2], [3, 3, 3, 1])).tolist() == [True] * 9 + [False]
    assert match_labels(labels, np.zeros(10, int)).tolist() == [True] * 9 + [False]
    assert not match_labels(labels, np.arange(10)).any()
    assert match_labels(labels, np.repeat([0, 1], [5, 5])).tolist() == [True] * 5 + [False] + [True] * 3 + [False]


def test_map_separates_themes_and_puts_linked_ones_together():
    labels = np.arange(8).repeat(6)
    counts = np.tile(np.arange(6, 0, -1), 8)
    points = compute_layout(labels, counts, (labels[:, None] % 2 == np.arange(8) % 2) + 0.05)
    centres = points[counts == 6]
    assert np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1).tolist() == labels.tolist()
    assert centres[::2, 0].max() < centres[1::2, 0].min() or centres[::2, 0].min() > centres[1::2, 0].max()


@pytest.mark.parametrize(("theme_count", "list_length"), [(2, 5), (4, 3), (8, 8)])
def test_planted_themes_are_recovered_and_stable(theme_count, list_length):
    answers = simulate_themes(theme_count, respondents=250, list_length=list_length)
    themes = validation.find_themes(answers)
    assert validation.score_themes(themes, answers, validation.list_planted_categories(answers)) > 0.95
    assert themes["stability"].mean() > 0.8


@pytest.mark.parametrize("keeps_positions", [False, True])
def test_shuffled_lists_have_low_stability(keeps_positions):
    answers = simulate_themes(8, respondents=250, list_length=8)
    noisy_rarity = np.random.default_rng(0).exponential(size=len(answers)) / answers["reaction"].map(
        answers["reaction"].value_counts()
    )
    answers["position"] = noisy_rarity.groupby(answers["respondent"]).rank().astype(int)  # frequent words come early
    assert validation.find_themes(validation.shuffle_answers(answers, keeps_positions))["stability"].mean() < 0.2


@pytest.mark.parametrize("has_tied_positions", [False, True])
def test_themes_do_not_depend_on_row_order(has_tied_positions):
    answers = simulate_themes(persistence=0.3)
    answers["position"] //= 1 + has_tied_positions
    expected = validation.find_themes(answers)
    pd.testing.assert_frame_equal(validation.find_themes(answers.sample(frac=1, random_state=0)), expected)


def test_themes_of_animals_agree_with_published_categories(data):
    answers = validation.read_animal_lists()
    assert validation.score_themes(validation.find_themes(answers), answers, validation.read_animal_categories()) > 0.52
