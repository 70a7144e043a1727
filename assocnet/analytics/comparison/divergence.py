"""The statistic for unordered groups: the Jensen-Shannon divergence of their reactions.

It is Σ n log(n / expected) over groups and reactions, which is the number of answers times the divergence. Its bias
depends on how many answers each group has, which changes with the labels; so the expected value for that many random
answers is subtracted from each group's term. The innermost loops run over permutations (lanes), so that they are
vectorised.

A rare reaction adds more to a small group's term than a frequent one does. A small group that keeps to the frequent
reactions would thus score below a random one, however different it is. Where sizes are very unequal, the part of the
statistic that is linear in the counts is therefore removed.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from assocnet.analytics.comparison.design import Design
from assocnet.analytics.numerics.codes import sum_by_cell
from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel, compile_subroutine, fill_vector
from assocnet.analytics.numerics.threads import THREAD_COUNT, map_in_threads

_MIN_BALANCED_SHARE = 0.15  # of a stimulus's answers, for its smallest group
_MAX_EXACT_MEAN = 20  # above this expected count, a slope is taken at the mean
_BIAS_SAMPLES = 64  # random orderings per estimate of the bias terms
_VARIATE_OFFSETS = 1 << 16


class _Terms(NamedTuple):
    group_count: int
    labels: np.ndarray  # each respondent's group
    xlogx: np.ndarray  # a lookup table of x log x
    size_terms: np.ndarray  # for each stimulus, the term to subtract for a group of 0, 1, 2, … answers
    slope_rows: np.ndarray  # each pair's row of `slopes`
    slopes: np.ndarray  # for each group, the term to subtract for each of its answers with that reaction
    mean_slopes: np.ndarray  # stimuli × groups: the mean of `slopes` over the stimulus's answers


class Divergence:
    """A `permutations.Statistic`. `labels` has each respondent's group, a code below 256.

    With `has_fixed_sizes`, no permutation changes a group's number of answers to a stimulus. The bias is then a
    constant, which cancels from the p-value and the effect, and is not estimated.
    """

    def __init__(self, design: Design, labels: np.ndarray, has_fixed_sizes: bool = False) -> None:
        self.design = design
        labels = labels[design.respondent_order].astype(np.uint8)
        group_count = int(labels.max()) + 1
        trial_stimuli = np.repeat(np.arange(len(design.trial_offsets) - 1), np.diff(design.trial_offsets))
        trial_labels = labels[design.trial_respondents]
        sizes = sum_by_cell(trial_stimuli, trial_labels, group_count, design.trial_sizes).astype(np.int64)
        # Without strata, the permuted labels depend only on each group's number of trials, so stimuli can share them.
        self._layouts = np.arange(len(sizes))
        if design.strata[0] == design.strata[-1]:
            trial_counts = sum_by_cell(trial_stimuli, trial_labels, group_count)
            self._layouts = np.unique(trial_counts, axis=0, return_inverse=True)[1]
        answer_counts = sizes.sum(axis=1)
        x = np.arange(answer_counts.max() + 1)
        xlogx = special.xlogy(x, x)
        size_terms = np.zeros(design.answer_offsets[-1] + len(design.pair_offsets))
        if not has_fixed_sizes:
            _estimate_size_terms(design, xlogx, np.random.default_rng(0), size_terms)
        self.terms = _Terms(group_count, labels, xlogx, size_terms, *_compute_slopes(design, sizes))
        self.maxima = answer_counts * special.entr(sizes / answer_counts[:, None]).sum(axis=1)  # no shared reaction
        self.ranks = np.count_nonzero(sizes, axis=1) - 1
        self.tie_tolerances = np.full(len(sizes), 1e-7)

    def score_observed(self) -> np.ndarray:
        return self._score_labels(self.terms.labels[:, None])[:, 0]

    def score_permutations(self, stimuli: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        order = np.argsort(self._layouts[stimuli], kind="stable")
        no_labels = np.empty((0, uniform.shape[1]), np.uint8)
        statistics = _score_stimuli(self.design, self.terms, stimuli[order], self._layouts, uniform, no_labels)
        return statistics[np.argsort(order)]

    def score_assignments(self, sources: np.ndarray) -> np.ndarray:
        return self._score_labels(self.terms.labels[sources])

    def _score_labels(self, respondent_labels: np.ndarray) -> np.ndarray:
        stimuli, no_uniform = np.arange(len(self._layouts)), np.empty((0, respondent_labels.shape[1]), np.float32)
        return _score_stimuli(self.design, self.terms, stimuli, self._layouts, no_uniform, respondent_labels)


def _compute_slopes(design: Design, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the last three fields of `_Terms`, given the answers of each stimulus and group.

    If a group's count k of a reaction is binomial with n trials, the regression of k log k on k has the slope
    E[(j + 1) log(j + 1) - j log j], where j is binomial with n - 1 trials. It is 0 for a reaction given once.
    """
    answer_counts = sizes.sum(axis=1, keepdims=True)
    shares = sizes / answer_counts
    is_unbalanced = ((shares > 0) & (shares < _MIN_BALANCED_SHARE)).any(axis=1)
    pair_stimuli = np.repeat(np.arange(len(sizes)), np.diff(design.pair_offsets))
    counts = np.diff(design.answer_offsets)
    pairs = np.flatnonzero((counts > 1) & is_unbalanced[pair_stimuli])
    # Equal counts and rounded shares are evaluated once. A complex number holds both.
    keys = counts[pairs, None] - 1 + 1j * np.exp(np.log(shares[pair_stimuli[pairs]].clip(1e-9)).round(2))
    unique_keys, indices = np.unique(keys, return_inverse=True)
    trials, probabilities = unique_keys.real, unique_keys.imag

    def compute_increment(x: np.ndarray) -> np.ndarray:
        return special.xlogy(x + 1, x + 1) - special.xlogy(x, x)

    values = compute_increment(trials * probabilities)
    is_small = trials * probabilities <= _MAX_EXACT_MEAN
    j = np.arange(3 * _MAX_EXACT_MEAN)
    n, p = trials[is_small, None], probabilities[is_small, None]
    values[is_small] = (special.binom(n, j) * p**j * (1 - p) ** np.maximum(n - j, 0)) @ compute_increment(j)
    slopes = values[indices].reshape(len(pairs), sizes.shape[1])
    slope_rows = np.zeros(len(counts), np.int64)
    slope_rows[pairs] = np.arange(1, len(pairs) + 1)
    slope_sums = np.zeros(sizes.shape)
    np.add.at(slope_sums, pair_stimuli[pairs], slopes * counts[pairs, None])
    return slope_rows, np.vstack([np.zeros(sizes.shape[1]), slopes]), slope_sums / answer_counts


