"""Numba kernels of the discrete power-law fit. The input is a histogram: sorted distinct values and their counts."""

import math

import numpy as np

from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel

MIN_TAIL_SIZE = 10  # values that a cut-off must leave, because a tiny tail fits almost perfectly
_COLUMN_COUNT = 4
XMIN, ALPHA, KS_DISTANCE, TAIL_SIZE = range(_COLUMN_COUNT)  # column indices in the result of `scan_cutoffs`

# B(2j) / (2j)! for the Bernoulli numbers B
_EULER_MACLAURIN_COEFFICIENTS = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160)


@compile_kernel
def compute_scaled_zeta(alpha: float, start: float) -> tuple[float, float]:
    """Return Σ (x / start)^-alpha over x = start, start + 1, …, and the same sum weighted by ln(x / start).

    The first is the Hurwitz zeta function times start^alpha, which cannot underflow. The leading terms are summed
    directly, and the remainder by the Euler-Maclaurin formula. Derivatives are with respect to `alpha`.
    """
    total = 0.0
    weighted_total = 0.0
    log_ratio = 0.0
    x = start
    term = 1.0
    while x < 7.0 + alpha:
        total += term
        weighted_total += term * log_ratio
        x += 1.0
        log_ratio = math.log(x / start)
        term = math.exp(-alpha * log_ratio)
        if term < 1e-18 * weighted_total:
            return total, weighted_total
    remainder = x / (alpha - 1.0) + 0.5
    remainder_derivative = -x / (alpha - 1.0) ** 2
    rising_factorial = alpha / x  # each factor is divided by x
    rising_derivative = 1.0 / x
    shifted_alpha = alpha + 1.0
    for coefficient in _EULER_MACLAURIN_COEFFICIENTS:
        remainder += coefficient * rising_factorial
        remainder_derivative += coefficient * rising_derivative
        factor = shifted_alpha * (shifted_alpha + 1.0) / (x * x)
        rising_derivative = rising_derivative * factor + rising_factorial * (2.0 * shifted_alpha + 1.0) / (x * x)
        rising_factorial *= factor
        shifted_alpha += 2.0
    return total + term * remainder, weighted_total + term * (log_ratio * remainder - remainder_derivative)


@compile_inline
def _estimate_alpha(xmin: float, mean_log_ratio: float) -> float:
    """Solve E[ln(x / xmin)] = `mean_log_ratio` for the maximum-likelihood alpha, by secants on u = ln(alpha - 1)."""
    u = -math.log(mean_log_ratio + math.log(xmin / (xmin - 0.5)))
    slope = -1.0
    previous_u = 0.0
    previous_residual = 0.0
    for iteration in range(100):
        total, weighted_total = compute_scaled_zeta(1.0 + math.exp(u), xmin)
        residual = math.log(weighted_total / total / mean_log_ratio)
        if iteration:
            slope = min((residual - previous_residual) / (u - previous_u), -0.5)
        previous_u = u
        previous_residual = residual
        step = max(-0.7, min(0.7, -residual / slope))
        u += step
        if abs(step) < 1e-7:
            break
    return 1.0 + math.exp(u)


@compile_kernel
def scan_cutoffs(
    values: np.ndarray, counts: np.ndarray, ks_bound: float, tighten_bound: bool, stop_at_first: bool
) -> np.ndarray:
    """Fit each candidate xmin, and return a row (xmin, alpha, KS distance, tail size) for those below `ks_bound`.

    A candidate is abandoned as soon as its distance reaches the bound. With `tighten_bound`, each row's distance
    becomes the new bound, so the last row is the best. With `stop_at_first`, at most one row is returned.
    """
    value_count = len(values)
    log_values = np.empty(value_count)
    tail_sizes = np.zeros(value_count + 1)
    log_ratio_sums = np.zeros(value_count)  # element i is Σ ln(x / values[i]) over x ≥ values[i]
    for i in range(value_count - 1, -1, -1):
        log_values[i] = math.log(values[i])
        tail_sizes[i] = tail_sizes[i + 1] + counts[i]
        if i < value_count - 1:
            log_ratio_sums[i] = log_ratio_sums[i + 1] + tail_sizes[i + 1] * (log_values[i + 1] - log_values[i])
    rows = np.empty((value_count, _COLUMN_COUNT))
    row_count = 0
    for i in range(value_count - 1):
        if i and tail_sizes[i] < MIN_TAIL_SIZE:
            break
        alpha = _estimate_alpha(values[i], max(log_ratio_sums[i] / tail_sizes[i], 1e-15))
        normaliser = compute_scaled_zeta(alpha, values[i])[0]
        distance = 0.0
        probability_above = 1.0
        for j in range(i, value_count):
            probability = math.exp(-alpha * (log_values[j] - log_values[i])) / normaliser
            if j == i or values[j] == values[j - 1] + 1:
                probability_at_least = probability_above
            else:
                probability_at_least = probability * compute_scaled_zeta(alpha, values[j])[0]
            probability_above = probability_at_least - probability
            distance = max(
                distance,
                abs(probability_at_least - tail_sizes[j] / tail_sizes[i]),
                abs(probability_above - tail_sizes[j + 1] / tail_sizes[i]),
            )
            if distance >= ks_bound:
                break
        if distance < ks_bound:
            rows[row_count, XMIN] = values[i]
            rows[row_count, ALPHA] = alpha
            rows[row_count, KS_DISTANCE] = distance
            rows[row_count, TAIL_SIZE] = tail_sizes[i]
            row_count += 1
            if stop_at_first:
                break
            if tighten_bound:
                ks_bound = distance
    return rows[:row_count]


@compile_kernel
def fit_samples(
    values: np.ndarray, histograms: np.ndarray, overflow_values: np.ndarray, ks_bound: float, stop_at_first: bool
) -> np.ndarray:
    """Return the last row of `scan_cutoffs` for each sample, or NaN if it returns none.

    Each row of `histograms` has a bin for each of `values`, and a last bin that counts larger values. Those are in
    `overflow_values`, as one sorted segment for each sample.
    """
    results = np.empty((len(histograms), _COLUMN_COUNT))
    sample_values = np.empty(len(values) + len(overflow_values))
    sample_counts = np.empty(len(values) + len(overflow_values))
    overflow_offset = 0
    tighten = bool(np.bool_(True))  # Numba would compile `scan_cutoffs` a second time for a literal
    for sample in range(len(histograms)):
        bin_count = 0
        for i in range(len(values)):
            if histograms[sample, i]:
                sample_values[bin_count] = values[i]
                sample_counts[bin_count] = histograms[sample, i]
                bin_count += 1
        for i in range(overflow_offset, overflow_offset + histograms[sample, -1]):
            if bin_count and sample_values[bin_count - 1] == overflow_values[i]:
                sample_counts[bin_count - 1] += 1
            else:
                sample_values[bin_count] = overflow_values[i]
                sample_counts[bin_count] = 1
                bin_count += 1
        overflow_offset += histograms[sample, -1]
        rows = scan_cutoffs(sample_values[:bin_count], sample_counts[:bin_count], ks_bound, tighten, stop_at_first)
        for column in range(_COLUMN_COUNT):
            results[sample, column] = rows[-1, column] if len(rows) else np.nan
    return results
