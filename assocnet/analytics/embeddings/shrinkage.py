"""Shrinkage of a group's counts towards those of the other respondents.

For each stimulus, the others' answers are added with a weight: 1 gives the pooled counts, and a weight near 0 gives
the group's counts. The weight is an empirical Bayes estimate from the leave-one-out likelihood of the group's answers,
so it is low only for stimuli on which the group differs.
"""

import numpy as np
from scipy import sparse, special

from assocnet.analytics.numerics.codes import mark_run_starts

CANDIDATE_WEIGHTS = 0.5 ** np.arange(8)


def estimate_weights(group_matrix: sparse.csr_array, other_matrix: sparse.csr_array) -> np.ndarray:
    """Return the weight of `other_matrix` for each stimulus (row)."""
    pairs = group_matrix.tocoo()
    totals = group_matrix.sum(axis=1), other_matrix.sum(axis=1)
    return estimate_weights_from_pairs(pairs.row, pairs.data, other_matrix[pairs.coords], *totals)


def estimate_weights_from_pairs(
    rows: np.ndarray, counts: np.ndarray, other_counts: np.ndarray, group_totals: np.ndarray, other_totals: np.ndarray
) -> np.ndarray:
    """Return `estimate_weights` from each pair's row (sorted) and its two counts, and from each row's two totals."""
    # A reaction that occurs once in total has leave-one-out probability 0 under every weight.
    predictable = np.flatnonzero((counts > 0) & (counts + other_counts > 1))
    starts = np.flatnonzero(mark_run_starts(rows[predictable]))
    stimuli = rows[predictable[starts]]
    counts, other_counts = counts[predictable], other_counts[predictable]
    log_numerators = np.column_stack(
        [np.add.reduceat(counts * np.log(counts - 1 + weight * other_counts), starts) for weight in CANDIDATE_WEIGHTS]
    )
    log_denominators = np.log(group_totals[stimuli, None] - 1 + CANDIDATE_WEIGHTS * other_totals[stimuli, None])
    # Halved, because leaving one out counts each coincidence of two answers twice.
    scores = (log_numerators - np.add.reduceat(counts, starts)[:, None] * log_denominators) / 2
    likelihood = special.softmax(scores, axis=1)
    prior = np.full(len(CANDIDATE_WEIGHTS), 1 / len(CANDIDATE_WEIGHTS))
    for _ in range(99):  # estimate the prior over the weights by expectation-maximisation
        posterior_sums = prior * ((1 / (likelihood @ prior)) @ likelihood)
        prior = (posterior_sums + 1e-3 + (CANDIDATE_WEIGHTS == 1)) / (len(stimuli) + 1)
    weights = np.ones(len(group_totals))
    weights[stimuli] = np.exp(likelihood @ (prior * np.log(CANDIDATE_WEIGHTS)) / (likelihood @ prior))
    return weights


def compute_row_scales(group_totals: np.ndarray, other_totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the factors that restore each row's pooled total after the others' counts are weighted."""
    return (group_totals + other_totals) / np.maximum(group_totals + weights * other_totals, 1e-300)


def blend_counts(
    group_matrix: sparse.csr_array, other_matrix: sparse.csr_array, weights: np.ndarray
) -> sparse.csr_array:
    """Add `other_matrix` with `weights`, and rescale each row to its pooled total."""
    mixed = group_matrix + sparse.diags_array(weights) @ other_matrix
    return sparse.diags_array(compute_row_scales(group_matrix.sum(axis=1), other_matrix.sum(axis=1), weights)) @ mixed
