"""The curve of a share or a mean against a numeric attribute, with a confidence band."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.adjustment import assign_quantile_bins

_POINT_COUNT = 50
_MAX_BINS = 8
_TRIALS_PER_BIN = 30
_MAX_ITERATIONS = 50
_PRIOR_PRECISION = np.diag([0, 0.25])  # keeps the standardised slope finite where it separates the outcomes


def fit_curve(trials: pd.DataFrame, is_share: bool, min_respondents: int) -> pd.DataFrame:
    """Return `x`, and the fitted `value` with its pointwise 95% band `low` to `high`, clustered by person.

    `trials` has `person`, `x`, the outcome `value` and its `weight`. A share is fitted by logistic regression, and a
    mean by a straight line. The curve ends at the `min_respondents`-th lowest and highest `x`, so that it shows no
    individual's value.
    """
    x, values, weights = (trials[name].to_numpy(float) for name in ("x", "value", "weight"))
    persons = pd.factorize(trials["person"])[0]
    centre, scale = x.mean(), x.std() or 1
    regressors = np.column_stack([np.ones(len(x)), (x - centre) / scale])
    invert_link = special.expit if is_share else np.asarray
    prior = _PRIOR_PRECISION * is_share
    coefficients = np.zeros(2)
    for _ in range(_MAX_ITERATIONS):
        fitted = invert_link(regressors @ coefficients)
        variances = weights * (fitted * (1 - fitted) if is_share else 1)
        inverse = np.linalg.pinv(regressors.T * variances @ regressors + prior)
        scores = regressors.T * weights * (values - fitted)
        step = inverse @ (scores.sum(axis=1) - prior @ coefficients)
        coefficients += step
        if np.abs(step).max() < 1e-9:
            break
    leverages = variances * (regressors @ inverse * regressors).sum(axis=1)
    influences = inverse @ [np.bincount(persons, row / np.maximum(1 - leverages, 1e-6)) for row in scores]
    ordered = np.sort(x)
    trimmed_count = min(max(min_respondents - 1, 0), (len(x) - 1) // 2)
    grid = np.linspace(ordered[trimmed_count], ordered[-1 - trimmed_count], _POINT_COUNT)
    points = np.column_stack([np.ones(len(grid)), (grid - centre) / scale])
    margins = special.stdtrit(max(persons.max() - 1, 1), 0.975) * np.linalg.norm(points @ influences, axis=1)
    columns = {name: points @ coefficients + sign * margins for name, sign in [("value", 0), ("low", -1), ("high", 1)]}
    return pd.DataFrame({"x": grid} | {name: invert_link(column) for name, column in columns.items()})


def average_in_bins(trials: pd.DataFrame, min_respondents: int) -> pd.DataFrame:
    """Return the mean `x` and `value` in quantile bins of `x`. A bin of fewer than `min_respondents` is omitted."""
    bins = assign_quantile_bins(trials["x"].to_numpy(), int(np.clip(len(trials) // _TRIALS_PER_BIN, 1, _MAX_BINS)))
    by_bin = trials.assign(total=trials["value"] * trials["weight"]).groupby(bins)
    table = pd.DataFrame({"x": by_bin["x"].mean(), "value": by_bin["total"].sum() / by_bin["weight"].sum()})
    return table[by_bin["person"].nunique() >= min_respondents]
