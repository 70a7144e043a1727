"""Score similarities against human judgements, as RUSSE does (Panchenko et al. 2015)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

Metric = Callable[[np.ndarray], float]  # maps the pairs' frequency weights to a score
MetricFactory = Callable[[np.ndarray, np.ndarray, np.ndarray], Metric]  # takes gold, scores and first-word codes


def create_spearman_metric(gold: np.ndarray, scores: np.ndarray, first_codes: np.ndarray) -> Metric:
    """Return Spearman's rank correlation, with midranks for ties."""
    codes = [np.unique(values, return_inverse=True)[1] for values in (gold, scores)]

    def compute_metric(weights: np.ndarray) -> float:
        ties = [np.bincount(code, weights) for code in codes]
        x, y = ((np.cumsum(tie) - tie / 2 - weights.sum() / 2)[code] for tie, code in zip(ties, codes, strict=True))
        return weights @ (x * y) / np.sqrt((weights @ x**2) * (weights @ y**2))

    return compute_metric


def create_average_precision_metric(gold: np.ndarray, scores: np.ndarray, first_codes: np.ndarray) -> Metric:
    """Return step-wise average precision, as in scikit-learn. The trapezoid form is inflated by ties."""
    code = np.unique(-scores, return_inverse=True)[1]

    def compute_metric(weights: np.ndarray) -> float:
        related = np.bincount(code, weights * gold)
        retrieved = np.cumsum(np.bincount(code, weights))
        return related @ (np.cumsum(related) / np.maximum(retrieved, 1)) / related.sum()

    return compute_metric


def create_accuracy_metric(gold: np.ndarray, scores: np.ndarray, first_codes: np.ndarray) -> Metric:
    """Return the accuracy of predicting that the top half of each first word's pairs are related.

    Ties at the cutoff get fractional credit, because benchmark files list the related pairs first.
    """
    groups = pd.Series(scores).groupby(first_codes)
    low, high = (groups.rank(method=method, ascending=False).to_numpy() for method in ("min", "max"))
    related_probability = np.clip((groups.transform("size").to_numpy() // 2 - low + 1) / (high - low + 1), 0, 1)
    credit = np.where(gold > 0, related_probability, 1 - related_probability)
    return lambda weights: weights @ credit / weights.sum()


# The keys are the values of the `metric` column.
GRADED_METRICS: dict[str, MetricFactory] = {"spearman": create_spearman_metric}
BINARY_METRICS: dict[str, MetricFactory] = {
    "average_precision": create_average_precision_metric,
    "accuracy": create_accuracy_metric,
}


@dataclass(frozen=True)
class Benchmark:
    """Word pairs with gold scores."""

    name: str
    pairs: pd.DataFrame  # first, second, score
    is_russe: bool  # if true, pairs are ordered, and a pair that a method does not cover scores 0

    @property
    def is_binary(self) -> bool:
        return set(self.pairs["score"]) == {0, 1}


def score_benchmark(
    benchmark: Benchmark, scores: dict[str, np.ndarray], resamples: int, seed: int
) -> list[dict[str, object]]:
    """Return a row for each method and metric. A method's scores are NaN for the pairs that it does not cover."""
    gold = benchmark.pairs["score"].to_numpy()
    first_codes = benchmark.pairs["first"].factorize()[0]
    common_mask = np.asarray(~np.isnan(list(scores.values())).any(axis=0))
    full_mask = np.ones(len(gold), bool)
    scored_mask = full_mask if benchmark.is_russe and len(scores) == 1 else common_mask
    # In a binary benchmark the pairs of one first word are ranked together, so they are resampled together.
    if benchmark.is_binary:
        units = np.unique(first_codes[scored_mask], return_inverse=True)[1]
    else:
        units = np.arange(scored_mask.sum())
    unit_count = units.max(initial=-1) + 1
    # Percentiles of few clusters are too narrow, so their level is adjusted to that of a t interval.
    tail_probability = 0.025
    if benchmark.is_binary and unit_count > 1:
        t_quantile = special.stdtrit(unit_count - 1, tail_probability)
        tail_probability = special.ndtr(t_quantile * np.sqrt(unit_count / (unit_count - 1)))

    def evaluate_method(create_metric: MetricFactory, method: str, mask: np.ndarray, draws: int = 0) -> np.ndarray:
        """Return the metric on the masked pairs, then on `draws` resamples that are the same for every method."""
        if mask.sum() < 2:
            return np.full(draws + 1, np.nan)
        metric = create_metric(gold[mask], np.nan_to_num(scores[method][mask]), first_codes[mask])
        rng = np.random.default_rng(seed)
        weights = (
            np.bincount(rng.integers(unit_count, size=unit_count), minlength=unit_count)[units] for _ in range(draws)
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.array([metric(np.ones(mask.sum())), *map(metric, weights)])

    rows: list[dict[str, object]] = []
    for metric_name, create_metric in (BINARY_METRICS if benchmark.is_binary else GRADED_METRICS).items():
        results = {method: evaluate_method(create_metric, method, scored_mask, resamples) for method in scores}
        baseline = next(iter(results.values()))
        for method, values in results.items():
            covered_mask = ~np.isnan(scores[method])
            row = {
                "benchmark": benchmark.name,
                "method": method,
                "metric": metric_name,
                "score": values[0],
                "pairs": len(gold),
                "covered": int(covered_mask.sum()),
                "scored": int(scored_mask.sum()),
                **_compute_interval(values, tail_probability, ""),
                "score_covered": evaluate_method(create_metric, method, covered_mask)[0],
                "score_all": evaluate_method(create_metric, method, full_mask)[0],
            }
            if len(results) > 1:
                gains = values - baseline
                row |= {"gain": gains[0], **_compute_interval(gains, tail_probability, "gain_")}
            rows.append(row)
    return rows


def _compute_interval(values: np.ndarray, tail_probability: float, prefix: str) -> dict[str, float]:
    resampled = values[1:][~np.isnan(values[1:])]
    levels = [tail_probability, 1 - tail_probability]
    low, high = np.quantile(resampled, levels, method="weibull") if len(resampled) else (np.nan, np.nan)
    return {f"{prefix}low": low, f"{prefix}high": high}
