"""The sample size at which `compare` would detect a difference like a pilot's, by simulation.

Resampling a pilot makes its sampling noise a real difference. So a simulated answer comes from its own group only with
some probability, and otherwise from all groups. That probability shrinks the difference to its median-unbiased
estimate, under a noncentral chi-square that is scaled to the permutations. Only a significant pilot gets a sample size,
and that selection inflates the difference too, so the distribution is truncated at the critical value.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.comparison.property_comparison import PropertyComparison
from assocnet.analytics.numerics.codes import combine_codes, cross_tabulate, map_codes

type Outcome = Literal["reactions", "themes", "property"]

MIN_GROUP_SIZE = 5
_NULL_PERMUTATIONS = 500
_MIN_EXCEEDANCES = 2  # with no more permutations as extreme as the pilot, its p-value is only a bound
_MAX_SEARCH_STEPS = 5
_MAX_EXTRAPOLATION = 30  # the largest simulated group, as a multiple of the pilot's mean group
# The number of studies simulated at one size is `_SIMULATED_ANSWERS` over a study's answers, within `_RUN_RANGE`.
_SIMULATED_ANSWERS = 200_000
_RUN_RANGE = (60, 400)


class SampleSize(NamedTuple):
    """Respondents in each group, with the bounds that the 90% interval of the difference gives. NaN is unbounded."""

    estimate: float
    low: float
    high: float


class PilotTest(NamedTuple):
    """The result of `compare` for the pilot. It is significant if `p_value` is at most `threshold`."""

    p_value: float
    permutation_count: int
    threshold: float


class Pilot:
    """One stimulus's answers, as a population from which to simulate studies with groups of equal size.

    `answers` has the integer columns `person`, `group` and `reaction`, and for a property `value`.

    Examples
    --------
    >>> reactions = np.repeat([0, 1, 0, 1], [70, 30, 30, 70])
    >>> answers = pd.DataFrame({"person": range(200), "group": np.repeat([0, 1], 100), "reaction": reactions})
    >>> test = PilotTest(p_value=0.0001, permutation_count=9999, threshold=0.05)
    >>> 20 < Pilot(answers, "reactions", 0).estimate_sample_size(0.8, 0.05, test).estimate < 40
    True
    """

    def __init__(self, answers: pd.DataFrame, outcome: Outcome, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._outcome = outcome
        if outcome == "property":
            answers = answers.groupby(["group", "person", "reaction"], as_index=False)["value"].mean()
        answers = answers.sort_values(["group", "person", "reaction"])
        self._values = answers["value"].to_numpy(float) if outcome == "property" else None
        self._groups = answers["group"].factorize()[0]
        self._trials = combine_codes(self._groups, answers["person"].to_numpy())
        self._trial_sizes = np.bincount(self._trials)
        self._trial_groups = map_codes(self._trials, self._groups)
        self._group_count = int(self._groups.max()) + 1
        self._group_size = len(self._trial_sizes) / self._group_count
        _, reactions, counts = np.unique(answers["reaction"], return_inverse=True, return_counts=True)
        # Singletons stand for the unseen reactions too, and share the last code.
        is_singleton = (counts == 1) & (outcome == "reactions")
        self._tail_code = int(np.count_nonzero(~is_singleton))
        self._tail_exponent = is_singleton.sum() / max(self._tail_code, 1)
        self._reactions = np.where(is_singleton, self._tail_code, np.cumsum(~is_singleton) - 1)[reactions]
        self._statistic, self._degrees = self._fit_chi_square()

    def estimate_sample_size(self, power: float, alpha: float, test: PilotTest) -> SampleSize:
        """Return the sample size for `power` at the significance level `alpha`.

        Only `low` has a value if `test` is not significant, or no more so than half of the false positives are.
        """
        if not self._degrees:  # no permutation changes the difference
            return SampleSize(np.nan, np.nan, np.nan)
        largest = _solve_noncentrality(max(self._statistic, self._degrees), self._degrees, 0.95)
        if test.p_value > test.threshold or not (noncentrality := self._estimate_noncentrality(test, 0.5)):
            # A mixture can't exceed the observed difference, so this bound is not simulated.
            size = self._group_size * self._find_noncentrality(power, alpha) / largest
            return SampleSize(np.nan, _round_size(size), np.nan)
        size = self._search_size(noncentrality, power, alpha)
        smallest = self._estimate_noncentrality(test, 0.05)
        high = _round_size(size * noncentrality / smallest) if smallest else np.nan
        return SampleSize(_round_size(size), _round_size(size * noncentrality / largest), high)

    def _estimate_noncentrality(self, test: PilotTest, probability: float) -> float:
        """Return the noncentrality, at least 0, at which `probability` of the significant pilots exceed this one."""
        critical_value = special.chdtri(self._degrees, test.threshold)
        if test.p_value * (test.permutation_count + 1) > _MIN_EXCEEDANCES:
            # The test that selected the pilot has another statistic, so its margin over the critical value applies.
            margin = special.chdtri(self._degrees, test.p_value) - critical_value
            critical_value = max(critical_value, self._statistic - margin)
        bounds = np.array([self._statistic, critical_value])

        def compute_excess(noncentrality: float) -> float:
            tails = 1 - special.chndtr(bounds, self._degrees, noncentrality)
            return float(tails[0] / max(tails[1], 1e-300) - probability)

        return 0.0 if compute_excess(0) >= 0 else float(optimize.brentq(compute_excess, 0, self._statistic + 10))

    def simulate_power(self, group_size: int, alpha: float, noncentrality: float) -> float:
        """Return the share of simulated studies with p ≤ `alpha`. Each is one stimulus of a single comparison."""
        study_size = group_size * self._group_count
        run_count = int(np.clip(_SIMULATED_ANSWERS / (study_size * self._trial_sizes.mean()), *_RUN_RANGE))
        groups = np.arange(run_count * study_size) % self._group_count
        answers = self._draw_answers(groups, math.sqrt(noncentrality / self._statistic))
        answers = answers.assign(stimulus=answers["person"] // study_size, group=groups[answers["person"]], stratum=0)
        comparison = (PropertyComparison if self._outcome == "property" else GroupComparison)(
            words=pd.RangeIndex(run_count),
            groups=list(map(str, range(self._group_count))),
            answers=answers,
            permutation_count=round(10 / alpha) - 1,
            seed=int(self._rng.integers(2**31)),
        )
        return float(((comparison.tests["p_value"] <= alpha).sum() + 0.5) / (run_count + 1))

    def _find_noncentrality(self, power: float, alpha: float) -> float:
        """Return the noncentrality at which a chi-square test at the level `alpha` has `power`."""
        return _solve_noncentrality(special.chdtri(self._degrees, alpha), self._degrees, power)

    def _search_size(self, noncentrality: float, power: float, alpha: float) -> float:
        """Simulate at the size that a noncentral chi-square predicts, and correct that size by the simulated power."""
        required = self._find_noncentrality(power, alpha)
        size = self._group_size * required / noncentrality
        estimates = []
        for _ in range(_MAX_SEARCH_STEPS):
            simulated_size = int(np.clip(round(size), MIN_GROUP_SIZE, _MAX_EXTRAPOLATION * self._group_size + 5))
            simulated_power = self.simulate_power(simulated_size, alpha, noncentrality)
            achieved = self._find_noncentrality(simulated_power, alpha)
            size = simulated_size * required / max(achieved, required / 4)
            if 2 / 3 < size / simulated_size < 3 / 2:
                estimates.append(size)
            if len(estimates) == 2:
                break
        return float(np.mean(estimates or size))

    def _draw_answers(self, groups: np.ndarray, own_share: float) -> pd.DataFrame:
        """Simulate a person for each of `groups`.

        Themes and values are drawn as whole trials, which keeps their correlation within a person. Reactions are drawn
        singly, because among so many outcomes the pilot's correlations are mostly noise.
        """
        trials = self._draw_rows(self._trial_groups, groups, own_share)
        sizes = self._trial_sizes[trials]
        persons = np.repeat(np.arange(len(groups)), sizes)
        if self._outcome == "reactions":
            rows = self._draw_rows(self._groups, groups[persons], own_share)
        else:
            rows = np.arange(len(persons)) + (self._trial_sizes.cumsum()[trials] - sizes.cumsum())[persons]
        reactions = self._reactions[rows]
        # The tail follows Zipf's law, from an expected count of 1 in the pilot, so that the vocabulary keeps growing.
        is_tail = reactions == self._tail_code
        log_ranks = np.minimum(self._rng.exponential(self._tail_exponent, is_tail.sum()), 15)
        ranks = (self._tail_code + 1) * np.exp(log_ranks)
        reactions[is_tail] = np.where(log_ranks < 15, ranks, -1 - np.arange(len(ranks)))
        answers = pd.DataFrame({"person": persons, "reaction": pd.factorize(reactions)[0]})
        return answers if self._values is None else answers.assign(value=self._values[rows])

    def _draw_rows(self, row_groups: np.ndarray, groups: np.ndarray, own_share: float) -> np.ndarray:
        """Draw an index of the sorted `row_groups` for each of `groups`: from that group, or else from all."""
        offsets = np.searchsorted(row_groups, np.arange(self._group_count + 1))
        is_own = self._rng.random(len(groups)) < own_share
        starts = np.where(is_own, offsets[groups], 0)
        return self._rng.integers(starts, np.where(is_own, offsets[groups + 1], offsets[-1]))

    def _fit_chi_square(self) -> tuple[float, float]:
        """Return the groups' squared difference and its degrees of freedom, scaled to fit the permuted moments."""
        outcomes = cross_tabulate(self._trials, self._reactions, int(self._reactions.max()) + 1, self._values)
        means = outcomes.sum(axis=0) / len(self._trials)
        weights = 1 / means if self._values is None else np.ones(1)
        permuted = self._rng.permuted(np.tile(self._trial_groups, (_NULL_PERMUTATIONS, 1)), axis=1)
        labels = np.vstack([self._trial_groups, permuted])
        statistics = np.zeros(len(labels))
        for group in range(self._group_count):
            is_member = (labels == group).astype(float)
            sizes = is_member @ self._trial_sizes
            statistics += (is_member @ outcomes - np.outer(sizes, means)) ** 2 @ weights / sizes
        null = statistics[1:]
        if (
            null.var() <= 1e-12 * null.mean() ** 2
            or np.ptp(self._reactions if self._values is None else self._values) == 0
        ):
            return 0.0, 0.0
        scale = null.var() / (2 * null.mean())
        return float(statistics[0] / scale), float(null.mean() / scale)


def _solve_noncentrality(value: float, degrees: float, probability: float) -> float:
    """Return the noncentrality, at least 0, at which a chi-square exceeds `value` with `probability`."""
    if special.chdtrc(degrees, value) >= probability:
        return 0.0
    return float(special.chndtrinc(value, degrees, 1 - probability))


def _round_size(size: float) -> int:
    return max(math.ceil(size), MIN_GROUP_SIZE)
