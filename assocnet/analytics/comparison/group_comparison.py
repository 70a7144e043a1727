"""Whether, where and how groups of respondents give different reactions."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.analytics.comparison.base import StimulusComparison
from assocnet.analytics.comparison.distance import estimate_balanced_distances
from assocnet.analytics.comparison.divergence import Divergence
from assocnet.analytics.comparison.drivers import describe_drivers, tabulate_drivers
from assocnet.analytics.comparison.membership import Membership
from assocnet.analytics.comparison.permutations import Statistic
from assocnet.analytics.comparison.projection import Projection
from assocnet.analytics.numerics.codes import mark_repeats


class GroupComparison(StimulusComparison):
    """The comparison of unordered groups by their reactions, or by the themes that stand for those."""

    @override
    def list_drivers(self, stimuli: pd.Index | None = None) -> pd.DataFrame:
        answers = self._stratified_answers
        answers = answers if stimuli is None else answers[answers["stimulus"].isin(stimuli)]
        membership = Membership.from_strata(answers, len(self.groups))
        return self.decode_columns(tabulate_drivers(answers, membership, self.min_driver_respondents))

    @override
    def estimate_distances(self) -> pd.DataFrame:
        return estimate_balanced_distances(self._stratified_answers, len(self.groups))

    @override
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        return describe_drivers(self.list_drivers(stimuli), "group")

    @override
    def _create_statistic(self) -> Statistic:
        # The divergence's correction for bias assumes that a person gives a reaction once. A theme can recur.
        keys = self.answers[["stimulus", "reaction", "person", "group"]]
        if self.covariates is None and not mark_repeats(keys).any():
            return Divergence(self._create_design(), self._units.groups)
        return Projection(self._create_design(), self._get_predictors(self._units.groups), self._units.covariates)

    @cached_property
    def _stratified_answers(self) -> pd.DataFrame:
        return self.answers.assign(stratum=self._units.strata[self._units.codes])