@compile_kernel
def _score_stimuli(
    design: Design,
    terms: _Terms,
    stimuli: np.ndarray,
    layouts: np.ndarray,
    uniform: np.ndarray,
    respondent_labels: np.ndarray,
) -> np.ndarray:
    """Return stimuli × lanes statistics. One kernel for both kinds of labels compiles faster than two.

    The labels are `respondent_labels` (respondents × lanes) or, if that has no rows, are drawn from `uniform` (trials ×
    lanes). A stimulus with the same value in `layouts` as the previous one keeps its drawn labels.
    """
    lane_count = uniform.shape[1]
    statistics = np.empty((len(stimuli), lane_count))
    labels = np.empty((len(uniform) + len(respondent_labels), lane_count), np.uint8)
    scratch = _allocate_scratch(terms, lane_count)
    for index in range(len(stimuli)):
        stimulus = stimuli[index]
        respondents = design.trial_respondents[design.trial_offsets[stimulus] : design.trial_offsets[stimulus + 1]]
        if len(respondent_labels):
            for trial in range(len(respondents)):
                target = labels[trial]
                source = respondent_labels[respondents[trial]]
                for lane in range(lane_count):
                    target[lane] = source[lane]
        elif index == 0 or layouts[stimulus] != layouts[stimuli[index - 1]]:
            _draw_labels(design.strata, terms, respondents, uniform, labels)
        _score_stimulus(design, terms, stimulus, labels, scratch, statistics[index])
    return statistics


