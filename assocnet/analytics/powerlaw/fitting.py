"""Fit and test a discrete power law by the method of Clauset, Shalizi & Newman (2009)."""

from collections.abc import Callable, Sequence

import numpy as np

from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.analytics.powerlaw.likelihood_ratio import compare_alternatives
from assocnet.analytics.powerlaw.result import PowerLawFit, format_verdict
from assocnet.analytics.powerlaw.zeta import ALPHA, KS_DISTANCE, XMIN, compute_scaled_zeta, fit_samples, scan_cutoffs
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, check_maximum, check_minimum
from assocnet.core.progress import track_progress

_BATCH_SIZE = 125
_EXACT_VALUE_COUNT = 200  # values from xmin up that are sampled exactly; larger ones use the continuous approximation
_MAX_LOG_RATIO = 600  # keeps sampled values finite in float64
_SECOND_FIT_KS_RATIO = 1.1  # a second cut-off is reported if its KS distance is within this factor of the minimum
_P_VALUE_STREAM = 0
_INTERVAL_STREAM = 1


def fit_power_law(
    values: Sequence[float] | np.ndarray, resamples: int = 1000, seed: int = 0, rivals: bool = True
) -> PowerLawFit:
    """Fit the discrete power law P(x) ∝ x^-alpha for x ≥ xmin, and test the fit.

    Alpha is the exact discrete maximum-likelihood estimate, and xmin minimises the Kolmogorov-Smirnov (KS) distance.
    The p-value is the share of synthetic data sets, each with its own fitted xmin and alpha, whose KS distance is at
    least that of the data.

    Parameters
    ----------
    values : array_like
        Non-negative integers, such as degrees or word frequencies. Zeros are left out, and counted in `zero_count`.
    resamples : int, default 1000
        Number of synthetic data sets for the p-value, and of bootstrap samples for the 95% intervals. With 0, the
        p-value and the intervals are None.
    seed : int, default 0
        Seed of the resampling. The result does not depend on the number of cores.
    rivals : bool, default True
        Whether to run likelihood-ratio tests against the lognormal, the exponential and the truncated power law.

    Returns
    -------
    PowerLawFit
        `alpha` and `xmin` are the estimates, with intervals from `alpha_low` to `alpha_high` and from `xmin_low` to
        `xmin_high`. `n` counts the positive values and `n_tail` those from xmin up. `ks` is the KS distance. A
        `p_value` below 0.1 rejects the power law. `rivals` maps each alternative that could be fitted to its `ratio`
        and `p_value`. `verdict` summarises the tests in words.

    Raises
    ------
    InputError
        If a value is negative, fractional or not finite, or if `resamples` or `seed` is out of range.
    InsufficientDataError
        If there are fewer than two distinct positive values. This is a subclass of InputError.

    Examples
    --------
    >>> import numpy as np
    >>> sample = np.random.default_rng(1).zipf(2.5, 20_000)
    >>> fit = fit_power_law(sample, resamples=100, rivals=False)
    >>> round(fit.alpha, 1)
    2.5
    >>> fit.alpha_low < fit.alpha < fit.alpha_high
    True

    References
    ----------
    Clauset, Shalizi & Newman (2009). Power-law distributions in empirical data. SIAM Review 51(4), 661-703.
    """
    check_minimum(0, resamples=resamples, seed=seed)
    check_maximum(limits.RESAMPLES, resamples=resamples)
    distinct_values, counts = _build_histogram(values)
    best_row = scan_cutoffs(distinct_values, counts, np.inf, tighten_bound=True, stop_at_first=False)[-1]
    xmin, alpha, ks_distance, tail_size = best_row.tolist()
    fit = PowerLawFit(
        alpha=alpha,
        xmin=int(xmin),
        n_tail=int(tail_size),
        ks=ks_distance,
        n=int(counts.sum()),
        resamples=resamples,
        seed=seed,
        values=distinct_values,
        counts=counts,
        zero_count=int(np.size(values) - counts.sum()),
    )
    fit.second_xmin, fit.second_alpha = _find_second_fit(fit)
    if resamples:
        fit.p_value = _estimate_p_value(fit)
        fit.alpha_low, fit.alpha_high, fit.xmin_low, fit.xmin_high = _bootstrap_intervals(fit)
    if rivals:
        fit.rivals = compare_alternatives(fit)
    fit.verdict = format_verdict(fit)
    return fit


