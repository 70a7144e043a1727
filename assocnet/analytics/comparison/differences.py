"""The test and the interval of each single reaction, and each word's contribution to a difference of means.

A trial is one respondent's answers to a stimulus, in one group. A reaction's share of each trial is regressed on a
contrast, given the strata and the covariates, with the trial's number of answers as its weight. The variance of the
coefficient is the largest of three estimates under the null hypothesis:

- The sandwich estimate, clustered by respondent. It is too small if a small group happens to lack a reaction.
- The variance under permutation. It is too small if a small group varies more than the others.
- The same with each trial weighted by its squared residuals over all reactions, which covers both faults at once.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.adjustment import orthonormalise
from assocnet.analytics.numerics.codes import combine_codes, cross_tabulate, map_codes
from assocnet.analytics.numerics.significance import compute_q_values

MAX_PAIRED_GROUPS = 6  # above this, each group is compared with all the others together
OTHER_GROUPS = -1  # as `other_group`
_TOLERANCE = 1e-12


class Trials(NamedTuple):
    """The trials of one stimulus. Every field but `answer_trials` has a row for each."""

    answer_trials: np.ndarray  # each answer's trial
    persons: np.ndarray
    groups: np.ndarray
    strata: np.ndarray
    covariates: np.ndarray

    def sum_outcomes(self, codes: np.ndarray, outcome_count: int, weights: np.ndarray) -> np.ndarray:
        """Return trials × outcomes sums of the answers' `weights`. An answer whose code is -1 has no outcome."""
        cells = (self.answer_trials * outcome_count + codes)[codes >= 0]
        sums = np.bincount(cells, weights[codes >= 0], len(self.persons) * outcome_count)
        return sums.reshape(len(self.persons), outcome_count).astype(float)


class _Slopes(NamedTuple):
    values: np.ndarray
    errors: np.ndarray
    degrees: int

    @property
    def p_values(self) -> np.ndarray:
        t_values = np.divide(self.values, self.errors, out=np.zeros(len(self.values)), where=self.errors > _TOLERANCE)
        return 2 * special.stdtr(self.degrees, -np.abs(t_values))

    def compute_margins(self, contrast_count: int) -> np.ndarray:
        return special.stdtrit(self.degrees, 1 - 0.025 / contrast_count) * self.errors


def compare_shares(
    answers: pd.DataFrame, trials: Trials, scores: np.ndarray | None, min_respondents: int
) -> pd.DataFrame:
    """Test each reaction that `min_respondents` gave to one stimulus. `scores` has each group's value, for a trend.

    With several contrasts, a reaction's row is that of its smallest p-value, with Bonferroni's correction of the
    p-value and the interval. `group` has the higher share. With `is_surplus`, the p-value is the larger of those for
    all answers and for the cut lists. The q-values are over this stimulus's reactions.
    """
    reactions, codes = _index_outcomes(answers["reaction"].to_numpy(), trials, min_respondents)
    masks = [np.ones(len(answers))]
    if "is_surplus" in answers and answers["is_surplus"].any():
        masks.append(1.0 - answers["is_surplus"].to_numpy(float))
    samples = [(trials.sum_outcomes(codes, len(reactions), x), np.bincount(trials.answer_trials, x)) for x in masks]
    counts, sizes = samples[0]
    contrasts = [(0, 0)] if scores is not None else _list_contrasts(np.unique(trials.groups).tolist())
    parts = []
    for first, second in contrasts:
        is_first = trials.groups == first if scores is None else np.ones(len(sizes), bool)
        is_second = trials.groups == second if scores is None and second != OTHER_GROUPS else ~is_first
        predictor = is_first * 1.0 if scores is None else scores[trials.groups] / scores.std()
        fits = [_fit_slopes(y, m * (is_first | is_second), predictor, trials) for y, m in samples]
        p_values = np.max([np.where(fit.values * fits[0].values > 0, fit.p_values, 1) for fit in fits], axis=0)
        scale = 1 if scores is None else scores.std()
        differences, margins = fits[0].values / scale, fits[0].compute_margins(len(contrasts)) / scale
        pair_shares = [counts[rows].sum(axis=0) / max(sizes[rows].sum(), 1) for rows in (is_first, is_second)]
        pair_groups = [np.full(len(reactions), group) for group in (first, second)]
        parts.append([p_values, differences, margins, *pair_shares, *pair_groups])
    stacked = np.array(parts)
    best = stacked[stacked[:, 0].argmin(axis=0), :, np.arange(len(reactions))].T
    p_values, differences, margins = np.minimum(best[0] * len(contrasts), 1), best[1], best[2]
    is_reversed = (differences < 0) & (scores is None)
    shares, groups = (np.where(is_reversed, pair[::-1], pair) for pair in (best[3:5], best[5:].astype(int)))
    columns = {"group": groups[0], "other_group": groups[1], "share": shares[0], "other_share": shares[1]}
    differences = np.where(is_reversed, -differences, differences)
    bound = 1 if scores is None else np.inf
    return _tabulate_tests({"reaction": reactions} | columns, differences, margins, p_values, bound)


