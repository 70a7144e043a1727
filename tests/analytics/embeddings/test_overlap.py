import itertools

import numpy as np
import pandas as pd
import pytest

from assocnet.analytics.embeddings.overlap import build_profiles, run_position_test, select_tested_answers
from validation.grid.neighbours import METHODS
from validation.grid.runner import measure_cell
from validation.grid.studies import Cell


def compute_statistic(positions, is_member):
    centred = positions - positions.mean(axis=0)
    excess = 0
    deviation = 0
    for rows in (centred[is_member], centred[~is_member]):
        weight = 1 - len(rows) / len(centred)
        excess += len(rows) * np.sum(rows.mean(axis=0) ** 2) - weight * rows.var(axis=0, ddof=1).sum()
        deviation += weight * np.sqrt(np.mean([(a @ b) ** 2 for a, b in itertools.combinations(rows, 2)]))
    return excess / deviation


def test_position_test_matches_exact_permutation_test():
    rng = np.random.default_rng(0)
    is_member = np.arange(10) < 4
    positions = rng.normal(size=(10, 3)) + 0.7 * is_member[:, None]
    statistics = np.array(
        [compute_statistic(positions, np.isin(range(10), rows)) for rows in itertools.combinations(range(10), 4)]
    )
    expected = np.mean(statistics >= statistics[0])
    assert run_position_test(positions, is_member, 9999, rng) == pytest.approx(expected, abs=0.015)
    assert np.isnan(run_position_test(positions, np.zeros(10), 99, rng))


def test_identical_positions_are_not_a_difference_and_separate_ones_are():
    rng = np.random.default_rng(0)
    labels = np.arange(30) < 10
    assert run_position_test(np.full((30, 3), 0.1), labels, 99, rng) == 1
    assert run_position_test(np.eye(2)[labels.astype(int)], labels, 99, rng) == 0.01


@pytest.mark.slow
def test_position_test_keeps_its_level_for_a_small_variable_group():
    method = METHODS[0]._replace(run_range=(500, 500))
    assert 0.02 <= measure_cell(method, Cell("more spread", 50, 0.1)).rate <= 0.07


def test_person_has_a_profile_in_each_group_of_five_or_more():
    persons = np.append(np.tile(np.arange(5), 2), np.arange(4))
    groups = np.repeat([0, 1, 2], [5, 5, 4])
    profiles, associates, labels = build_profiles(persons, groups, 7 + groups)
    assert associates.tolist() == [7, 8]
    assert labels.tolist() == [0, 1] * 5
    assert (profiles.toarray() == np.eye(2)[labels]).all()


@pytest.mark.parametrize(("word", "associate"), [(0, 1), (1, 0)])
def test_longer_lists_are_cut_for_a_stimulus_and_for_a_reaction(word, associate):
    rows = [(person, person // 10, position) for person in range(20) for position in range(1, 2 + 2 * (person // 10))]
    answers = pd.DataFrame(rows, columns=["person", "group", "position"]).assign(stimulus=0, reaction=1, list_number=1)
    tested = select_tested_answers(answers, word, 0)
    assert tested[["position", "associate"]].to_numpy().tolist() == [[1, associate]] * 20
