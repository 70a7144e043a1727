"""The counts that a model is fitted to, and random halves of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assocnet.analytics.embeddings import shrinkage
from assocnet.analytics.numerics.weighting import replace_values
from assocnet.core.errors import InsufficientDataError
from assocnet.core.responses import DATASET, Counts, Responses

MIN_RESPONDENTS = 5
MIN_ANSWERS = 50
_STRAY_PAIR_SHARE = 0.001  # truncated norms may list a few pairs below their minimum count


@dataclass(frozen=True)
class Sample:
    """All answers or, with `mask`, a group's. Unless `alone`, a group's counts are shrunk towards the others'."""

    pooled_counts: Counts
    responses: Responses | None = None  # None for aggregated norms
    mask: np.ndarray | None = None
    alone: bool = False

    def check_size(self, name: str) -> None:
        """Raise InsufficientDataError if the group is too small for a separate model."""
        if self.responses is None or self.mask is None:
            return
        answer_count = int(self.mask.sum())
        respondent_count = np.count_nonzero(np.bincount(self.responses.units[self.mask]))
        if respondent_count < MIN_RESPONDENTS or answer_count < MIN_ANSWERS:
            size = f"{answer_count:,} answers"
            if self.responses.respondent_count:
                size = f"{respondent_count:,} respondents and {size}"
            raise InsufficientDataError(
                f"{name} has {size}, too few for a separate model, which needs {MIN_RESPONDENTS} respondents and "
                f"{MIN_ANSWERS} answers. Widen the selection."
            )

    @cached_property
    def group_counts(self) -> Counts:
        """The group's counts without shrinkage."""
        if self.responses is None or self.mask is None:
            return self.pooled_counts
        return self.responses.count_weighted(self.mask.astype(int))

    @cached_property
    def counts(self) -> Counts:
        """The counts to fit a model to."""
        if self.mask is None or self.alone:
            return self.group_counts
        group_matrix = self.group_counts.matrix
        other_matrix = self.pooled_counts.matrix - group_matrix
        weights = shrinkage.estimate_weights(group_matrix, other_matrix)
        matrix = shrinkage.blend_counts(group_matrix, other_matrix, weights)
        return replace(self.pooled_counts, matrix=matrix, pooled=self.pooled_counts)

    def split_halves(self, rng: np.random.Generator) -> list[Sample]:
        """Split the respondents or, for aggregated norms, the answers into two independent studies of half the size.

        A group is halved too. If the norms omit the pairs below some count, so do their halves.
        """
        if self.responses is None:
            matrix = self.pooled_counts.matrix
            first_counts = rng.binomial(matrix.data, 0.5)
            min_count = np.quantile(matrix.data, _STRAY_PAIR_SHARE, method="lower")
            halves = (counts * (counts >= min_count) for counts in (first_counts, matrix.data - first_counts))
            return [Sample(Counts(self.pooled_counts.words, replace_values(matrix, counts))) for counts in halves]
        units = self.responses.units
        is_member = np.bincount(units, self.mask) > 0
        order = np.lexsort([rng.random(len(is_member)), is_member])
        half_indices = (np.argsort(order) % 2)[units]
        columns = ["stimulus", "reaction", "respondent", DATASET]  # a half is only counted
        all_responses = replace(self.responses, answers=self.responses.answers.filter(columns))
        samples = []
        for rows in (half_indices == 0, half_indices == 1):
            responses = all_responses.select_rows(rows)
            mask = None if self.mask is None else self.mask[rows]
            samples.append(Sample(responses.counts, responses, mask, self.alone))
        return samples
