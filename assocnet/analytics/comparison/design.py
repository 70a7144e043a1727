"""The answers of a comparison, indexed for the permutation kernels."""

from typing import NamedTuple, Self

import numpy as np

from assocnet.analytics.numerics.codes import argsort_codes, mark_run_starts, pack_codes
from assocnet.analytics.numerics.kernels import compile_kernel


class Design(NamedTuple):
    """A trial is one respondent at one stimulus. A pair is a distinct (stimulus, reaction).

    Respondents are sorted by stratum, and trials by stimulus, then respondent.
    """

    respondent_order: np.ndarray  # the original code of each respondent
    strata: np.ndarray  # each respondent's stratum
    trial_offsets: np.ndarray  # the start of each stimulus's trials
    trial_respondents: np.ndarray
    trial_sizes: np.ndarray  # the number of answers in each trial
    pair_offsets: np.ndarray  # the start of each stimulus's pairs
    answer_offsets: np.ndarray  # the start of each pair's answers
    answer_order: np.ndarray  # the original row of each answer
    answer_trials: np.ndarray  # each answer's trial, relative to its stimulus's first trial

    @classmethod
    def from_answers(cls, stimulus: np.ndarray, reaction: np.ndarray, person: np.ndarray, strata: np.ndarray) -> Self:
        """Index the answers. `strata` is per respondent. Stimuli and persons are consecutive integers from 0."""
        respondent_order = np.argsort(strata, kind="stable")
        person = np.argsort(respondent_order)[person]
        keys = pack_codes(stimulus, person)
        trial_order = argsort_codes(keys)
        starts_trial = mark_run_starts(keys[trial_order])
        trial_starts = np.flatnonzero(starts_trial)
        stimulus = stimulus[trial_order]
        keys = pack_codes(stimulus, reaction[trial_order])
        pair_order = argsort_codes(keys)
        pair_starts = np.flatnonzero(mark_run_starts(keys[pair_order]))
        stimulus_offsets = np.append(np.flatnonzero(mark_run_starts(stimulus)), len(stimulus))
        trial_offsets = np.searchsorted(trial_starts, stimulus_offsets)
        return cls(
            respondent_order=respondent_order,
            strata=strata[respondent_order].astype(np.int64),
            trial_offsets=trial_offsets,
            trial_respondents=person[trial_order[trial_starts]],
            trial_sizes=np.diff(trial_starts, append=len(stimulus)).astype(np.int32),
            pair_offsets=np.searchsorted(pair_starts, stimulus_offsets),
            answer_offsets=np.append(pair_starts, len(stimulus)),
            answer_order=trial_order[pair_order],
            answer_trials=(np.cumsum(starts_trial) - 1 - trial_offsets[stimulus])[pair_order],
        )

    def get_trials(self, stimulus: int) -> slice:
        """Return the range of a stimulus's trials."""
        return slice(self.trial_offsets[stimulus], self.trial_offsets[stimulus + 1])


@compile_kernel
def shuffle_within_strata(strata: np.ndarray, uniform: np.ndarray, sources: np.ndarray, first_row: int) -> None:
    """Write a permutation of the rows to each lane of `sources` (rows × lanes), keeping rows within their stratum.

    The rows of a stratum are consecutive. This is the inside-out Fisher-Yates shuffle, so that with a single stratum
    it can extend a permutation of the rows before `first_row`.
    """
    start = 0
    for row in range(first_row, len(strata)):
        if strata[row] != strata[start]:
            start = row
        size = np.float32(row - start + 1)
        for lane in range(sources.shape[1]):
            other = np.uint32(min(start + int(uniform[row, lane] * size), row))
            sources[row, lane] = sources[other, lane]
            sources[other, lane] = row
