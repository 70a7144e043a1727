"""Evaluate association models by their predictions for held-out respondents."""

import operator
from functools import partial, reduce

import numpy as np
import pandas as pd
from scipy import sparse, special

from assocnet.analytics.embeddings import shrinkage
from assocnet.analytics.evaluation.jackknife import WORKER_COUNT, compute_margin, estimate_training_variance
from assocnet.analytics.numerics.codes import argsort_codes, pack_codes
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.progress import track_progress
from assocnet.core.responses import Responses

MODELS = ("pooled", "slice", "personalised")
METRICS = ("log_likelihood", "mean_reciprocal_rank")
_BLOCK_COUNT_RANGE = (3, 10)  # of the jackknife, which fits the models once for each pair of blocks


def cross_validate_models(responses: Responses, groups: np.ndarray, folds: int, seed: int) -> pd.DataFrame:
    """Cross-validate over respondents. `groups` has each answer's group code, or -1 if it is only for training.

    Intervals are for the expected means in a study of this size; `gain` is over the pooled model, on the same answers.
    """
    # Answers in the order of the count matrix are counted and looked up several times faster.
    order = argsort_codes(pack_codes(*(responses.answers[column].to_numpy() for column in ("stimulus", "reaction"))))
    units, groups, responses = responses.units[order], groups[order], responses.select_rows(order)
    is_scored = groups >= 0
    respondents = np.unique(units[is_scored], return_inverse=True)[1]
    if respondents.max(initial=0) + 1 < folds:
        raise InsufficientDataError(t"{folds} folds take at least {folds} respondents. Lower {OptionRef('folds')}.")
    shuffled_units = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    score_held_out = partial(_score_held_out, responses, groups)

    def cross_validate(fold_count: int) -> np.ndarray:
        unit_folds = shuffled_units % fold_count
        fold_values = map_in_threads(lambda fold: score_held_out(unit_folds == fold), range(fold_count), WORKER_COUNT)
        return reduce(operator.iadd, track_progress(fold_values, "folds", fold_count))

    values = cross_validate(folds)
    block_count = int(np.clip(folds, *_BLOCK_COUNT_RANGE))
    block_values = values if block_count == folds else cross_validate(block_count)
    training_variances = estimate_training_variance(
        score_held_out, block_values, shuffled_units % block_count, is_scored, block_count
    )
    values = values[:, is_scored]
    training_variances += _compute_prior_variances(values, respondents)
    margins = [
        compute_margin(row, respondents, variance, block_count)
        for row, variance in zip(values, training_variances, strict=True)
    ]
    scores, gains = values.mean(axis=1).reshape(2, -1)
    score_margins, gain_margins = np.reshape(margins, (2, -1))
    reciprocal_ranks = values[len(MODELS) : 2 * len(MODELS)]
    return pd.DataFrame(
        {
            "method": MODELS * len(METRICS),
            "metric": np.repeat(METRICS, len(MODELS)),
            "score": scores,
            "pairs": len(respondents),
            "covered": np.tile((reciprocal_ranks > 0).sum(axis=1), len(METRICS)),  # an unseen reaction has 0
            "low": scores - score_margins,
            "high": scores + score_margins,
            "gain": gains,
            "gain_low": gains - gain_margins,
            "gain_high": gains + gain_margins,
        }
    )


def _compute_prior_variances(values: np.ndarray, respondents: np.ndarray) -> np.ndarray:
    """Return the variance of one more respondent, for the rows of `values` whose variance a small study may not show.

    Reciprocal ranks can all be 0, so that respondent has one of 1. The personalised model equals the pooled one until
    it finds a difference, so its gain is a typical one under the slice model.
    """
    variances = np.zeros((2, len(METRICS), len(MODELS)))
    _, gain_variances = variances
    slice_gains = values.reshape(*variances.shape, -1)[1, :, MODELS.index("slice")]
    variances[:, METRICS.index("mean_reciprocal_rank")] = 1
    gain_variances[:, MODELS.index("pooled")] = 0
    gain_variances[:, MODELS.index("personalised")] += [
        np.mean(np.bincount(respondents, row) ** 2) for row in slice_gains
    ]
    return variances.ravel()


def _score_held_out(responses: Responses, groups: np.ndarray, is_held_out: np.ndarray) -> np.ndarray:
    """Return a column for each answer, which is 0 unless it is held out and in a group.

    The rows are the scores by metric and then by model, followed by the gains in the same order.
    """
    stimulus, reaction = (responses.answers[column].to_numpy() for column in ("stimulus", "reaction"))
    values = np.zeros((2, len(METRICS), len(MODELS), len(groups)))
    scores, gains = values
    pooled = responses.count_weighted((~is_held_out).astype(int)).matrix
    is_test = is_held_out & (groups >= 0)
    if is_test.any():
        scores[:, 0, is_test] = score_answers(pooled, pooled, stimulus[is_test], reaction[is_test])
    for group in np.flatnonzero(np.bincount(groups[is_test])):
        sliced = responses.count_weighted((~is_held_out & (groups == group)).astype(int)).matrix
        rows = np.flatnonzero(is_test & (groups == group))
        others = pooled - sliced
        blended = pooled
        if sliced.nnz:  # all of a small group can be held out
            blended = shrinkage.blend_counts(sliced, others, shrinkage.estimate_weights(sliced, others))
        for model_index, (counts, basis) in enumerate([(sliced, sliced), (blended, pooled)], 1):
            scores[:, model_index, rows] = score_answers(counts, basis, stimulus[rows], reaction[rows])
    np.subtract(scores, scores[:, :1], out=gains)
    return values.reshape(-1, len(groups))


def score_answers(
    counts: sparse.csr_array, basis: sparse.csr_array, stimulus: np.ndarray, reaction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each answer's log-probability, and its reciprocal rank among the stimulus's known reactions, or 0.

    The integer counts in `basis` give the Good-Turing estimate of the probability of an unseen reaction. That mass
    is distributed over all words in proportion to their frequency.
    """
    unseen_mass = ((basis == 1).sum(axis=1) + 0.5) / (basis.sum(axis=1) + 1)
    unseen_mass[basis.sum(axis=1) == 0] = 1
    frequency = basis.sum(axis=0) + 0.5
    count = counts[stimulus, reaction]
    share = count / np.maximum(counts.sum(axis=1), 1e-300)[stimulus]
    probability = (1 - unseen_mass[stimulus]) * share + unseen_mass[stimulus] * frequency[reaction] / frequency.sum()
    pairs = counts.tocoo()
    value_codes, values = pd.factorize(pairs.data.round(9), sort=True)
    keys = np.sort(pairs.row.astype(np.int64) * len(values) + value_codes)
    start = stimulus.astype(np.int64) * len(values)
    key = start + np.searchsorted(values, count.round(9))
    end = np.searchsorted(keys, start + len(values))
    higher_counts, last_ranks = (end - np.searchsorted(keys, key, side) for side in ("right", "left"))
    # Tied reactions get the mean of 1 / rank over their ranks.
    reciprocal = (special.digamma(last_ranks + 1) - special.digamma(higher_counts + 1)) / np.maximum(
        last_ranks - higher_counts, 1
    )
    return np.log(probability), np.where(count > 0, reciprocal, 0)
