"""Cutting the groups' lists to equal lengths."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics.comparison.list_lengths import find_repeats, find_surplus_answers


def create_lists(lengths_by_group, list_counts=(1, 1)):
    rows = [
        (0, position, 1000 * group + person, group, list_number, position + 1)
        for group, lengths in enumerate(lengths_by_group)
        for person, length in enumerate(lengths)
        for list_number in range(list_counts[group])
        for position in range(length)
    ]
    return pd.DataFrame(rows, columns=["stimulus", "reaction", "person", "group", "list_number", "position"])


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 9)), min_size=2, max_size=20), st.integers(0, 99))
def test_lists_keep_their_start_and_get_the_elementwise_minimum_of_the_sorted_lengths(pairs, seed):
    lengths = np.array(pairs).T
    answers = create_lists(lengths)
    is_surplus = find_surplus_answers(answers, False, seed)
    kept = answers[~is_surplus].groupby(["group", "person"])["position"].agg(["size", "max"])
    difference = abs(lengths[0].mean() - lengths[1].mean())
    is_distinct = difference > 2 * lengths.std(ddof=1) * np.sqrt(2 / len(pairs)) + 1e-9
    expected = np.sort(lengths)
    expected = np.tile(expected.min(axis=0), (2, 1)) if is_distinct else expected
    assert np.sort(kept["size"].to_numpy().reshape(2, -1)).tolist() == expected.tolist()
    assert kept["size"].equals(kept["max"])
    shuffled = answers.sample(frac=1, random_state=seed)
    assert (find_surplus_answers(shuffled, False, seed) == is_surplus[shuffled.index]).all()


def test_further_lists_are_cut_before_the_lengths_are_compared():
    answers = create_lists([[4] * 10, [3] * 30], list_counts=(3, 1))
    kept = answers[~find_surplus_answers(answers, False, 0)]
    assert (len(kept), set(kept["list_number"]), set(kept["position"])) == (120, {0}, {1, 2, 3})


def test_a_repeat_is_the_surplus_or_else_the_later_copy():
    answers = create_lists([[4]]).assign(reaction=[7, 7, 8, 8], position=[1, 2, 4, 3])
    assert find_repeats(answers, np.array([True, False, False, False])).tolist() == [True, False, True, False]
