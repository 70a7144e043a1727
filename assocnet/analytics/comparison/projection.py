"""The statistic for trends, numeric outcomes and adjusted tests: the sum of squares that the predictors explain.

A trial's outcomes are its count of each reaction, or one number. For a single predictor x, the statistic is
Σ over outcomes of (Σ over trials of x × outcome)² / Σ x², where each outcome is less its expected share of the trial's
answers. Strata and covariates are removed from x before it is permuted, and again afterwards. That is the procedure
of Smith (Winkler et al. 2014), also known as double semi-partialling (Dekker et al. 2007).
"""

from typing import NamedTuple

import numpy as np

from assocnet.analytics.comparison.adjustment import orthonormalise, remove_covariates
from assocnet.analytics.comparison.design import Design, shuffle_within_strata
from assocnet.analytics.numerics.codes import combine_codes
from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel, fill_vector

# Unweighted, the few most frequent reactions would decide the test. Above this count, all have about equal weight.
_SATURATION_COUNT = 50
_RELATIVE_ROUNDING_ERROR = 2e-5  # of sums in single precision
_MIN_SUM_OF_SQUARES = 1e-6


class _Terms(NamedTuple):
    strata: np.ndarray  # each trial's stratum
    basis: np.ndarray  # covariates × trials, orthonormal within each stimulus
    values: np.ndarray  # each answer's outcome
    means: np.ndarray  # each pair's sum of outcomes, over its stimulus's number of answers


