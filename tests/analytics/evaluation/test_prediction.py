import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from assocnet.analytics.embeddings import shrinkage
from assocnet.analytics.evaluation.held_out import HeldOutModels, PairIndex

WORD_COUNT = 6
ANSWERS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, WORD_COUNT - 1), st.integers(-1, 2), st.booleans()),
    min_size=1,
    max_size=60,
)


def score_answer_slowly(counts, basis, stimulus, reaction):
    row, total = counts[stimulus].round(9), basis[stimulus].sum()
    unseen_mass = ((basis[stimulus] == 1).sum() + 0.5) / (total + 1) if total else 1
    frequency = basis.sum(axis=0) + 0.5
    probabilities = (1 - unseen_mass) * row / (row.sum() or 1) + unseen_mass * frequency / frequency.sum()
    assert probabilities.sum() == pytest.approx(1)
    tied_ranks = np.arange((row > row[reaction]).sum(), (row >= row[reaction]).sum()) + 1
    return np.log(probabilities[reaction]), np.mean(1 / tied_ranks) * (row[reaction] > 0)


@given(ANSWERS)
def test_held_out_scores_match_models_fitted_to_dense_counts(answers):
    stimuli, reactions, groups, is_held_out = map(np.array, zip(*sorted(answers), strict=True))

    def count_answers(mask):
        counts = np.zeros((WORD_COUNT, WORD_COUNT), int)
        np.add.at(counts, (stimuli[mask], reactions[mask]), 1)
        return counts

    values = HeldOutModels(PairIndex(stimuli, reactions, WORD_COUNT), groups).score_answers(is_held_out)
    pooled = count_answers(~is_held_out)
    for actual, answer in zip(values.T, np.flatnonzero(is_held_out & (groups >= 0)), strict=True):
        sliced = count_answers(~is_held_out & (groups == groups[answer]))
        blended = pooled
        if sliced.any():
            matrices = sparse.csr_array(sliced), sparse.csr_array(pooled - sliced)
            blended = shrinkage.blend_counts(*matrices, shrinkage.estimate_weights(*matrices)).toarray()
        models = [(pooled, pooled), (sliced, sliced), (blended, pooled)]
        scores = np.transpose([score_answer_slowly(*model, stimuli[answer], reactions[answer]) for model in models])
        np.testing.assert_allclose(actual, np.ravel([scores, scores - scores[:, :1]]), atol=1e-6)
