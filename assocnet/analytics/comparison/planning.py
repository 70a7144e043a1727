"""The sample size at which `compare` would detect the difference that a pilot estimates.

A plan for the estimated difference misses its power about half of the time. So the plan is for a lower confidence bound
of the noncentrality. Only a significant pilot gets a plan, and that selection inflates the difference, so the bound is
that of the distribution truncated at the critical value.

That bound is 0 for a pilot that is barely significant. Refusing those plans would leave only the pilots that overstate
the difference most, so the bound has a minimum instead. The confidence level holds for every difference above it.
"""

import math
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, override

import numpy as np
import pandas as pd
from scipy import optimize

from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.comparison.power import (
    CHI_SQUARE_ERROR_DEGREES,
    MIN_GROUP_SIZE,
    compute_critical_value,
    compute_tail_probability,
    find_size_for_means,
    model_tail,
)
from assocnet.analytics.numerics.codes import combine_codes, cross_tabulate, map_codes

type Outcome = Literal["reactions", "themes", "property"]

# The minimum of the bound is the difference for which this multiple of the pilot has a power of .8 at the level .05.
MAX_PILOT_MULTIPLE = 5
_FAILURE_RATE = 0.15  # of the plans; below one in five, because the distributions are approximate
_MIN_VARIANCE_SHARE = 1e-3  # of the total variance, for a group with constant values
_NULL_PERMUTATIONS = 2000
_MIN_EXCEEDANCES = 2  # with no more permutations as extreme as the pilot, its p-value is only a bound
_MAX_SEARCH_STEPS = 5
_MAX_EXTRAPOLATION = 30  # the largest simulated group, as a multiple of the pilot's mean group
# The number of studies simulated at one size is `_SIMULATED_ANSWERS` over a study's answers, within `_RUN_RANGE`.
_SIMULATED_ANSWERS = 200_000
_RUN_RANGE = (60, 400)


class SampleSize(NamedTuple):
    """Respondents in each group, with the bounds that the 90% interval of the difference gives. NaN is unbounded."""

    planned: float
    low: float
    high: float
    is_capped: bool = False  # `planned` is for the minimum of the bound


class PilotTest(NamedTuple):
    """The result of `compare` for the pilot. It is significant if `p_value` is at most `threshold`."""

    p_value: float
    permutation_count: int
    threshold: float
    # The share of the significant stimuli that get a plan. Scaling by it keeps the false coverage rate.
    selected_share: float = 1


def create_pilot(answers: pd.DataFrame, outcome: Outcome, seed: int) -> Pilot:
    """Return the pilot for one stimulus's `answers`, which have the columns of a `StimulusComparison`'s.

    Examples
    --------
    >>> reactions = np.repeat([0, 1, 0, 1], [70, 30, 30, 70])
    >>> answers = pd.DataFrame({"person": range(200), "group": np.repeat([0, 1], 100), "reaction": reactions})
    >>> test = PilotTest(p_value=0.0001, permutation_count=9999, threshold=0.05)
    >>> 30 < create_pilot(answers, "reactions", 0).estimate_sample_size(0.8, 0.05, test).planned < 60
    True
    """
    if "is_surplus" in answers:
        answers = answers[~answers["is_surplus"]]
    return PropertyPilot(answers) if outcome == "property" else CategoryPilot(answers, outcome == "themes", seed)


