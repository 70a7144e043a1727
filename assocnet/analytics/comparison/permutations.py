"""The permutation engine: the p-value of any statistic, for each stimulus and overall.

The permuted unit is the respondent, with all their answers, and it stays within its stratum.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.design import Design, shuffle_within_strata
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core import limits
from assocnet.core.progress import track_progress

_MAX_LANES = 256  # permutations in one block
_MIN_EXCEEDANCES = 10  # with fewer permutations as extreme as the data, a p-value is imprecise
# A test stops early once this many permutations, and this share of them, are as extreme as the data.
_STOPPING_EXCEEDANCES = 50
_STOPPING_SHARE = 0.08
SETTLED_Q_VALUE = 0.001  # a smaller q-value is reported as "< .001", so further permutations can't change it
# The overall test of a study with more answers than this gets fewer permutations.
_LARGE_ANSWER_COUNT = 250_000
_LARGE_PERMUTATION_COUNT = 999


class Statistic(Protocol):
    """A measure, for each stimulus, of how much the answers depend on an attribute of the respondents."""

    design: Design
    maxima: np.ndarray  # each stimulus's largest possible value
    ranks: np.ndarray  # the number of independent ways in which the attribute varies for each stimulus
    tie_tolerances: np.ndarray  # each stimulus's rounding error

    def score_observed(self) -> np.ndarray:
        """Return each stimulus's value."""

    def score_permutations(self, stimuli: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Return stimuli × lanes values. Each lane of `uniform` (trials × lanes) permutes each stimulus's trials."""

    def score_assignments(self, sources: np.ndarray) -> np.ndarray:
        """Return stimuli × lanes values, where each respondent has the attribute of `sources[respondent, lane]`."""


class OverallTest(NamedTuple):
    p_value: float
    permutations: int


class NullTally:
    """The permutations of several tests so far. A permutation whose statistic is NaN does not count."""

    def __init__(self, thresholds: np.ndarray, max_lanes: int = _MAX_LANES, worker_count: int | None = None) -> None:
        self._thresholds = thresholds
        self._max_lanes = max_lanes
        self._worker_count = worker_count
        self.counts = np.zeros(len(thresholds), int)
        self.exceedances = np.zeros(len(thresholds), int)
        self.sums = np.zeros(len(thresholds))
        # The permutations after which each test would have stopped if it had had no exceedances.
        self._settling_counts = np.full(len(thresholds), np.inf)

    @property
    def p_values(self) -> np.ndarray:
        """The null probability of at most as many exceedances, or of stopping without any.

        Stopping after t permutations has the probability 1 / (t + 1). Given that, the n - t omitted ones would have had
        more than e exceedances with a probability of at most ((n - t) / (n + 1)) ** (e + 1).
        """
        later_shares = np.maximum(self.counts - self._settling_counts, 0) / (1 + self.counts)
        corrections = later_shares ** (1 + self.exceedances) / (1 + self._settling_counts)
        return np.minimum((1 + self.exceedances) / (1 + self.counts) + corrections, 1)

    def add_permutations(
        self,
        score_block: Callable[[np.ndarray, np.random.Generator, int], np.ndarray],
        tests: np.ndarray,
        permutation_count: int,
        row_count: int,
        seed: list[int],
        stops_early: bool,
        settled_q_value: float = 0,
    ) -> None:
        """Permute `tests`. `score_block(tests, rng, lane_count)` holds `row_count` rows of each lane in memory.

        With `stops_early`, a test whose p-value is clearly large gets no further permutations (Besag & Clifford 1991).
        Nor do the tests without exceedances, once their q-value among `tests` is below `settled_q_value`.
        """
        family_size = len(tests)
        lane_count = int(np.clip(2**25 // row_count, 8, self._max_lanes))
        stages = list(_split_into_stages(range(0, permutation_count, lane_count)))
        for starts in track_progress(stages, "permutations", len(stages)):

            def run_block(start: int, tests: np.ndarray = tests) -> np.ndarray:
                rng = np.random.default_rng([*seed, start])
                return score_block(tests, rng, min(lane_count, permutation_count - start))

            for block in map_in_threads(run_block, starts, self._worker_count):
                self.exceedances[tests] += (block >= self._thresholds[tests, None]).sum(axis=1)
                self.sums[tests] += block.sum(axis=1)
                self.counts[tests] += np.count_nonzero(~np.isnan(block), axis=1)
            if stops_early:
                limit = np.maximum(_STOPPING_EXCEEDANCES, _STOPPING_SHARE * self.counts[tests])
                tests = tests[self.exceedances[tests] < limit]
                if settled_q_value and len(tests):
                    tests = self._remove_settled_tests(tests, family_size, settled_q_value)
            if not len(tests):
                return

    def _remove_settled_tests(self, tests: np.ndarray, family_size: int, q_value: float) -> np.ndarray:
        """Remove the tests without exceedances if their q-value among `family_size` tests is below `q_value`."""
        count = int(self.counts[tests].min())
        is_extreme = self.exceedances[tests] == 0
        # Each test is counted as if it had no exceedances, so that its rule depends only on the other tests.
        would_stop = family_size < q_value * (1 + count) * (is_extreme.sum() + ~is_extreme)
        self._settling_counts[tests[would_stop]] = np.minimum(self._settling_counts[tests[would_stop]], count)
        return tests[~(would_stop & is_extreme)]


def run_stimulus_tests(
    statistic: Statistic, tested: np.ndarray, permutation_count: int | None, seed: int, settled_q_value: float = 0
) -> pd.DataFrame:
    """Return each stimulus's `effect`, `p_value` and `permutations`. Only `tested` stimuli get values.

    Without a `permutation_count`, a test stops early if its p-value is large, or if its q-value is below
    `settled_q_value`. One with an imprecise p-value gets enough further permutations to reach a q-value of .01. That
    takes up to 100 permutations per tested stimulus, and fewer if many stimuli have small p-values.
    """
    observed = statistic.score_observed()
    tally = NullTally(observed - statistic.tie_tolerances)
    max_trials = int(np.diff(statistic.design.trial_offsets).max())

    def score_block(stimuli: np.ndarray, rng: np.random.Generator, lane_count: int) -> np.ndarray:
        return statistic.score_permutations(stimuli, rng.random((max_trials, lane_count), np.float32))

    first_count = permutation_count or limits.DEFAULT_PERMUTATIONS
    tally.add_permutations(
        score_block, tested, first_count, max_trials, [seed, 0], not permutation_count, settled_q_value
    )
    imprecise = tested[tally.exceedances[tested] < _MIN_EXCEEDANCES]
    if not permutation_count and len(imprecise):
        target_count = min(int(100 * len(tested) * min(1, _MIN_EXCEEDANCES / len(imprecise))), limits.RESAMPLES)
        further_count = max(target_count - first_count - 1, 0)
        tally.add_permutations(score_block, imprecise, further_count, max_trials, [seed, 1], False)
    effect, p_value = np.full((2, len(observed)), np.nan)
    excess = observed[tested] - tally.sums[tested] / tally.counts[tested]
    effect[tested] = (excess / statistic.maxima[tested]).round(12) + 0.0  # adding 0.0 turns -0.0 into 0.0
    p_value[tested] = tally.p_values[tested]
    return pd.DataFrame({"effect": effect, "p_value": p_value, "permutations": tally.counts})


def run_overall_test(
    statistic: Statistic, permutation_count: int | None, seed: int, settled_p_value: float = 0
) -> OverallTest:
    """Test the statistic's sum over the stimuli. A permuted attribute applies to all of a respondent's stimuli."""
    design = statistic.design
    respondents = np.arange(len(design.strata), dtype=np.uint32)
    observed = statistic.score_assignments(respondents[:, None]).sum(axis=0)
    tally = NullTally(observed - statistic.tie_tolerances.sum())

    def score_block(_: np.ndarray, rng: np.random.Generator, lane_count: int) -> np.ndarray:
        sources = np.empty((len(respondents), lane_count), np.uint32)
        shuffle_within_strata(design.strata, rng.random(sources.shape, np.float32), sources, 0)
        return statistic.score_assignments(sources).sum(axis=0, keepdims=True)

    is_large = len(design.answer_trials) > _LARGE_ANSWER_COUNT
    count = permutation_count or (_LARGE_PERMUTATION_COUNT if is_large else limits.DEFAULT_PERMUTATIONS)
    tally.add_permutations(
        score_block, np.array([0]), count, len(respondents), [seed, 4], not permutation_count, settled_p_value
    )
    return OverallTest(float(tally.p_values[0]), int(tally.counts[0]))


def _split_into_stages(starts: range) -> Iterator[range]:
    """Yield consecutive parts of `starts`, each about as long as all before it."""
    end = 0
    while end < len(starts):
        stage = starts[end : max(2 * end, 2)]
        yield stage
        end += len(stage)
