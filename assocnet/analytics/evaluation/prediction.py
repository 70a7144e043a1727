"""Evaluate association models by their predictions for held-out respondents."""

import numpy as np
import pandas as pd

from assocnet.analytics.evaluation.held_out import METRICS, MODELS, HeldOutModels, PairIndex
from assocnet.analytics.evaluation.jackknife import WORKER_COUNT, compute_margin, estimate_training_variance
from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.codes import argsort_codes, pack_codes
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.progress import track_progress
from assocnet.core.responses import Responses

_BLOCK_COUNT_RANGE = (3, 10)  # of the jackknife, which fits the models once for each pair of blocks


@limit_blas_threads()
def cross_validate_models(responses: Responses, groups: np.ndarray, folds: int, seed: int) -> pd.DataFrame:
    """Cross-validate over respondents. `groups` has each answer's group code, or -1 if it is only for training.

    Intervals are for the expected means in a study of this size; `gain` is over the pooled model, on the same answers.
    """
    stimulus, reaction = (responses.answers[column].to_numpy() for column in ("stimulus", "reaction"))
    order = argsort_codes(pack_codes(stimulus, reaction))
    units, groups = responses.units[order], groups[order]
    is_scored = groups >= 0
    respondents = (np.cumsum(np.bincount(units[is_scored]) > 0) - 1)[units[is_scored]]
    if respondents.max(initial=0) + 1 < folds:
        raise InsufficientDataError(t"{folds} folds take at least {folds} respondents. Lower {OptionRef('folds')}.")
    shuffled_units = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    score_held_out = HeldOutModels(
        PairIndex(stimulus[order], reaction[order], len(responses.words)), groups
    ).score_answers

    def cross_validate(fold_count: int) -> np.ndarray:
        unit_folds = shuffled_units % fold_count
        fold_values = map_in_threads(lambda fold: score_held_out(unit_folds == fold), range(fold_count), WORKER_COUNT)
        scored_folds = unit_folds[is_scored]
        values = np.empty((2 * len(METRICS) * len(MODELS), len(scored_folds)))
        for fold, columns in enumerate(track_progress(fold_values, "folds", fold_count)):
            values[:, np.flatnonzero(scored_folds == fold)] = columns
        return values

    values = cross_validate(folds)
    block_count = int(np.clip(folds, *_BLOCK_COUNT_RANGE))
    block_values = values if block_count == folds else cross_validate(block_count)
    training_variances = estimate_training_variance(
        score_held_out, block_values, shuffled_units % block_count, is_scored, block_count
    )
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
