"""Themes against planted and published categories, and their parts against slow implementations."""

import itertools

import numpy as np
import pandas as pd
import pytest

from assocnet.analytics.themes.theme_layout import compute_layout
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS, AnswerLists, fit_margins
from assocnet.analytics.themes.theme_model import ThemeModel
from assocnet.analytics.themes.theme_partition import find_partition
from assocnet.analytics.themes.theme_stability import MIN_OVERLAP, StabilityEstimator, compute_replication_rates
from assocnet.analytics.themes.theme_valence import find_valence_name, get_answer_valences, scale_valences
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
    first_links = np.zeros((30, 8, 8))
    for index, words in enumerate(lists):
        for first, second in sorted(
            itertools.permutations(range(len(words)), 2), key=lambda pair: (max(pair), -min(pair))
        ):
            if (lag := abs(first - second)) <= len(LAG_WEIGHTS):
                observed[index // 2, words[first], words[second]] += LAG_WEIGHTS[lag - 1] * (
                    words[first] != words[second]
                )
                cell = index // 2, words[first], words[second]
                first_links[cell] = first_links[cell] or observed[cell]
                expected += LAG_WEIGHTS[lag - 1] * np.outer(shares[first], shares[second])
    links = observed.sum(axis=0)
    assert answer_lists.sum_links(7, np.arange(5)) == pytest.approx(links[:7, :5], rel=1e-5)
    assert answer_lists.sum_links(8, np.arange(8), True) == pytest.approx(first_links.sum(axis=0), rel=1e-5)
    halves = [answer_lists.select_respondents((np.arange(30) < 9) == is_first) for is_first in (True, False)]
    cluster_links = sum(half.sum_links(8, np.array([0, -1, 0])) for half in halves)
    assert cluster_links[:, 0] == pytest.approx(links[:, 0] + links[:, 2], rel=1e-5)
    assert answer_lists.compute_expected_transitions(5) == pytest.approx(expected[:5, :5])
    assert fit_margins(expected, links).sum(axis=1) == pytest.approx(links.sum(axis=1), rel=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_no_move_or_merge_improves_a_partition(seed):
    rng = np.random.default_rng(seed)
    gains = np.triu(rng.normal(-0.2, size=(25, 25)), 1).round(seed % 3)  # with ties
    gains += gains.T
    labels, total = find_partition(gains, rng.permutation(25))
    moves = [np.where(np.arange(25) == node, label, labels) for node in range(25) for label in range(labels.max() + 2)]
    merges = [np.where(labels == old, new, labels) for old, new in itertools.combinations(set(labels), 2)]
    totals = [gains[item[:, None] == item].sum() for item in [labels, *moves, *merges]]
    assert [totals[0], total] == pytest.approx([max(totals)] * 2, rel=1e-5)


def test_shuffle_keeps_the_words_of_each_rank():
    lists = create_lists(0)[1]
    shuffled = next(lists.iterate_shuffles(np.random.default_rng(0)))
    assert sorted(zip(shuffled.rank, shuffled.word, strict=True)) == sorted(zip(lists.rank, lists.word, strict=True))
    assert (shuffled.word != lists.word).mean() > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_replication_rates_equal_those_of_a_loop(seed):
    rng = np.random.default_rng(seed)
    labels, *half_labels = rng.integers(-1, 3, (6, 14))
    counts = rng.integers(3, 50, 14)

    def is_kept(word, clusters):
        weights = np.sqrt(counts) * (np.arange(14) != word)
        theme, cluster = labels == labels[word], clusters == clusters[word]
        min_overlap = max(MIN_OVERLAP * min(weights @ theme, weights @ cluster), 1e-9)
        return min(labels[word], clusters[word]) >= 0 and weights @ (theme & cluster) >= min_overlap

    pairs = list(itertools.combinations(half_labels, 2))
    expected = [
        np.mean([is_kept(word, first) and is_kept(word, second) for first, second in pairs]) for word in range(14)
    ]
    assert compute_replication_rates(labels, np.array(half_labels), counts) == pytest.approx(expected)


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


def simulate_noise(respondents, seed):
    return validation.shuffle_answers(simulate_themes(8, respondents=respondents, list_length=4), True, seed)


@pytest.mark.slow
@pytest.mark.parametrize(("respondents", "list_count"), [(30, 1), (100, 1), (50, 3)])
def test_shuffled_lists_rarely_have_themes_even_if_each_is_repeated(respondents, list_count):
    answers = simulate_noise(respondents, 0)
    studies = (validation.shuffle_answers(answers, True, seed) for seed in range(20))
    repeated = (pd.concat(study.assign(list_number=number) for number in range(list_count)) for study in studies)
    assert sum(not validation.find_themes(study).empty for study in repeated) <= 1


def test_stability_of_shuffled_lists_is_zero_on_average():
    stabilities = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        answers = simulate_noise(100, seed)
        counts = answers["reaction"].value_counts()
        columns = {"word": counts.index.get_indexer(answers["reaction"]), "unit": answers.index // 4, "list_number": 1}
        lists = AnswerLists.from_answers(answers.assign(**columns), rng)
        word_count = int((counts >= 3).sum())
        model = ThemeModel(lists, np.zeros(word_count), word_count)
        stabilities.append(
            StabilityEstimator(model, lists, rng).compute_stability(model.find_labels(lists, rng)).mean()
        )
    assert np.mean(stabilities) == pytest.approx(0, abs=0.06)


@pytest.mark.parametrize("has_tied_positions", [False, True])
def test_themes_depend_on_neither_row_order_nor_ids(has_tied_positions):
    answers = simulate_themes(persistence=0.45)
    answers["position"] //= 1 + has_tied_positions
    expected = validation.find_themes(answers)
    answers = answers.sample(frac=1, random_state=0)
    actual = validation.find_themes(answers.assign(respondent=answers["respondent"].factorize()[0]))
    assert len(expected)
    pd.testing.assert_frame_equal(actual, expected)


def test_themes_do_not_depend_on_the_seed():
    answers = simulate_themes(persistence=0.4)
    expected = validation.find_themes(answers, 0)
    assert len(expected)
    pd.testing.assert_frame_equal(validation.find_themes(answers, 1), expected)


def add_lists(answers, words, list_count):
    """`answers` and further respondents, who each give all `words` in a random order."""
    rng = np.random.default_rng(0)
    rows = [
        (f"q{person}", position, word)
        for person in range(list_count)
        for position, word in enumerate(rng.permutation(words).tolist(), 1)
    ]
    return pd.concat([answers, pd.DataFrame(rows, columns=["respondent", "position", "reaction"])], ignore_index=True)


def test_plurals_have_the_themes_of_their_singulars():
    answers = simulate_themes(respondents=250)
    answers.loc[answers.index < 480, "reaction"] += "s"  # 80 people answer in the plural
    themes = validation.find_themes(answers)
    assert themes.groupby("theme")["label"].first().str[0].sort_values().tolist() == list("abcd")
    assert (themes.index.str[0] == themes["label"].str[0]).all()
    assert themes["count"].sum() == len(answers)


@pytest.mark.parametrize(
    ("words", "list_count", "is_theme"),
    [("bus tram well", 12, True), ("fare far well", 12, False), ("bus tram well", 4, False)],
)
def test_look_alikes_and_tiny_clusters_are_not_a_theme(words, list_count, is_theme):
    themes = validation.find_themes(add_lists(simulate_themes(respondents=250), words.split(), list_count))
    assert (themes["theme"].nunique(), "well" in themes.index) == (4 + is_theme, is_theme)


@pytest.mark.parametrize("seed", range(4))
def test_no_theme_joins_opposite_valences(seed, monkeypatch):
    monkeypatch.setattr(validation.discovery, "MAX_ANCHORS", 30)  # the other words join a theme afterwards
    answers = simulate_themes(3, 20, 300, seed=seed)
    answers.loc[answers.index % 7 == 0, "reaction"] += "s"
    words = np.unique(answers["reaction"])
    valences = pd.Series(np.random.default_rng(seed).choice([-0.25, 0, 0.9, np.nan], len(words)), words)
    themes = validation.find_themes(answers.assign(valence=answers["reaction"].map(valences)))
    ranges = valences.groupby(themes["theme"]).agg(["min", "max"])
    assert len(ranges) >= 3
    assert not ((ranges["min"] < 0) & (ranges["max"] > 0)).any()


@pytest.mark.parametrize(
    ("sample", "neutral"),
    [([1, 5], 3), ([5, 7], 4), ([0, 10], 5), ([-2, 3], 0), ([0.2, 0.9], 0.5), ([*[1, 7] * 200, 99], 4)],
)
def test_neutral_valence_is_the_middle_of_the_scale(sample, neutral):
    assert scale_valences(np.array([neutral]), np.array(sample, float)).tolist() == [0]


def test_valence_comes_from_the_rating_then_the_word_then_its_base_form():
    answers = pd.DataFrame({"reaction": [0, 0, 1, 2], "rating": [7, None, None, None]})
    valences = get_answer_valences(answers, pd.Index(["abuse", "abused", "bus"]), np.array([1, np.nan, np.nan]), [1, 9])
    assert valences.tolist() == pytest.approx([1, -1, -1, np.nan], nan_ok=True)
    assert find_valence_name(["rating", "importance", "valence_sd"]) is None


def test_themes_of_animals_agree_with_published_categories(data):
    answers = validation.read_animal_lists()
    assert validation.score_themes(validation.find_themes(answers), answers, validation.read_animal_categories()) > 0.54
