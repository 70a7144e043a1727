"""The probability that a neighbour recurs in a new study of the same size, calibrated on halves of the sample.

A logistic regression learns whether one half's neighbour is in the other half's list, and is applied to the full
sample's lists. The halves are noisier than the full sample, so there are two estimates of the mean probability:

- The regression extrapolates, through its count features and the wider margins of the full sample.
- If the full sample's sampling variance is v, a half differs from it with variance v, a new study with 2v, and the
  other half with 4v. So the recurrence in a new study is midway between the two observed ones, in log-odds.

The intercept is set midway between the two estimates, whose errors have opposite signs in simulated studies.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import optimize, special

from assocnet.analytics.embeddings.lists import NeighbourLists

MIN_STABILITY = 0.01  # the calibration data can't distinguish probabilities nearer to 0 or 1
_INTERCEPT_PENALTY = 0.1
_LINEAR_PENALTY = 20
_QUADRATIC_PENALTY = 600
_MAX_TRAINING_ROWS = 200_000  # bounds the memory of the regression
_PREDICTION_ROWS = 10_000  # bounds the memory of the prediction
_MAX_NEWTON_STEPS = 25
_NEWTON_TOLERANCE = 1e-3


def estimate_stability(
    lists: NeighbourLists, reference: NeighbourLists, splits: Iterable[Sequence[NeighbourLists]], top: int
) -> np.ndarray:
    """Return the stability of the `top` neighbours in each row of `lists`, to two decimals. Padding gets NaN.

    `reference` has the full sample's lists of the calibration words, and each of `splits` has the two halves' lists
    of those words. Every list has the length `2 * top`. If no half has a list, all values are NaN.
    """
    features = []
    is_in_other_half = []
    is_in_reference = []
    for first, second in splits:
        for half, other_half in [(first, second), (second, first)]:
            is_listed = half.indices[:, :top] >= 0
            features.append(compute_features(half, top))
            is_in_other_half.append(half.find_shared(other_half, top)[is_listed])
            is_in_reference.append(half.find_shared(reference, top)[is_listed])
    stability = np.full((len(lists.words), top), np.nan)
    outcomes = np.concatenate(is_in_other_half)
    reference_features = compute_features(reference, top)
    if not len(outcomes) or not len(reference_features):
        return stability
    rows = np.linspace(0, len(outcomes) - 1, min(len(outcomes), _MAX_TRAINING_ROWS)).round().astype(int)
    regression = QuadraticLogit(np.concatenate(features)[rows], outcomes[rows])
    midpoint = (_compute_log_odds(outcomes) + _compute_log_odds(np.concatenate(is_in_reference))) / 2
    shift = _solve_shift(regression.predict_log_odds(reference_features), special.expit(midpoint)) / 2
    probabilities = special.expit(regression.predict_log_odds(compute_features(lists, top)) + shift)
    stability[lists.indices[:, :top] >= 0] = probabilities.clip(MIN_STABILITY, 1 - MIN_STABILITY).round(2)
    return stability


def compute_features(lists: NeighbourLists, top: int) -> np.ndarray:
    """Return a row of predictors for each of the `top` neighbours of each word, without the padding."""
    rows, ranks = np.nonzero(lists.indices[:, :top] >= 0)
    words = lists.words[rows]
    neighbours = lists.indices[rows, ranks]
    cosines = lists.cosines[rows, ranks].astype(float)
    counts = lists.sample.counts
    log_totals = np.log1p(counts.answers + counts.frequency)
    link_counts = counts.matrix[words, neighbours] + counts.matrix[neighbours, words] if len(rows) else []
    columns = [cosines, np.log1p(ranks), log_totals[words], log_totals[neighbours], np.log1p(link_counts)]
    for rival_cosines in lists.cosines[:, [top, -1]][rows].T.astype(float):  # at the ranks top + 1 and 2 * top
        columns += [cosines - rival_cosines, np.log((1.001 - rival_cosines) / (1.001 - cosines))]
    columns.append(np.sqrt(cosines - lists.cosines[rows, top]))
    return np.column_stack(columns)


class QuadraticLogit:
    """A ridge logistic regression on all terms up to degree two of the standardised features, by Newton's method."""

    def __init__(self, features: np.ndarray, outcomes: np.ndarray) -> None:
        self._bounds = features.min(axis=0), features.max(axis=0)
        self._means = features.mean(axis=0)
        self._scales = features.std(axis=0) + 1e-3
        standardised = self._standardise(features)
        first, second = np.triu_indices(standardised.shape[1])
        terms = standardised[:, first] * standardised[:, second]
        penalties = np.select([second == 0, first == 0], [_INTERCEPT_PENALTY, _LINEAR_PENALTY], _QUADRATIC_PENALTY)
        coefficients = np.zeros(len(first))
        for _ in range(_MAX_NEWTON_STEPS):
            probabilities = special.expit(terms @ coefficients)
            weighted_terms = terms * np.sqrt(probabilities * (1 - probabilities))[:, None]
            gradient = (outcomes - probabilities) @ terms - penalties * coefficients
            step = np.linalg.solve(weighted_terms.T @ weighted_terms + np.diag(penalties), gradient)
            coefficients += step
            if np.abs(step).max() < _NEWTON_TOLERANCE:
                break
        self._quadratic_form = np.zeros((standardised.shape[1],) * 2)
        self._quadratic_form[first, second] = coefficients

    def predict_log_odds(self, features: np.ndarray) -> np.ndarray:
        """Return the log-odds for each row. A feature outside the training range is clipped to it."""
        chunks = map(self._standardise, np.array_split(features, len(features) // _PREDICTION_ROWS + 1))
        return np.concatenate([np.einsum("ij,ij->i", chunk @ self._quadratic_form, chunk) for chunk in chunks])

    def _standardise(self, features: np.ndarray) -> np.ndarray:
        """The first column is the constant 1."""
        return np.column_stack([np.ones(len(features)), (features.clip(*self._bounds) - self._means) / self._scales])


def _compute_log_odds(outcomes: np.ndarray) -> float:
    """Half a success and half a failure are added, so that the result is finite."""
    return special.logit((outcomes.sum() + 0.5) / (len(outcomes) + 1))


def _solve_shift(log_odds: np.ndarray, mean_probability: float) -> float:
    """Return the constant to add to `log_odds` so that their probabilities have the given mean."""
    target = special.logit(mean_probability)
    bracket = (target - log_odds.max() - 1, target - log_odds.min() + 1)
    return optimize.brentq(lambda shift: special.expit(log_odds + shift).mean() - mean_probability, *bracket)