def decompose_difference(
    answers: pd.DataFrame, trials: Trials, scores: np.ndarray | None, pair: tuple[int, int], min_respondents: int
) -> pd.DataFrame:
    """Return the contribution of each `word` to the difference between the means of `pair`, or to a trend's slope.

    It is the difference in the word's share of a trial, times its `value` less the stimulus's mean. The contributions
    of all words sum to the difference. Only the words that `min_respondents` gave are listed.
    """
    words, codes = _index_outcomes(answers["word"].to_numpy(), trials, min_respondents)
    weights = 1 / np.bincount(trials.answer_trials)[trials.answer_trials]
    deviations = answers["value"].to_numpy() - np.average(answers["value"], weights=weights)
    outcomes = trials.sum_outcomes(codes, len(words), weights * deviations)
    groups = np.unique(trials.groups)
    if scores is None:
        other_indicators = trials.groups[:, None] == np.setdiff1d(groups, pair)
        trials = trials._replace(covariates=np.hstack([trials.covariates, other_indicators]))
        predictor, scale, contrast_count = 1.0 * (trials.groups == pair[0]), 1.0, len(groups) * (len(groups) - 1) // 2
    else:
        predictor, scale, contrast_count = scores[trials.groups] / scores.std(), scores.std(), 1
    fit = _fit_slopes(outcomes, np.ones(len(outcomes)), predictor, trials)
    p_values = np.minimum(fit.p_values * contrast_count, 1)
    columns = {"reaction": words, "group": pair[0], "other_group": pair[1]}
    return _tabulate_tests(columns, fit.values / scale, fit.compute_margins(contrast_count) / scale, p_values, np.inf)


def _index_outcomes(values: np.ndarray, trials: Trials, min_respondents: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the values that enough respondents gave, and each answer's index among those, or -1."""
    outcomes, codes = np.unique(values, return_inverse=True)
    respondent_counts = np.bincount(map_codes(combine_codes(codes, trials.persons[trials.answer_trials]), codes))
    is_tested = respondent_counts >= max(min_respondents, 2)
    return outcomes[is_tested], np.where(is_tested, np.cumsum(is_tested) - 1, -1)[codes]


def _list_contrasts(groups: list[int]) -> list[tuple[int, int]]:
    if len(groups) > MAX_PAIRED_GROUPS:
        return [(group, OTHER_GROUPS) for group in groups]
    return list(itertools.combinations(groups, 2))


def _fit_slopes(sums: np.ndarray, sizes: np.ndarray, predictor: np.ndarray, trials: Trials) -> _Slopes:
    """Regress each column of `sums / sizes` on `predictor`. A trial of size 0 is omitted."""
    rows = np.flatnonzero(sizes)
    undefined = _Slopes(np.zeros(sums.shape[1]), np.full(sums.shape[1], np.nan), 1)
    if not len(rows):
        return undefined
    weights = sizes[rows, None]
    strata, persons = (pd.factorize(codes[rows])[0] for codes in (trials.strata, trials.persons))
    by_stratum, by_person = (cross_tabulate(codes, np.arange(len(rows)), len(rows)) for codes in (strata, persons))

    def centre_columns(columns: np.ndarray) -> np.ndarray:
        return np.sqrt(weights) * (columns - (by_stratum @ (weights * columns) / (by_stratum @ weights))[strata])

    basis = orthonormalise(centre_columns(trials.covariates[rows]))
    columns = centre_columns(np.column_stack([predictor[rows], sums[rows] / weights]))
    if basis.size:
        columns -= basis @ (basis.T @ columns)
    x, residuals = columns[:, :1], columns[:, 1:]
    stratum_degrees = np.bincount(strata) - 1
    degrees = stratum_degrees.sum() - basis.shape[1]
    if (norm := np.sum(x**2)) < 1e-8 or degrees < 1:
        return undefined
    scores = by_person @ (x * residuals)
    squares = residuals**2
    pooled = by_stratum @ squares / np.maximum(stratum_degrees, 1)[:, None]
    spreads = squares.sum(axis=1)
    spreads /= np.maximum(by_stratum @ spreads / (stratum_degrees + 1), _TOLERANCE)[strata]
    permuted, weighted = ((by_stratum @ (x[:, 0] ** 2 * factors)) @ pooled for factors in (1, spreads))
    variances = np.max([(scores**2).sum(axis=0), permuted, weighted], axis=0) * stratum_degrees.sum() / degrees
    return _Slopes(scores.sum(axis=0) / norm, np.sqrt(variances) / norm, max(min(degrees, len(scores) - 1), 1))


def _tabulate_tests(
    columns: Mapping[str, object],
    differences: np.ndarray,
    margins: np.ndarray,
    p_values: np.ndarray,
    bound: float,
) -> pd.DataFrame:
    tests = {
        "difference": differences,
        "low": np.maximum(differences - margins, -bound),
        "high": np.minimum(differences + margins, bound),
        "p_value": p_values,
        "q_value": compute_q_values(p_values),
    }
    return pd.DataFrame({**columns, **tests})
