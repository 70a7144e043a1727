"""Whether a numeric property of the answers differs between groups, or changes with a numeric attribute."""

from functools import cached_property
from typing import NamedTuple, override

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.adjustment import remove_covariates
from assocnet.analytics.comparison.base import StimulusComparison
from assocnet.analytics.comparison.permutations import Statistic
from assocnet.analytics.comparison.projection import Projection


class _Estimates(NamedTuple):
    """Group means, or a slope, for one stimulus."""

    groups: np.ndarray
    values: np.ndarray
    covariance: np.ndarray
    respondent_counts: np.ndarray


class PropertyComparison(StimulusComparison):
    """The comparison of the column `value` of `answers`, averaged within each respondent. `reaction` is constant."""

    @override
    def list_drivers(self, stimuli: pd.Index | None = None) -> pd.DataFrame:
        """Return each group's adjusted `mean`, or the `slope` of a trend, with its 95% interval."""
        rows = []
        for stimulus, estimates in self._estimates.items():
            if stimuli is None or stimulus in stimuli:
                margins = _compute_margins(np.diag(estimates.covariance), estimates.respondent_counts)
                columns = estimates.groups, estimates.values, margins, estimates.respondent_counts
                rows += [(stimulus, g, x, x - m, x + m, n) for g, x, m, n in zip(*columns, strict=True)]
        table = pd.DataFrame(rows, columns=["stimulus", "group", "mean", "low", "high", "respondents"])
        table = self.decode_columns(table.astype({"stimulus": int, "group": int}))
        return table if self.scores is None else table.drop(columns="group").rename(columns={"mean": "slope"})

    @override
    def estimate_distances(self) -> pd.DataFrame:
        """The absolute slope, or the highest mean less the lowest, with Bonferroni's correction for that choice."""
        rows = {}
        for stimulus, (_, values, covariance, respondent_counts) in self._estimates.items():
            contrast = np.sign(values)
            if self.scores is None:
                order = np.argsort(values)
                contrast = np.eye(len(values))[order[-1]] - np.eye(len(values))[order[0]]
            pair_count = max(special.comb(len(values), 2), 1)
            size = respondent_counts[contrast != 0].min(initial=respondent_counts.max())
            margin = _compute_margins(contrast @ covariance @ contrast, size, 0.05 / pair_count)
            rows[stimulus] = contrast @ values + np.array([0, -margin, margin])
        return pd.DataFrame.from_dict(rows, orient="index", columns=["distance", "low", "high"])

    @override
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        table = self.list_drivers(stimuli)
        if self.scores is not None:
            slopes = dict(zip(table["stimulus"], table["slope"], strict=True))
            return {key: f"{'rises' if x > 0 else 'falls'} by {abs(x):.3g} per unit" for key, x in slopes.items()}
        table = table.sort_values("mean", ascending=False, kind="stable")
        items = pd.Series([f"{row.group}: {row.mean:.4g}" for row in table.itertuples()], table["stimulus"], dtype=str)
        return dict(items.groupby(level=0).agg("; ".join))

    @override
    def _create_statistic(self) -> Statistic:
        trial_units, trial_values = (self._trials[name].to_numpy() for name in ("unit", "value"))
        values = np.zeros(len(trial_values))
        for rows in self._trials.groupby("stimulus").indices.values():
            units = trial_units[rows]
            # A trial's spread must not include what its stratum and its covariates explain.
            residuals = remove_covariates(
                trial_values[rows, None], self._units.covariates[units], self._units.strata[units]
            )[0][:, 0]
            if (scale := residuals.std()) > 1e-12 * np.abs(trial_values[rows]).max():
                values[rows] = residuals / scale
        design = self._create_design(self._trials["row"].to_numpy())
        return Projection(design, self._get_predictors(self._units.groups), self._units.covariates, values)

    @cached_property
    def _trials(self) -> pd.DataFrame:
        """Each unit's mean `value` for each stimulus, sorted by stimulus and stratum. `row` is its first answer."""
        units = self._units
        answers = self.answers.assign(unit=units.codes, stratum=units.strata[units.codes], row=range(len(units.codes)))
        by_trial = answers.groupby(["stimulus", "stratum", "unit"], as_index=False)
        return by_trial.agg({"value": "mean", "person": "first", "row": "first"})

    @cached_property
    def _estimates(self) -> dict[int, _Estimates]:
        columns = [self._trials[name].to_numpy() for name in ("unit", "person", "value")]
        return {
            stimulus: self._fit_stimulus(*(column[rows] for column in columns))
            for stimulus, rows in self._trials.groupby("stimulus").indices.items()
        }

    def _fit_stimulus(self, units: np.ndarray, persons: np.ndarray, values: np.ndarray) -> _Estimates:
        """Fit by least squares. The covariance is clustered by person, with the HC2 correction for leverage."""
        groups, codes, counts = np.unique(self._units.groups[units], return_inverse=True, return_counts=True)
        predictors = np.eye(len(groups))[codes] if self.scores is None else self.scores[groups[codes], None]
        strata = self._units.strata[units]
        adjusted, basis = remove_covariates(
            np.column_stack([predictors, values]), self._units.covariates[units], strata
        )
        weights = np.linalg.pinv(adjusted[:, :-1], rcond=1e-7)
        coefficients = weights @ adjusted[:, -1]
        persons = pd.factorize(persons)[0]
        leverages = (basis**2).sum(axis=1) + (adjusted[:, :-1] * weights.T).sum(axis=1)
        if persons.max() + 1 == len(persons):  # in a paired design, a stratum's mean takes nothing from its cluster
            strata = pd.factorize(strata)[0]
            leverages += 1 / np.bincount(strata)[strata]
        inflation = 1 / np.sqrt(np.maximum(1 - leverages, 1e-6))
        influences = weights * (adjusted[:, -1] - adjusted[:, :-1] @ coefficients) * inflation
        if self.scores is None:
            shares = predictors.mean(axis=0)
            deviations = values - values.mean() - (predictors - shares) @ coefficients
            mean_inflation = inflation if len(set(strata)) + basis.shape[1] == 1 else 1
            influences += deviations * mean_inflation / len(values) - shares @ influences
            coefficients += values.mean() - shares @ coefficients
        else:
            groups = groups[:1]
            counts = persons.max(keepdims=True) + 1
        influences = np.array([np.bincount(persons, row) for row in influences])
        return _Estimates(groups, coefficients, influences @ influences.T, counts)


def _compute_margins(variances: np.ndarray, respondent_counts: np.ndarray, alpha: float = 0.05) -> np.ndarray:
    return special.stdtrit(respondent_counts - 1, 1 - alpha / 2) * np.sqrt(np.maximum(variances, 0))