class Pilot(ABC):
    """A study's evidence on a difference: a statistic that is `_degrees` times a noncentral F variable."""

    _statistic: float
    _degrees: float  # 0 if no permutation changes the statistic
    _error_degrees: float = CHI_SQUARE_ERROR_DEGREES
    _group_size: float  # the size of equal groups that have the pilot's noncentrality

    def estimate_sample_size(self, power: float, alpha: float, test: PilotTest) -> SampleSize:
        """Return the size of equal groups for `power` at the level `alpha`.

        Only `low` has a value if `test` is not significant.
        """
        if not self._degrees:
            return SampleSize(np.nan, np.nan, np.nan)
        largest = self._solve_noncentrality(max(self._statistic, self._degrees), 0.95)
        if test.p_value > test.threshold or self._statistic <= self._degrees:
            size = self._group_size * self._find_noncentrality(power, alpha) / largest
            return SampleSize(np.nan, _round_size(size), np.nan)
        bound = self._find_lower_bound(test, _FAILURE_RATE)
        noncentrality = max(bound, self._find_noncentrality(0.8, 0.05) / MAX_PILOT_MULTIPLE)
        size = self._find_size(noncentrality, power, alpha)
        smallest = self._find_lower_bound(test, 0.05)
        high = _round_size(size * noncentrality / smallest) if smallest else np.nan
        return SampleSize(_round_size(size), _round_size(size * noncentrality / largest), high, bound < noncentrality)

    @abstractmethod
    def _find_size(self, noncentrality: float, power: float, alpha: float) -> float:
        """Return the group size for a difference of the pilot's form, scaled to `noncentrality` in the pilot."""

    def _find_lower_bound(self, test: PilotTest, error_rate: float) -> float:
        """Return the noncentrality, at least 0, at which `error_rate` of the significant pilots exceed this one."""
        critical_value = self._compute_critical_value(test.threshold)
        if test.p_value * (test.permutation_count + 1) > _MIN_EXCEEDANCES:
            # The test that selected the pilot has another statistic, so its margin over the critical value applies.
            margin = self._compute_critical_value(test.p_value) - critical_value
            critical_value = max(critical_value, self._statistic - margin)
        return self._solve_noncentrality(self._statistic, error_rate * test.selected_share, critical_value)

    def _find_noncentrality(self, power: float, alpha: float) -> float:
        """Return the noncentrality at which the pilot's test has `power` at the level `alpha`."""
        return self._solve_noncentrality(self._compute_critical_value(alpha), power)

    def _compute_critical_value(self, alpha: float) -> float:
        return compute_critical_value(alpha, self._degrees, self._error_degrees)

    def _solve_noncentrality(self, value: float, probability: float, minimum: float = 0) -> float:
        """Return the noncentrality, at least 0, at which P(statistic > `value` | > `minimum`) is `probability`."""

        def compute_excess(noncentrality: float) -> float:
            tail, total = (
                compute_tail_probability(limit, noncentrality, self._degrees, self._error_degrees)
                for limit in (value, minimum)
            )
            return tail / max(total, 1e-300) - probability

        return 0.0 if compute_excess(0) >= 0 else float(optimize.brentq(compute_excess, 0, 10 * value + 100))


class PropertyPilot(Pilot):
    """The respondents' mean `value`, with Welch's statistic, which allows for unequal variances."""

    def __init__(self, answers: pd.DataFrame) -> None:
        values = answers.groupby(["group", "person"])["value"].mean()
        sizes, means, variances = values.groupby("group").agg(["size", "mean", "var"]).to_numpy().T
        self._group_count = len(sizes)
        if np.ptp(values) <= 1e-12 * np.abs(values).max() or sizes.min() < 2:
            self._degrees = 0
            return
        variances = np.maximum(variances, _MIN_VARIANCE_SHARE * values.var())
        weights = sizes / variances
        self._statistic = _sum_squares(means, weights)
        self._degrees = len(sizes) - 1
        self._error_degrees = (len(sizes) ** 2 - 1) / (3 * ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum())
        # Equal means have no form, so the size is then that for a difference of the least precise group.
        form = means if self._statistic > 1e-12 else np.eye(len(sizes))[weights.argmin()]
        self._group_size = _sum_squares(form, weights) / _sum_squares(form, 1 / variances)

    @override
    def _find_size(self, noncentrality: float, power: float, alpha: float) -> float:
        return find_size_for_means(noncentrality / self._group_size, self._group_count, power, alpha)