def _build_histogram(values: Sequence[float] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    data = np.asarray(values, dtype=float).ravel()
    distinct_values, counts = np.unique(data[data != 0], return_counts=True)
    is_valid = np.isfinite(distinct_values) & (distinct_values > 0) & (distinct_values == np.floor(distinct_values))
    if not is_valid.all():
        raise InputError(f"A power-law fit requires non-negative integers, not {distinct_values[~is_valid][0]}.")
    if len(distinct_values) < 2:
        raise InsufficientDataError(
            f"A power-law fit requires at least 2 distinct positive values, not {len(distinct_values)}."
        )
    return distinct_values, counts.astype(float)


def _find_second_fit(fit: PowerLawFit) -> tuple[int | None, float | None]:
    """Return xmin and alpha of the best near-optimal cut-off whose alpha differs clearly from `fit.alpha`, if any."""
    ks_bound = fit.ks * _SECOND_FIT_KS_RATIO
    candidates = scan_cutoffs(fit.values, fit.counts, ks_bound, tighten_bound=False, stop_at_first=False)
    standard_error = (fit.alpha - 1) / np.sqrt(fit.n_tail)
    candidates = candidates[abs(candidates[:, ALPHA] - fit.alpha) > max(0.2, 2 * standard_error)]
    if not len(candidates):
        return None, None
    best_row = candidates[candidates[:, KS_DISTANCE].argmin()]
    return int(best_row[XMIN]), float(best_row[ALPHA])


def _estimate_p_value(fit: PowerLawFit) -> float:
    """Return the share of synthetic samples for which no cut-off has a KS distance below `fit.ks`."""

    def fit_batch(rng: np.random.Generator, sample_count: int) -> np.ndarray:
        values, histograms, overflow_values = _generate_synthetic_samples(fit, rng, sample_count)
        return fit_samples(values, histograms, overflow_values, fit.ks, stop_at_first=True)

    return float(np.isnan(_run_resamples(fit_batch, fit, _P_VALUE_STREAM)[:, XMIN]).mean())


def _bootstrap_intervals(fit: PowerLawFit) -> list[float | None]:
    """Return the bounds of the 95% percentile intervals for alpha, then for xmin."""

    def fit_batch(rng: np.random.Generator, sample_count: int) -> np.ndarray:
        histograms = rng.multinomial(fit.n, fit.counts / fit.n, sample_count)
        histograms = np.pad(histograms, [(0, 0), (0, 1)])  # an empty overflow bin
        return fit_samples(fit.values, histograms, np.empty(0), np.inf, stop_at_first=False)

    rows = _run_resamples(fit_batch, fit, _INTERVAL_STREAM)
    rows = rows[~np.isnan(rows[:, XMIN])]
    if not len(rows):
        return [None] * 4
    alpha_bounds = np.quantile(rows[:, ALPHA], [0.025, 0.975], method="nearest").tolist()
    xmin_bounds = np.quantile(rows[:, XMIN], [0.025, 0.975], method="nearest").tolist()
    return [*alpha_bounds, *xmin_bounds]


def _run_resamples(
    fit_batch: Callable[[np.random.Generator, int], np.ndarray], fit: PowerLawFit, stream: int
) -> np.ndarray:
    """Run `fit_batch` in parallel. Each batch has its own generator, so the thread count does not affect the result."""
    batch_starts = range(0, fit.resamples, _BATCH_SIZE)

    def run_batch(start: int) -> np.ndarray:
        return fit_batch(np.random.default_rng([fit.seed, stream, start]), min(_BATCH_SIZE, fit.resamples - start))

    return np.concatenate(list(track_progress(map_in_threads(run_batch, batch_starts), "power law", len(batch_starts))))


def _generate_synthetic_samples(
    fit: PowerLawFit, rng: np.random.Generator, sample_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sample from the data below xmin and from the fitted law above it, in the input format of `fit_samples`."""
    is_below_xmin = fit.values < fit.xmin
    tail_values = fit.xmin + np.arange(_EXACT_VALUE_COUNT, dtype=float)
    normaliser, _ = compute_scaled_zeta(fit.alpha, float(fit.xmin))
    tail_counts = fit.n_tail * (tail_values / fit.xmin) ** -fit.alpha / normaliser
    overflow_count = max(fit.n_tail - tail_counts.sum(), 0)
    expected_counts = np.concatenate([fit.counts[is_below_xmin], tail_counts, [overflow_count]])
    histograms = rng.multinomial(fit.n, expected_counts / expected_counts.sum(), sample_count)
    log_ratios = np.minimum(rng.standard_exponential(histograms[:, -1].sum()) / (fit.alpha - 1), _MAX_LOG_RATIO)
    overflow_values = np.floor((tail_values[-1] + 0.5) * np.exp(log_ratios) + 0.5)
    for segment in np.split(overflow_values, np.cumsum(histograms[:-1, -1])):
        segment.sort()
    return np.concatenate([fit.values[is_below_xmin], tail_values]), histograms, overflow_values