@compile_inline
def _draw_labels(
    strata: np.ndarray, terms: _Terms, respondents: np.ndarray, uniform: np.ndarray, labels: np.ndarray
) -> None:
    """Draw each trial's label without replacement from its stratum."""
    lane_count = uniform.shape[1]
    remaining = np.empty((terms.group_count, lane_count), np.int32)  # cumulative counts of the undrawn labels
    draws = np.empty(lane_count, np.int32)
    sizes = np.empty(terms.group_count, np.int32)
    stratum_end = 0
    for trial in range(len(respondents)):
        if trial == stratum_end:
            for group in range(terms.group_count):
                sizes[group] = 0
            stratum = strata[respondents[trial]]
            while stratum_end < len(respondents) and strata[respondents[stratum_end]] == stratum:
                sizes[terms.labels[respondents[stratum_end]]] += 1
                stratum_end += 1
            cumulative_size = 0
            for group in range(terms.group_count):
                cumulative_size += sizes[group]
                for lane in range(lane_count):
                    remaining[group, lane] = cumulative_size
        remaining_count = np.float32(stratum_end - trial)
        max_draw = np.int32(stratum_end - trial - 1)
        for lane in range(lane_count):
            draws[lane] = min(np.int32(uniform[trial, lane] * remaining_count), max_draw)
        for lane in range(lane_count):
            is_below = draws[lane] < remaining[0, lane]
            remaining[0, lane] -= is_below
            labels[trial, lane] = not is_below
        for group in range(1, terms.group_count - 1):
            for lane in range(lane_count):
                is_below = draws[lane] < remaining[group, lane]
                remaining[group, lane] -= is_below
                labels[trial, lane] += not is_below


class _Scratch(NamedTuple):
    byte_counts: np.ndarray  # an element for each lane
    counts: np.ndarray  # an element for each lane
    folded_terms: np.ndarray  # an element for each possible count


@compile_inline
def _allocate_scratch(terms: _Terms, lane_count: int) -> _Scratch:
    return _Scratch(np.empty(lane_count, np.uint8), np.empty(lane_count, np.uint32), np.empty(len(terms.xlogx)))


@compile_inline
def _count_matches(labels: np.ndarray, trials: np.ndarray, group: int, scratch: _Scratch) -> None:
    """Write the number of `trials` in `group` to each lane of `scratch.counts`. Bytes are added four times as fast."""
    byte_counts, counts = scratch.byte_counts, scratch.counts
    group_label = np.uint8(group)
    fill_vector(counts, 0)
    for start in range(0, len(trials), 255):
        fill_vector(byte_counts, 0)
        for index in range(start, min(start + 255, len(trials))):
            trial = np.uint64(trials[index])
            for lane in range(len(counts)):
                byte_counts[lane] += labels[trial, lane] == group_label
        for lane in range(len(counts)):
            counts[lane] += byte_counts[lane]


@compile_subroutine
def _add_group_terms(
    labels: np.ndarray,
    trials: np.ndarray,
    table: np.ndarray,
    slopes: np.ndarray,
    sign: float,
    scratch: _Scratch,
    out: np.ndarray,
) -> None:
    """Add `sign` × Σ (table[k] - slopes[group] × k) over the groups, where k is a group's count among `trials`."""
    _, counts, folded_terms = scratch
    total = len(trials)
    if len(slopes) == 2:  # one count determines the other
        for k in range(total + 1):
            folded_terms[k] = sign * (table[k] - slopes[0] * k + table[total - k] - slopes[1] * (total - k))
        _count_matches(labels, trials, 0, scratch)
        for lane in range(len(out)):
            out[lane] += folded_terms[counts[lane]]
        return
    for group in range(len(slopes)):
        _count_matches(labels, trials, group, scratch)
        for lane in range(len(out)):
            out[lane] += sign * (table[counts[lane]] - slopes[group] * counts[lane])