class CategoryPilot(Pilot):
    """Reactions or themes, as a population from which to simulate studies.

    Resampling a pilot makes its sampling noise a real difference. So a simulated answer comes from its own group only
    with some probability, and otherwise from all groups. That probability shrinks the difference to the planned one.
    """

    def __init__(self, answers: pd.DataFrame, is_of_themes: bool, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._is_of_themes = is_of_themes
        answers = answers.sort_values(["group", "person", "reaction"])
        self._groups = answers["group"].factorize()[0]
        self._trials = combine_codes(self._groups, answers["person"].to_numpy())
        self._trial_sizes = np.bincount(self._trials)
        self._trial_groups = map_codes(self._trials, self._groups)
        self._group_count = int(self._groups.max()) + 1
        self._group_size = self._group_count / (1 / np.bincount(self._trial_groups)).sum()
        _, reactions, counts = np.unique(answers["reaction"], return_inverse=True, return_counts=True)
        # Singletons stand for the unseen reactions too, and share the last code.
        is_singleton = (counts == 1) & (not is_of_themes)
        self._tail_code = int(np.count_nonzero(~is_singleton))
        self._tail_distribution = model_tail(self._tail_code, int(is_singleton.sum())).cumsum()
        self._reactions = np.where(is_singleton, self._tail_code, np.cumsum(~is_singleton) - 1)[reactions]
        self._statistic, self._degrees = self._fit_chi_square()

    @override
    def _find_size(self, noncentrality: float, power: float, alpha: float) -> float:
        """Simulate at the size that a noncentral chi-square predicts, and correct that size by the simulated power."""
        required = self._find_noncentrality(power, alpha)
        size = self._group_size * required / noncentrality
        estimates = []
        for _ in range(_MAX_SEARCH_STEPS):
            simulated_size = int(np.clip(round(size), MIN_GROUP_SIZE, _MAX_EXTRAPOLATION * self._group_size + 5))
            simulated_power = self._simulate_power(simulated_size, alpha, noncentrality)
            achieved = self._find_noncentrality(simulated_power, alpha)
            size = simulated_size * required / max(achieved, required / 4)
            if 2 / 3 < size / simulated_size < 3 / 2:
                estimates.append(size)
            if len(estimates) == 2:
                break
        return float(np.mean(estimates or size))

    def _simulate_power(self, group_size: int, alpha: float, noncentrality: float) -> float:
        """Return the share of simulated studies with p ≤ `alpha`. Each is one stimulus of a single comparison."""
        study_size = group_size * self._group_count
        run_count = int(np.clip(_SIMULATED_ANSWERS / (study_size * self._trial_sizes.mean()), *_RUN_RANGE))
        groups = np.arange(run_count * study_size) % self._group_count
        answers = self._draw_answers(groups, math.sqrt(noncentrality / self._statistic))
        answers = answers.assign(stimulus=answers["person"] // study_size, group=groups[answers["person"]], stratum=0)
        comparison = GroupComparison(
            words=pd.RangeIndex(run_count),
            groups=list(map(str, range(self._group_count))),
            answers=answers,
            permutation_count=round(10 / alpha) - 1,
            seed=int(self._rng.integers(2**31)),
        )
        return float(((comparison.tests["p_value"] <= alpha).sum() + 0.5) / (run_count + 1))

    def _draw_answers(self, groups: np.ndarray, own_share: float) -> pd.DataFrame:
        """Simulate a person for each of `groups`.

        Themes are drawn as whole trials, which keeps their correlation within a person. Reactions are drawn
        singly, because among so many outcomes the pilot's correlations are mostly noise.
        """
        trials = self._draw_rows(self._trial_groups, groups, own_share)
        sizes = self._trial_sizes[trials]
        persons = np.repeat(np.arange(len(groups)), sizes)
        if not self._is_of_themes:
            rows = self._draw_rows(self._groups, groups[persons], own_share)
        else:
            rows = np.arange(len(persons)) + (self._trial_sizes.cumsum()[trials] - sizes.cumsum())[persons]
        reactions = self._reactions[rows]
        is_tail = reactions == self._tail_code
        ranks = np.searchsorted(self._tail_distribution, self._rng.random(is_tail.sum()))
        is_unique = ranks == len(self._tail_distribution)
        reactions[is_tail] = np.where(is_unique, -1 - np.arange(len(ranks)), self._tail_code + ranks)
        return pd.DataFrame({"person": persons, "reaction": pd.factorize(reactions)[0]})

    def _draw_rows(self, row_groups: np.ndarray, groups: np.ndarray, own_share: float) -> np.ndarray:
        """Draw an index of the sorted `row_groups` for each of `groups`: from that group, or else from all."""
        offsets = np.searchsorted(row_groups, np.arange(self._group_count + 1))
        is_own = self._rng.random(len(groups)) < own_share
        starts = np.where(is_own, offsets[groups], 0)
        return self._rng.integers(starts, np.where(is_own, offsets[groups + 1], offsets[-1]))

    def _fit_chi_square(self) -> tuple[float, float]:
        """Return the groups' squared difference and its degrees of freedom, scaled to fit the permuted moments."""
        outcomes = cross_tabulate(self._trials, self._reactions, int(self._reactions.max()) + 1)
        means = outcomes.sum(axis=0) / len(self._trials)
        permuted = self._rng.permuted(np.tile(self._trial_groups, (_NULL_PERMUTATIONS, 1)), axis=1)
        labels = np.vstack([self._trial_groups, permuted])
        statistics = np.zeros(len(labels))
        for group in range(self._group_count):
            is_member = (labels == group).astype(float)
            sizes = is_member @ self._trial_sizes
            statistics += (is_member @ outcomes - np.outer(sizes, means)) ** 2 @ (1 / means) / sizes
        null = statistics[1:]
        if null.var() <= 1e-12 * null.mean() ** 2 or np.ptp(self._reactions) == 0:
            return 0.0, 0.0
        scale = null.var() / (2 * null.mean())
        return float(statistics[0] / scale), float(null.mean() / scale)


def _sum_squares(values: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ (values - np.average(values, weights=weights)) ** 2)


def _round_size(size: float) -> int:
    return max(math.ceil(size), MIN_GROUP_SIZE)
