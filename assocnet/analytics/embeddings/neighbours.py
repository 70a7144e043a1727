"""Each word's nearest words in an embedding, and their stability."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from assocnet.analytics.embeddings.default_model import MAX_RETAINED_WORDS, select_core_words
from assocnet.analytics.embeddings.lists import NeighbourLists, fit_lists
from assocnet.analytics.embeddings.models import Fitter, create_fitter
from assocnet.analytics.embeddings.samples import Sample
from assocnet.analytics.embeddings.stability import estimate_stability
from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.errors import InsufficientDataError
from assocnet.core.memory import release_free_memory
from assocnet.core.progress import track_progress
from assocnet.core.responses import Counts

# The halves are searched only for a random subset of the words, with about this many neighbours in total.
_CALIBRATION_PAIRS = 10_000
_MIN_CALIBRATION_WORDS = 100
_CONCURRENT_FIT_BYTES = 1_600_000_000
_FIT_BYTES_PER_WORD = 11_000  # the peak memory of a default fit and its search, for each candidate
_MAX_CONCURRENT_BASELINE_FITS = 2  # the memory of the other methods is not proportional to the candidates

Fit = Callable[[], NeighbourLists]


@dataclass(frozen=True)
class NeighbourSearch:
    """A search for the `top` neighbours of one `word` or, if that is None, of all `candidates`."""

    candidates: np.ndarray
    method: str
    top: int
    seed: int
    word: int | None

    @classmethod
    def from_counts(cls, counts: Counts, method: str, top: int, seed: int, word: int | None = None) -> Self:
        """Create a search among the core words of `counts`."""
        candidates = select_core_words(counts)
        if len(candidates) < 2:
            raise InsufficientDataError("Fewer than two words have enough associations for an embedding.")
        return cls(candidates, method, top, seed, word)

    @property
    def words(self) -> np.ndarray:
        """The indices of the query words."""
        return self.candidates if self.word is None else np.array([self.word])

    def find_neighbours(self, sample: Sample, refit_count: int) -> pd.DataFrame:
        """Return `word` and `neighbour` as word indices, with `rank`, `cosine` and `stability`.

        Stability is the probability that the neighbour is in the word's list in a new study of the same size. It is
        calibrated on `refit_count` fits to halves of the sample, rounded up to an even number, and is NaN for 0.
        """
        (table,) = self.find_neighbours_by_sample([sample], refit_count)
        return table

    def find_neighbours_by_sample(self, samples: Sequence[Sample], refit_count: int) -> list[pd.DataFrame]:
        """Return the result of `find_neighbours` for each sample of one study. All fits share one thread pool."""
        split_count = (refit_count + 1) // 2
        fits_per_sample = 1 + 2 * split_count
        study_fitter = create_fitter(self.method, self.seed)
        fits = (fit for sample in samples for fit in self._plan_fits(sample, split_count, study_fitter))
        results = self.run_fits(fits, len(samples) * fits_per_sample, "embeddings")
        return [
            self._tabulate_lists(lists, itertools.islice(results, 2 * split_count), split_count) for lists in results
        ]

    def select_fitter(self, sample: Sample, study_fitter: Fitter) -> Fitter:
        """Return `study_fitter`, which its samples share, or a new one for a group that borrows nothing."""
        return create_fitter(self.method, self.seed) if sample.alone else study_fitter

    def run_fits(self, fits: Iterable[Fit], fit_count: int, label: str) -> Iterator[NeighbourLists]:
        """Yield the results of `fit_count` fits in order. As many run at once as the cores and the memory allow."""
        fit_bytes = _FIT_BYTES_PER_WORD * len(self.candidates)
        max_worker_count = _MAX_CONCURRENT_BASELINE_FITS
        if self.method == "default":
            max_worker_count = max(_CONCURRENT_FIT_BYTES // fit_bytes, 1)
        worker_count = min(max_worker_count, fit_count)

        def run_fit(fit: Fit) -> NeighbourLists:
            if len(self.candidates) > MAX_RETAINED_WORDS:
                release_free_memory()
            return fit()

        with limit_blas_threads() if worker_count > 1 else nullcontext():
            yield from track_progress(map_in_threads(run_fit, fits, worker_count), label, fit_count)

    def _select_calibration_words(self) -> tuple[np.ndarray, np.random.Generator]:
        """Return the words, and the generator for the splits.

        Neither depends on `word`, so one word's values equal those that a build stores.
        """
        rng = np.random.default_rng([self.seed, 0])
        word_count = max(_CALIBRATION_PAIRS // self.top, _MIN_CALIBRATION_WORDS)
        return np.sort(rng.permutation(self.candidates)[:word_count]), rng

    def _plan_fits(self, sample: Sample, split_count: int, study_fitter: Fitter) -> Iterator[Fit]:
        """Yield the fit of the whole sample, then those of the two halves of each split."""
        sample = replace(sample)  # the copy's cached counts are freed with its lists
        if not split_count:
            yield lambda: fit_lists(sample, self.select_fitter(sample, study_fitter), self.words, self.top)
            return
        calibration_words, rng = self._select_calibration_words()
        length = 2 * self.top
        words = np.union1d(self.words, calibration_words)
        yield lambda: fit_lists(sample, self.select_fitter(sample, study_fitter), words, length)
        halves = (half for _ in range(split_count) for half in sample.split_halves(rng))
        for stream, half in enumerate(halves, 1):  # as in a new study, each fit has an independent random start
            yield partial(fit_lists, half, create_fitter(self.method, self.seed, stream), calibration_words, length)

    def _tabulate_lists(
        self, lists: NeighbourLists, half_lists: Iterator[NeighbourLists], split_count: int
    ) -> pd.DataFrame:
        """Return the table of `find_neighbours` from the results of `_plan_fits`."""
        word_lists = lists.select_words(self.words)
        stability = np.full(word_lists.indices.shape, np.nan)
        if split_count:
            reference = lists.select_words(self._select_calibration_words()[0])
            with limit_blas_threads():
                splits = itertools.batched(half_lists, 2, strict=True)
                stability = estimate_stability(word_lists, reference, splits, self.top)
        rows, ranks = np.nonzero(word_lists.indices[:, : self.top] >= 0)
        table = {
            "word": word_lists.words[rows],
            "neighbour": word_lists.indices[rows, ranks],
            "rank": ranks + 1,
            "cosine": word_lists.cosines[rows, ranks].astype(float).round(6),
            "stability": stability[rows, ranks],
        }
        return pd.DataFrame(table)
