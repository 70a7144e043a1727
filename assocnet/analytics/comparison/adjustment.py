"""Linear adjustment for strata and covariates."""

import numpy as np
import pandas as pd
lazy from scipy import interpolate

_RANK_TOLERANCE = 1e-8  # of a standardised column's variance
_RESPONDENTS_PER_KNOT = 40
_MAX_KNOTS = 6
_RESPONDENTS_PER_BLOCK = 30
_MAX_BLOCKS = 8


def expand_covariates(covariates: pd.DataFrame, sample_size: float) -> np.ndarray:
    """Return the regressors: an indicator for each text value, and a natural cubic spline for each number.

    A spline has more knots for a larger `sample_size`, the typical number of respondents of a stimulus.
    """
    knot_count = int(np.clip(2 + sample_size // _RESPONDENTS_PER_KNOT, 2, _MAX_KNOTS))
    columns = [np.empty((len(covariates), 0))]
    for _, column in covariates.items():
        if not pd.api.types.is_numeric_dtype(column):
            columns.append(pd.get_dummies(column.astype(str), drop_first=True).to_numpy(float))
            continue
        values = column.to_numpy(float)
        knots = np.unique(np.quantile(values, np.linspace(0, 1, knot_count), method="nearest"))
        if len(knots) > 1:
            columns.append(interpolate.CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")(values))
    return np.hstack(columns)


def centre_within_strata(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Subtract each stratum's column means. The rows of a stratum must be consecutive."""
    if strata[0] == strata[-1]:
        return values - values.mean(axis=0)
    starts = np.append(0, np.flatnonzero(np.diff(strata)) + 1)
    sizes = np.diff(starts, append=len(strata))
    return values - np.repeat(np.add.reduceat(values, starts) / sizes[:, None], sizes, axis=0)


def orthonormalise(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of the columns, whose values are of order 1. It has no more columns than the rank."""
    eigenvalues, eigenvectors = np.linalg.eigh(columns.T @ columns)
    is_kept = eigenvalues > _RANK_TOLERANCE * len(columns)
    return columns @ (eigenvectors[:, is_kept] / np.sqrt(eigenvalues[is_kept]))


def remove_covariates(values: np.ndarray, covariates: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the residuals of `values` given strata and covariates, and the orthonormal basis of the covariates."""
    values = centre_within_strata(values, strata)
    if not covariates.shape[1]:
        return values, covariates
    basis = orthonormalise(centre_within_strata(covariates, strata))
    return values - basis @ (basis.T @ values), basis


def assign_propensity_blocks(predictors: np.ndarray, covariates: np.ndarray, sample_size: float) -> np.ndarray:
    """Divide the respondents by quantiles of what the covariates predict (Rosenbaum & Rubin 1984).

    With several predictors, the quantiles are those of the combination that is predicted best.
    """
    strata = np.zeros(len(predictors), int)
    centred = orthonormalise(centre_within_strata(predictors, strata))
    fitted = centred - remove_covariates(centred, covariates, strata)[0]
    direction = np.linalg.eigh(fitted.T @ fitted)[1][:, -1]
    block_count = int(np.clip(sample_size // _RESPONDENTS_PER_BLOCK, 1, _MAX_BLOCKS))
    return assign_quantile_bins((fitted @ direction).round(9), block_count)


def assign_quantile_bins(values: np.ndarray, bin_count: int) -> np.ndarray:
    """Return a bin from 0 to `bin_count` - 1 for each value. Equal values share the bin of their mean rank.

    >>> assign_quantile_bins(np.array([5, 1, 1, 9, 7, 3]), 3).tolist()
    [1, 0, 0, 2, 2, 1]
    """
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) * bin_count // len(values)).astype(int)[codes]
