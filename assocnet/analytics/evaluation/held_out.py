"""Fit the pooled, slice and personalised models without some answers, and score those answers.

A model is an array with a count for each distinct pair of the study, so that a refit builds no sparse matrix.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from assocnet.analytics.embeddings import shrinkage
from assocnet.analytics.numerics.codes import mark_run_starts
from assocnet.analytics.numerics.kernels import compile_kernel

MODELS = ("pooled", "slice", "personalised")
METRICS = ("log_likelihood", "mean_reciprocal_rank")
_TIE_TOLERANCE = 1e-9  # between two blended counts


class TrainingCounts(NamedTuple):
    """The count of each pair, and the Good-Turing estimate of the probability of an unseen reaction."""

    counts: np.ndarray
    totals: np.ndarray  # for each stimulus
    unseen_mass: np.ndarray  # for each stimulus
    word_probabilities: np.ndarray  # the distribution of the unseen mass, in proportion to each word's frequency


class PairIndex:
    """The distinct pairs of answers that are sorted by stimulus and reaction. A row is a stimulus that has answers."""

    def __init__(self, stimulus: np.ndarray, reaction: np.ndarray, word_count: int) -> None:
        is_pair_start = mark_run_starts(stimulus) | mark_run_starts(reaction)
        is_row_start = mark_run_starts(stimulus[is_pair_start])
        self.answer_pairs = np.cumsum(is_pair_start) - 1
        self.rows = np.cumsum(is_row_start) - 1
        self._reactions = reaction[is_pair_start].astype(np.intp)
        self._row_offsets = np.append(np.flatnonzero(is_row_start), len(is_row_start))
        # These lack a constant term. `_rank_pairs` needs two entries more than a row has, for 0 and a sentinel.
        self._harmonic_numbers = special.digamma(np.arange(np.diff(self._row_offsets).max() + 2) + 1)
        self._word_count = word_count

    def count_pairs(self, pairs: np.ndarray) -> np.ndarray:
        """Return the number of occurrences of each pair index in `pairs`."""
        return np.bincount(pairs, minlength=len(self.rows)).astype(float)

    def smooth_counts(self, counts: np.ndarray) -> TrainingCounts:
        """Estimate the probabilities of unseen reactions from a count for each pair."""
        totals = np.add.reduceat(counts, self._row_offsets[:-1])
        singleton_counts = np.add.reduceat(counts == 1, self._row_offsets[:-1], dtype=np.int32)
        unseen_mass = np.where(totals > 0, (singleton_counts + 0.5) / (totals + 1), 1)
        frequency = np.bincount(self._reactions, counts, self._word_count) + 0.5
        return TrainingCounts(counts, totals, unseen_mass, frequency / frequency.sum())

    def blend_counts(self, group: TrainingCounts, pooled: TrainingCounts) -> np.ndarray:
        """Return the counts of `shrinkage.blend_counts` with the estimated weights."""
        other_counts, totals = pooled.counts - group.counts, (group.totals, pooled.totals - group.totals)
        weights = shrinkage.estimate_weights_from_pairs(self.rows, group.counts, other_counts, *totals)
        blended = weights[self.rows]
        blended *= other_counts
        blended += group.counts
        blended *= shrinkage.compute_row_scales(*totals, weights)[self.rows]
        return blended

    def score_pairs(self, counts: np.ndarray, basis: TrainingCounts, pairs: np.ndarray) -> np.ndarray:
        """Return the log-probabilities of the sorted `pairs`, and their reciprocal ranks in their rows, or 0 if unseen.

        `counts` has the row totals of `basis`.
        """
        rows = self.rows[pairs]
        probabilities = ((1 - basis.unseen_mass) / np.maximum(basis.totals, 1))[rows] * counts[pairs]
        probabilities += basis.unseen_mass[rows] * basis.word_probabilities[self._reactions[pairs]]
        scores = np.empty((len(METRICS), len(pairs)))
        np.log(probabilities, out=scores[0])
        values, weights = np.empty((2, len(self._harmonic_numbers)))
        bounds = np.searchsorted(pairs, self._row_offsets)
        _rank_pairs(counts, self._row_offsets, pairs, bounds, self._harmonic_numbers, values, weights, scores[1])
        return scores


class HeldOutModels:
    """The models of the answers in `index`. `groups` has each answer's group code, or -1 if it is only for training."""

    def __init__(self, index: PairIndex, groups: np.ndarray) -> None:
        self._index = index
        self._groups = groups
        self._pooled_counts = index.count_pairs(index.answer_pairs)
        codes = np.flatnonzero(np.bincount(groups[groups >= 0]))
        self._group_pairs = {code: index.answer_pairs[groups == code] for code in codes.tolist()}

    def score_answers(self, is_held_out: np.ndarray) -> np.ndarray:
        """Return a column for each held-out answer that is in a group.

        The rows are the scores by metric and then by model, followed by the gains in the same order.
        """
        index, answers = self._index, np.flatnonzero(is_held_out)
        pairs, groups = index.answer_pairs[answers], self._groups[answers]
        pooled = index.smooth_counts(self._pooled_counts - index.count_pairs(pairs))
        pairs, groups = pairs[groups >= 0], groups[groups >= 0]
        values = np.empty((2, len(METRICS), len(MODELS), len(pairs)))
        scores, gains = values
        scores[:, 0] = index.score_pairs(pooled.counts, pooled, pairs)
        for code, group_pairs in self._group_pairs.items():
            if not len(columns := np.flatnonzero(groups == code)):
                continue
            test_pairs = pairs[columns]
            counts = index.count_pairs(group_pairs)
            np.subtract.at(counts, test_pairs, 1.0)
            sliced = index.smooth_counts(counts)
            scores[:, 1, columns] = index.score_pairs(counts, sliced, test_pairs)
            scores[:, 2, columns] = index.score_pairs(index.blend_counts(sliced, pooled), pooled, test_pairs)
        np.subtract(scores, scores[:, :1], out=gains)
        return values.reshape(2 * len(METRICS) * len(MODELS), -1)


@compile_kernel
def _rank_pairs(
    counts: np.ndarray,
    row_offsets: np.ndarray,
    pairs: np.ndarray,
    pair_offsets: np.ndarray,
    harmonic_numbers: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the reciprocal rank of each of `pairs` to `out`. Tied reactions get the mean over their ranks.

    `values` holds a row's distinct counts in increasing order, and `weights` first their multiplicities and then their
    reciprocal ranks. Most counts are small, so a linear search from the lowest value is faster than a sort.
    """
    for row in range(len(row_offsets) - 1):
        values[0], weights[0], values[1] = 0.0, 0.0, np.inf
        value_count = 1
        for pair in range(row_offsets[row], row_offsets[row + 1]):
            index = 0
            while values[index] < counts[pair] - _TIE_TOLERANCE:
                index += 1
            if values[index] > counts[pair] + _TIE_TOLERANCE:
                for source in range(value_count, index - 1, -1):
                    values[source + 1], weights[source + 1] = values[source], weights[source]
                values[index], weights[index] = counts[pair], 0.0
                value_count += 1
            weights[index] += 1
        higher_count = 0
        for index in range(value_count - 1, 0, -1):
            last_rank = higher_count + int(weights[index])
            weights[index] = (harmonic_numbers[last_rank] - harmonic_numbers[higher_count]) / weights[index]
            higher_count = last_rank
        weights[0] = 0.0
        for column in range(pair_offsets[row], pair_offsets[row + 1]):
            index = 0
            while values[index] < counts[pairs[column]] - _TIE_TOLERANCE:
                index += 1
            out[column] = weights[index]
