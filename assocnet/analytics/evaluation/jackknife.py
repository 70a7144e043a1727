"""Intervals for cross-validated means.

Each respondent is scored once, but also trains the models that score the others, so the scores are not independent.
A jackknife over blocks of respondents estimates the variance that this adds.
"""

import itertools
from collections.abc import Callable

import numpy as np
from scipy import special

from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.progress import track_progress

WORKER_COUNT = 2  # each call of a scorer takes about 50 bytes for each answer

# Maps a mask of held-out answers to a column of values for each of those that is scored.
type HeldOutScorer = Callable[[np.ndarray], np.ndarray]


def estimate_training_variance(
    score_held_out: HeldOutScorer, values: np.ndarray, blocks: np.ndarray, is_scored: np.ndarray, block_count: int
) -> np.ndarray:
    """Return the variance that shared training data adds to the sum of each row of `values`.

    `values` has a column for each answer where `is_scored` is true, from the models trained without its block.
    """
    blocks = blocks.astype(np.min_scalar_type(block_count))
    scored_blocks = blocks[is_scored]
    shares = np.bincount(scored_blocks, minlength=block_count) / len(scored_blocks)
    sums = np.stack([values @ (scored_blocks == block) for block in range(block_count)])
    effects = np.zeros((block_count, *sums.shape))  # [j, k] is the effect of training on block k on the sum of block j
    pairs = list(itertools.combinations(range(block_count), 2))

    def add_effects(pair: tuple[int, int]) -> None:
        is_held_out = (blocks == pair[0]) | (blocks == pair[1])
        pair_values, pair_blocks = score_held_out(is_held_out), blocks[np.flatnonzero(is_held_out & is_scored)]
        for j, k in (pair, pair[::-1]):
            effects[j, k] = sums[j] - pair_values @ (pair_blocks == j)

    list(track_progress(map_in_threads(add_effects, pairs, WORKER_COUNT), "intervals", len(pairs)))
    is_pair = ~np.eye(block_count, dtype=bool)[..., None]
    effects -= is_pair * shares[:, None, None] * effects.sum(axis=(0, 1)) / (block_count - 1)
    test_influence = sums - shares[:, None] * sums.sum(axis=0)
    influence = test_influence + effects.sum(axis=0)
    return np.maximum(block_count * (influence.var(axis=0, ddof=1) - test_influence.var(axis=0, ddof=1)), 0)


def compute_margin(values: np.ndarray, respondents: np.ndarray, training_variance: float, block_count: int) -> float:
    """Return the half-width of the 95% interval of the mean, with Satterthwaite's degrees of freedom."""
    residuals = np.bincount(respondents, values - values.mean())
    test_variance = len(residuals) * residuals.var(ddof=1)
    if not (variance := test_variance + training_variance):
        return 0.0
    inverse_degrees = test_variance**2 / (len(residuals) - 1) + training_variance**2 / (block_count - 1)
    return float(special.stdtrit(variance**2 / inverse_degrees, 0.975) * np.sqrt(variance) / len(values))