class Projection:
    """A `permutations.Statistic`.

    `predictors` and `covariates` have a row for each respondent, with values of order 1. `values` has each answer's
    outcome. Without it the outcomes are the counts of the reactions, weighted by their frequency.
    """

    def __init__(
        self, design: Design, predictors: np.ndarray, covariates: np.ndarray, values: np.ndarray | None = None
    ) -> None:
        self.design = design
        predictors = predictors[design.respondent_order]
        covariates = covariates[design.respondent_order]
        residuals = remove_covariates(predictors, covariates, design.strata)[0]
        self._respondent_columns = np.ascontiguousarray(_standardise_columns(residuals).T, np.float32)

        stimulus_count = len(design.trial_offsets) - 1
        strata = design.strata[design.trial_respondents]
        self._columns = np.zeros((len(self._respondent_columns), len(strata)), np.float32)
        basis = np.zeros((covariates.shape[1], len(strata)), np.float32)
        self.ranks = np.zeros(stimulus_count, int)  # 0 where the predictors don't vary, given the covariates
        for stimulus in range(stimulus_count):
            trials = design.get_trials(stimulus)
            respondents = design.trial_respondents[trials]
            residuals, trial_basis = remove_covariates(predictors[respondents], covariates[respondents], strata[trials])
            columns = _standardise_columns(residuals)[:, : len(self._columns)]
            self.ranks[stimulus] = columns.shape[1]
            self._columns[: columns.shape[1], trials] = columns.T
            basis[: trial_basis.shape[1], trials] = trial_basis.T

        if values is None:
            counts = np.diff(design.answer_offsets)
            values = np.repeat(1 / np.sqrt(1 + counts / _SATURATION_COUNT), counts)
        else:
            values = values[design.answer_order]
        means, self.maxima = _summarise_outcomes(design, values)
        self._terms = _Terms(strata, basis, values.astype(np.float32), means.astype(np.float32))
        self._observed = _score_observed(design, self._terms, self._columns)
        self.tie_tolerances = _RELATIVE_ROUNDING_ERROR * (self._observed + self.maxima / np.diff(design.trial_offsets))
        # If all trials have the same outcome, the whole statistic is rounding error.
        self.tie_tolerances += self._observed * (self.maxima <= _MIN_SUM_OF_SQUARES)

    def score_observed(self) -> np.ndarray:
        return self._observed

    def score_permutations(self, stimuli: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        order = np.argsort(np.diff(self.design.trial_offsets)[stimuli], kind="stable")
        return _score_permutations(self.design, self._terms, self._columns, stimuli[order], uniform)[np.argsort(order)]

    def score_assignments(self, sources: np.ndarray) -> np.ndarray:
        statistics = np.zeros((len(self.ranks), sources.shape[1]))
        for column in self._respondent_columns:
            _add_assignments(self.design, self._terms, column[sources], self.design.trial_respondents, statistics)
        return statistics


def _standardise_columns(columns: np.ndarray) -> np.ndarray:
    """Return uncorrelated columns of unit variance that span the centred `columns`."""
    return orthonormalise(columns) * np.sqrt(len(columns))


def _summarise_outcomes(design: Design, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `_Terms.means`, and each stimulus's total sum of squares."""
    stimuli = np.arange(len(design.trial_offsets) - 1)
    pair_stimuli = np.repeat(stimuli, np.diff(design.pair_offsets))
    pairs = np.repeat(np.arange(len(pair_stimuli)), np.diff(design.answer_offsets))
    answer_stimuli = pair_stimuli[pairs]
    sizes = design.trial_sizes[design.trial_offsets[answer_stimuli] + design.answer_trials]
    means = np.bincount(pairs, values) / np.bincount(answer_stimuli)[pair_stimuli]
    entries = combine_codes(pairs, design.answer_trials)
    squares = np.bincount(answer_stimuli, values * (np.bincount(entries, values)[entries] - 2 * sizes * means[pairs]))
    squares += np.bincount(answer_stimuli, sizes) * np.bincount(pair_stimuli, means**2)
    return means, np.maximum(squares, _MIN_SUM_OF_SQUARES)


def _score_observed(design: Design, terms: _Terms, columns: np.ndarray) -> np.ndarray:
    statistics = np.zeros((len(design.trial_offsets) - 1, 1))
    for column in columns:
        _add_assignments(design, terms, column.reshape(-1, 1), np.arange(len(column)), statistics)
    return statistics[:, 0]


@compile_kernel
def _score_permutations(
    design: Design, terms: _Terms, columns: np.ndarray, stimuli: np.ndarray, uniform: np.ndarray
) -> np.ndarray:
    """`stimuli` are in ascending order of size, so that without strata each extends the previous permutations."""
    statistics = np.zeros((len(stimuli), uniform.shape[1]))
    sources = np.empty(uniform.shape, np.uint32)
    lanes = np.empty(uniform.shape, np.float32)
    shuffled_count = 0
    for index, stimulus in enumerate(stimuli):
        start = design.trial_offsets[stimulus]
        end = design.trial_offsets[stimulus + 1]
        shuffle_within_strata(terms.strata[start:end], uniform, sources, shuffled_count)
        if design.strata[0] == design.strata[-1]:
            shuffled_count = end - start
        for column in range(len(columns)):
            values = columns[column, start:end]
            for trial in range(end - start):
                target = lanes[trial]
                source = sources[trial]
                for lane in range(len(target)):
                    target[lane] = values[source[lane]]
            _add_projection(design, terms, stimulus, lanes, statistics[index])
    return statistics


@compile_kernel
def _add_assignments(design: Design, terms: _Terms, values: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Add each stimulus's statistic to `out`. A trial's lanes of the predictor are `values[rows[trial]]`."""
    lanes = np.empty((len(design.strata), values.shape[1]), np.float32)
    for stimulus in range(len(out)):
        start = design.trial_offsets[stimulus]
        for trial in range(design.trial_offsets[stimulus + 1] - start):
            target = lanes[trial]
            source = values[rows[start + trial]]
            for lane in range(len(target)):
                target[lane] = source[lane]
        _add_projection(design, terms, stimulus, lanes, out[stimulus])


@compile_inline
def _add_scaled(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for lane in range(len(target)):
        target[lane] += np.float32(factor) * source[lane]


@compile_inline
def _add_squares(target: np.ndarray, source: np.ndarray) -> None:
    for lane in range(len(target)):
        target[lane] += source[lane] * source[lane]


@compile_inline
def _add_projection(design: Design, terms: _Terms, stimulus: int, lanes: np.ndarray, out: np.ndarray) -> None:
    """Replace each lane of one predictor (trials × lanes) by its residuals, and add its statistic to `out`."""
    offset = design.trial_offsets[stimulus]
    trial_count = design.trial_offsets[stimulus + 1] - offset
    sums = np.zeros(len(out), np.float32)
    start = 0
    for end in range(1, trial_count + 1):
        _add_scaled(sums, lanes[end - 1], 1.0)
        if end == trial_count or terms.strata[offset + end] != terms.strata[offset + start]:
            for trial in range(start, end):
                _add_scaled(lanes[trial], sums, -1 / (end - start))
            fill_vector(sums, 0)
            start = end
    for covariate in range(len(terms.basis)):
        for trial in range(trial_count):
            _add_scaled(sums, lanes[trial], float(terms.basis[covariate, offset + trial]))
        for trial in range(trial_count):
            _add_scaled(lanes[trial], sums, -float(terms.basis[covariate, offset + trial]))
        fill_vector(sums, 0)
    norms = np.zeros(len(out), np.float32)
    totals = np.zeros(len(out), np.float32)
    for trial in range(trial_count):
        _add_squares(norms, lanes[trial])
        _add_scaled(totals, lanes[trial], float(design.trial_sizes[offset + trial]))
    squares = np.zeros(len(out))
    for pair in range(design.pair_offsets[stimulus], design.pair_offsets[stimulus + 1]):
        for lane in range(len(out)):
            sums[lane] = -terms.means[pair] * totals[lane]
        for answer in range(design.answer_offsets[pair], design.answer_offsets[pair + 1]):
            _add_scaled(sums, lanes[design.answer_trials[answer]], float(terms.values[answer]))
        _add_squares(squares, sums)
    for lane in range(len(out)):
        out[lane] += squares[lane] / max(norms[lane], 1e-4)