@compile_inline
def _score_stimulus(
    design: Design, terms: _Terms, stimulus: int, labels: np.ndarray, scratch: _Scratch, out: np.ndarray
) -> None:
    """Write the statistic of each lane of `labels` (trials × lanes) to `out`."""
    offsets = design.answer_offsets
    first_answer = offsets[design.pair_offsets[stimulus]]
    trials = design.answer_trials[first_answer : offsets[design.pair_offsets[stimulus + 1]]]
    constant = terms.xlogx[len(trials)]
    size_terms = terms.size_terms[first_answer + stimulus :]
    fill_vector(out, 0.0)
    _add_group_terms(labels, trials, size_terms, terms.mean_slopes[stimulus], -1.0, scratch, out)
    for pair in range(design.pair_offsets[stimulus], design.pair_offsets[stimulus + 1]):
        if offsets[pair + 1] - offsets[pair] > 1:  # 1 log 1 is 0
            trials = design.answer_trials[offsets[pair] : offsets[pair + 1]]
            constant -= terms.xlogx[len(trials)]
            _add_group_terms(labels, trials, terms.xlogx, terms.slopes[terms.slope_rows[pair]], 1.0, scratch, out)
    for lane in range(len(out)):
        out[lane] += constant


def _estimate_size_terms(design: Design, xlogx: np.ndarray, rng: np.random.Generator, out: np.ndarray) -> None:
    """For each stimulus and each n, write n log n plus the mean contribution of n random answers to `out`."""
    # Each shuffle reads a random slice of one array of variates, which is faster than generating its own.
    variates = rng.random(len(xlogx) + _VARIATE_OFFSETS, np.float32)
    offsets = rng.integers(_VARIATE_OFFSETS, size=(len(design.pair_offsets) - 1, _BIAS_SAMPLES))
    chunks = np.array_split(np.arange(len(offsets)), THREAD_COUNT)
    list(map_in_threads(lambda stimuli: _add_size_terms(design, stimuli, xlogx, variates, offsets, out), chunks))


@compile_kernel
def _add_size_terms(
    design: Design, stimuli: np.ndarray, xlogx: np.ndarray, variates: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    """Add the terms of `stimuli`, from a Fisher-Yates shuffle of the answers for each of `offsets[stimulus]`."""
    reactions = np.empty(len(xlogx), np.uint32)
    counts = np.empty(len(xlogx), np.uint32)
    surprisals = np.empty(len(xlogx))
    for stimulus in stimuli:
        bounds = design.answer_offsets[design.pair_offsets[stimulus] : design.pair_offsets[stimulus + 1] + 1]
        answer_count = bounds[-1] - bounds[0]
        for pair in range(len(bounds) - 1):
            surprisals[pair] = np.log(answer_count / (bounds[pair + 1] - bounds[pair]))
            fill_vector(reactions[bounds[pair] - bounds[0] : bounds[pair + 1] - bounds[0]], pair)
        terms = out[bounds[0] + stimulus + 1 :]
        for offset in offsets[stimulus]:
            fill_vector(counts[: len(bounds)], 0)
            uniform = variates[offset:]
            for i in range(answer_count):
                j = np.uint64(min(i + int(uniform[i] * np.float32(answer_count - i)), answer_count - 1))
                word = reactions[j]
                reactions[j] = reactions[i]
                reactions[i] = word
                count = counts[word]
                terms[i] += xlogx[np.uint64(count + 1)] - xlogx[count] + surprisals[word]
                counts[word] = count + 1
        total = 0.0
        for i in range(answer_count):
            total += terms[i] / _BIAS_SAMPLES
            terms[i] = total
