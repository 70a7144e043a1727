"""Confidence intervals."""

import numpy as np

Z95 = 1.959963984540054  # the 0.975 quantile of the standard normal distribution
MIN_INTERVAL_RESPONDENTS = 5  # the spread of fewer people says too little for the interval of a mean
PRIOR_WEIGHT = Z95**2 / 2  # the pseudo-count that Wilson's interval adds to each outcome
_SINGLETON_BOUND = -np.log(0.95)  # the lower Poisson bound for a count of 1


def compute_wilson_interval(count: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds of Wilson's 95% score interval for `count / total`, which is usable for small counts too."""
    centre = (count + Z95**2 / 2) / (total + Z95**2)
    half_width = Z95 * np.sqrt(count * np.maximum(total - count, 0) / total + Z95**2 / 4) / (total + Z95**2)
    return np.maximum(centre - half_width, 0), np.where(count >= total, 1.0, centre + half_width)


def correct_singleton_bounds(low: np.ndarray, shares: np.ndarray, unit_counts: np.ndarray) -> np.ndarray:
    """Return `low`, with the Poisson bound for the `shares` that come from one sampling unit.

    Wilson's lower bound is too high for a count of 1, and covers as little as 84% (Brown, Cai & DasGupta 2001).
    """
    return np.where(unit_counts == 1, np.minimum(low, _SINGLETON_BOUND * shares), low)


def compute_clustered_interval(
    count: np.ndarray,
    total: np.ndarray,
    residual_squares: np.ndarray,
    count_squares: np.ndarray,
    pooled_repeats: np.ndarray | float = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Return 95% bounds for `count / total`, where both are sums over independent clusters, such as respondents.

    With y and m as a cluster's terms of the two sums, `residual_squares` is the sum of (y - m * count / total)² and
    `count_squares` the sum of y². `pooled_repeats` is the sum of y² over the sum of y, for all outcomes together.

    This is Wilson's interval at the effective sample size. The design effect, which is the clustered variance over
    the binomial one, is shrunk towards its limit for a rare outcome, so that the interval keeps a width when all
    clusters agree. Few clusters inform that limit, so `pooled_repeats` is its minimum. With one observation in each
    cluster, the design effect is 1.
    """
    rare_effect = np.maximum(count_squares / np.maximum(count, 1), pooled_repeats)
    binomial_squares = count * (1 - count / total)
    design_effect = (residual_squares + PRIOR_WEIGHT * rare_effect) / (binomial_squares + PRIOR_WEIGHT)
    return compute_wilson_interval(count / design_effect, total / design_effect)
