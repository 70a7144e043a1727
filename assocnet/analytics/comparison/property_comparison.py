"""Whether a numeric property of the answers differs between groups, or changes with a numeric attribute."""

from functools import cached_property
from typing import NamedTuple, override

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.adjustment import remove_covariates
from assocnet.analytics.comparison.base import MAX_BOUNDED_P_VALUE, StimulusComparison
from assocnet.analytics.comparison.differences import decompose_difference
from assocnet.analytics.comparison.drivers import shorten_label
from assocnet.analytics.comparison.permutations import Statistic
from assocnet.analytics.comparison.projection import Projection

_NAMED_WORD_COUNT = 3
_MAX_SYMMETRIC_SKEWNESS = 1


class Estimates(NamedTuple):
    """Group means, or a slope, for one stimulus."""

    groups: np.ndarray
    values: np.ndarray
    covariance: np.ndarray
    respondent_counts: np.ndarray
    is_paired: bool
    is_skewed: bool


class MeanDifference(NamedTuple):
    """The difference between the means of two group codes, of which `group` has the higher one, or a trend's slope."""

    group: int
    other_group: int
    difference: float
    low: float
    high: float


class PropertyComparison(StimulusComparison):
    """The comparison of the column `value` of `answers`, averaged within each respondent.

    `reaction` is constant, and `word` has each answer's word code.
    """

    @override
    def list_drivers(self, stimuli: pd.Index | None = None) -> pd.DataFrame:
        """Return each group's adjusted `mean`, or the `slope` of a trend, with its 95% interval."""
        rows = []
        for stimulus, estimates in self._estimates.items():
            if stimuli is None or stimulus in stimuli:
                margins = _compute_margins(np.diag(estimates.covariance), estimates.respondent_counts - 1)
                columns = estimates.groups, estimates.values, margins, estimates.respondent_counts
                rows += [(stimulus, g, x, x - m, x + m, n) for g, x, m, n in zip(*columns, strict=True)]
        table = pd.DataFrame(rows, columns=["stimulus", "group", "mean", "low", "high", "respondents"])
        table = self.decode_columns(table.astype({"stimulus": int, "group": int}))
        return table if self.scores is None else table.drop(columns="group").rename(columns={"mean": "slope"})

    @override
    def estimate_distances(self) -> pd.DataFrame:
        """The absolute slope, or the highest mean less the lowest, with Bonferroni's correction for that choice."""
        rows = {}
        for stimulus, estimates in self._estimates.items():
            difference, variance, degrees = self._compute_contrast(estimates)
            pair_count = max(special.comb(len(estimates.values), 2), 1)
            margin = _compute_margins(variance, degrees, 0.05 / pair_count)
            rows[stimulus] = difference + np.array([0, -margin, margin])
        return pd.DataFrame.from_dict(rows, orient="index", columns=["distance", "low", "high"])

    def find_clearest_difference(self, stimulus: int) -> MeanDifference:
        """Return the slope, or the pair of groups with the largest t value and Bonferroni's interval for it."""
        estimates = self._estimates[stimulus]
        groups, values, covariance = estimates[:3]
        first = second = 0
        contrast = np.ones(1)
        if self.scores is None:
            variances = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
            t_values = np.subtract.outer(values, values) / np.sqrt(np.maximum(variances, 1e-24))
            np.fill_diagonal(t_values, -np.inf)
            first, second = divmod(int(t_values.argmax()), len(values))
            contrast = np.eye(len(values))[first] - np.eye(len(values))[second]
        difference, variance, degrees = self._compute_contrast(estimates, contrast)
        margin = float(_compute_margins(variance, degrees, 0.05 / max(special.comb(len(values), 2), 1)))
        return MeanDifference(groups[first], groups[second], difference, difference - margin, difference + margin)

    @override
    def test_reactions(self, stimulus: int) -> pd.DataFrame:
        """Return the words' contributions to `find_clearest_difference`."""
        pair = self.find_clearest_difference(stimulus)[:2]
        return decompose_difference(*self._select_trials(stimulus), self.scores, pair, self.min_driver_respondents)

    def _compute_contrast(
        self, estimates: Estimates, contrast: np.ndarray | None = None
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Return a contrast, by default the distance, with its variance and its degrees of freedom.

        Those are Welch's for independent groups. If their values are skewed, the variance is at least the pooled one,
        because a small group that misses the tail by chance has both an extreme mean and a low variance.
        """
        _, values, covariance, respondent_counts, is_paired, is_skewed = estimates
        if contrast is None:
            order = np.argsort(values)
            extremes = np.eye(len(values))[order[-1]] - np.eye(len(values))[order[0]]
            contrast = extremes if self.scores is None else np.sign(values)
        counts, variances = respondent_counts[contrast != 0], np.diag(covariance)[contrast != 0]
        degrees = counts.min(initial=respondent_counts.max()) - 1
        if not is_paired and degrees and variances.any():
            degrees = variances.sum() ** 2 / np.sum(variances**2 / (counts - 1))
        variance = contrast @ covariance @ contrast
        if is_skewed and not is_paired and len(counts) == 2:
            pooled_variance = (counts - 1) @ (variances * counts) / max(np.sum(counts - 1), 1)
            variance = np.maximum(variance, pooled_variance * np.sum(1 / counts))
        return contrast @ values, variance, degrees

    def _is_skewed(self, values: np.ndarray) -> bool:
        deviations = values - values.mean()
        return bool(abs(np.mean(deviations**3)) > _MAX_SYMMETRIC_SKEWNESS * np.mean(deviations**2) ** 1.5)

    @override
    def _run_tests(self) -> pd.DataFrame:
        """A small p-value of two independent groups is at least that of Welch's test, so its interval excludes 0.

        With about five people in the more variable group, the permutations alone reject too often.
        """
        tests = super()._run_tests()
        p_values = tests["p_value"].to_dict()
        for stimulus in tests.index[tests["p_value"] <= MAX_BOUNDED_P_VALUE]:
            estimates = self._fit_stimulus(stimulus)
            if len(estimates.groups) == 2 and not estimates.is_paired:
                difference, variance, degrees = self._compute_contrast(estimates)
                t_value = difference / np.sqrt(max(float(variance), 1e-300))
                p_values[stimulus] = np.fmax(p_values[stimulus], 2 * special.stdtr(degrees, -t_value))
        return tests.assign(p_value=pd.Series(p_values))

    @override
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        descriptions = {}
        for stimulus in stimuli:
            group, other_group, difference = self.find_clearest_difference(stimulus)[:3]
            text = "rising" if difference > 0 else "falling"
            if self.scores is None:
                text = f"{self.groups[group]} above {self.groups[other_group]}"
            names = ", ".join(map(shorten_label, self._list_driver_words(stimulus, difference)))
            descriptions[self.words[stimulus]] = f"{text}: {names}" if names else text
        return descriptions

    def _list_driver_words(self, stimulus: int, difference: float) -> list[str]:
        """Return the first words that contribute significantly in the direction of `difference`."""
        if "word" not in self.answers:
            return []
        table = self.list_differences(stimulus)
        words = table["reaction"][(table["q_value"] <= 0.05) & (table["difference"] * difference > 0)]
        return self.words[words[:_NAMED_WORD_COUNT]].tolist()

    @override
    def _create_statistic(self) -> Statistic:
        values = []
        for units, _, trial_values in self._trials_by_stimulus.values():
            # A trial's spread must not include what its stratum and its covariates explain.
            covariates, strata = self._units.covariates[units], self._units.strata[units]
            residuals = remove_covariates(trial_values[:, None], covariates, strata)[0][:, 0]
            scale = residuals.std()
            values.append(residuals / scale if scale > 1e-12 * np.abs(trial_values).max() else 0 * residuals)
        design = self._create_design(self._trials["row"].to_numpy())
        return Projection(
            design, self._get_predictors(self._units.groups), self._units.covariates, np.concatenate(values)
        )

    @cached_property
    def _trials(self) -> pd.DataFrame:
        """Each unit's mean `value` for each stimulus, sorted by stimulus and stratum. `row` is its first answer."""
        units = self._units
        answers = self.answers.assign(unit=units.codes, stratum=units.strata[units.codes], row=range(len(units.codes)))
        by_trial = answers.groupby(["stimulus", "stratum", "unit"], as_index=False)
        return by_trial.agg({"value": "mean", "person": "first", "row": "first"})

    @cached_property
    def _trials_by_stimulus(self) -> dict[int, list[np.ndarray]]:
        """The `unit`, `person` and `value` of each stimulus's trials."""
        columns = [self._trials[name].to_numpy() for name in ("unit", "person", "value")]
        by_stimulus = self._trials.groupby("stimulus").indices
        return {stimulus: [column[rows] for column in columns] for stimulus, rows in by_stimulus.items()}

    @cached_property
    def _estimates(self) -> dict[int, Estimates]:
        return {stimulus: self._fit_stimulus(stimulus) for stimulus in self._trials_by_stimulus}

    def _fit_stimulus(self, stimulus: int) -> Estimates:
        """Fit by least squares. The covariance is clustered by person, with the HC2 correction for leverage."""
        units, persons, values = self._trials_by_stimulus[stimulus]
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
        is_paired = persons.max() + 1 < len(persons)
        if not is_paired:  # in a paired design, a stratum's mean takes nothing from its cluster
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
        return Estimates(groups, coefficients, influences @ influences.T, counts, is_paired, self._is_skewed(values))


def _compute_margins(variances: np.ndarray, degrees: np.ndarray, alpha: float = 0.05) -> np.ndarray:
    return special.stdtrit(degrees, 1 - alpha / 2) * np.sqrt(np.maximum(variances, 0))
