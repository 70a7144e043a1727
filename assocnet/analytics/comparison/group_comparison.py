"""Whether, where and how groups of respondents give different reactions."""

from functools import cached_property
from typing import override

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.base import StimulusComparison
from assocnet.analytics.comparison.distance import CHUNK_ANSWERS, estimate_balanced_distances
from assocnet.analytics.comparison.divergence import Divergence
from assocnet.analytics.comparison.drivers import describe_drivers, tabulate_drivers
from assocnet.analytics.comparison.membership import Membership
from assocnet.analytics.comparison.permutations import Statistic
from assocnet.analytics.comparison.projection import Projection
from assocnet.analytics.numerics.codes import mark_repeats, split_rows
from assocnet.analytics.numerics.threads import map_in_threads


class GroupComparison(StimulusComparison):
    """The comparison of unordered groups by their reactions, or by the themes that stand for those."""

    @override
    def list_drivers(self, stimuli: pd.Index | None = None, is_complete: bool = True) -> pd.DataFrame:
        answers = self._stratified_answers
        rows = np.arange(len(answers)) if stimuli is None else np.flatnonzero(answers["stimulus"].isin(stimuli))

        def tabulate_chunk(indices: np.ndarray) -> pd.DataFrame:
            chunk = answers.iloc[rows[indices]]
            membership = Membership.from_strata(chunk, len(self.groups))
            return tabulate_drivers(chunk, membership, self.min_driver_respondents, is_complete)

        chunks = split_rows(answers["stimulus"].to_numpy()[rows], CHUNK_ANSWERS)
        return self.decode_columns(pd.concat(map_in_threads(tabulate_chunk, chunks), ignore_index=True))

    @override
    def estimate_distances(self) -> pd.DataFrame:
        return estimate_balanced_distances(self._stratified_answers, len(self.groups))

    @override
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        return describe_drivers(self.list_drivers(stimuli, is_complete=False), "group")

    @override
    def _create_statistic(self) -> Statistic:
        # The divergence's correction for bias assumes that a person gives a reaction once. A theme can recur.
        keys = self.answers[["stimulus", "reaction", "person", "group"]]
        if self.covariates is None and not (self.has_ids and mark_repeats(keys).any()):
            return Divergence(self._create_design(), self._units.groups, has_fixed_sizes=not self.has_ids)
        return Projection(self._create_design(), self._get_predictors(self._units.groups), self._units.covariates)

    @cached_property
    def _stratified_answers(self) -> pd.DataFrame:
        answers = self.answers[["stimulus", "reaction", "person", "group", "stratum"]]
        return answers if self.covariates is None else answers.assign(stratum=self._units.strata[self._units.codes])
