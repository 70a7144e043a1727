"""The agreement measures against sets of pairs, and the invariants of the imputation of singletons."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics.datasets.agreement import measure_agreement
from assocnet.analytics.datasets.singletons import restore_singletons
from tests.helpers import make_counts


def compute_jaccard(first, second):
    return len(first & second) / len(first | second)


@given(st.integers(0, 10**6))
def test_measures_equal_those_of_sets_of_pairs(seed):
    rng = np.random.default_rng(seed)
    dense = rng.poisson(1.5, (2, 20, 20)) * (rng.random((2, 20, 1)) < 0.85) * (rng.random((2, 1, 20)) < 0.7)
    pairs = [set(zip(*np.nonzero(matrix), strict=True)) for matrix in dense]
    words = [{word for pair in items for word in pair} for items in pairs]
    stimuli = {row for row, _ in pairs[0]} & {row for row, _ in pairs[1]}
    tops = [[set(np.flatnonzero(matrix[row] == matrix[row].max())) for matrix in dense] for row in stimuli]
    strengths = [
        [matrix[row, column] / matrix[row].sum() for row, column in sorted(pairs[0] & pairs[1])] for matrix in dense
    ]
    expected = [
        np.mean([len(first & second) / len(first) / len(second) for first, second in tops]),
        np.corrcoef(strengths)[0, 1],
        compute_jaccard(*({pair for pair in items if pair[0] in stimuli} for items in pairs)),
        compute_jaccard(*words),
        compute_jaccard(*({frozenset(pair) for pair in items if set(pair) <= words[0] & words[1]} for items in pairs)),
    ]
    assert measure_agreement(*map(make_counts, dense)).tolist() == pytest.approx(expected)


@pytest.mark.slow
@given(st.integers(0, 10**6))
def test_each_restored_answer_is_a_singleton_of_its_group(seed):
    rng = np.random.default_rng(seed)
    columns = {"stimulus": rng.integers(5, size=150), "reaction": rng.zipf(1.5, 150) % 40}
    answers = pd.DataFrame(columns | {"group": rng.integers(3, size=150)})
    omitted = rng.integers(6, size=(3, 6)) * (rng.random((3, 1)) < 0.7)
    singletons = restore_singletons(answers, omitted, 40, rng)
    cells = {*zip(answers["group"], answers["stimulus"], strict=True)}
    expected = {cell: omitted[cell] for cell in cells if omitted[cell]}
    assert singletons.groupby(["group", "stimulus"]).size().to_dict() == expected
    assert not pd.concat([answers, singletons[answers.columns]]).duplicated().iloc[len(answers) :].any()
    known = singletons[singletons["reaction"] < 40]
    assert answers.iloc[known["source"], :2].values.tolist() == known[["stimulus", "reaction"]].values.tolist()
