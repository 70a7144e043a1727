"""The methods of `Network` for reliability and sample sizes."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP
from assocnet.config.documentation import uses_options
from assocnet.config.reliability import ALPHA, POWER, NormsPlanOptions, ReliabilityOptions, SampleSizeOptions
lazy from assocnet.output.results.reliability import Reliability
lazy from assocnet.services import planning, reliability


class ReliabilityMethods(NetworkBase):
    @uses_options(ReliabilityOptions)
    def estimate_reliability(
        self, target: float = ReliabilityOptions.target, splits: int | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """Estimate each stimulus's split-half reliability, and the respondents needed for a target.

        Returns
        -------
        pandas.DataFrame
            `stimulus`, its `respondents`, the `reliability` of its reaction counts with the Spearman-Brown correction,
            and the total `respondents_needed` for `target`, which is missing beyond 100 times the present sample.

        Raises
        ------
        InputError
            If no stimulus has 4 respondents.

        Examples
        --------
        >>> table = net.estimate_reliability(target=0.9)
        >>> (table["respondents_needed"] <= table["respondents"]).tolist() == (table["reliability"] >= 0.9).tolist()
        True
        """
        return self._get_table(reliability.tabulate_reliability, ReliabilityOptions.from_arguments(locals()))

    @uses_options(ReliabilityOptions)
    def reliability(
        self, target: float = ReliabilityOptions.target, splits: int | None = None, seed: int | None = None
    ) -> Reliability:
        """Compute the table of `estimate_reliability`, with the study's value, the curves and their plot.

        Returns
        -------
        Reliability

        Examples
        --------
        >>> net.reliability().curve["respondents"][:3].tolist()
        [10, 20, 50]
        """
        options = ReliabilityOptions.from_arguments(locals())
        return Reliability(run_service(self, reliability.estimate_reliability, options))

    @uses_options(SampleSizeOptions)
    def estimate_sample_size(
        self,
        by: str | Sequence[str],
        groups: Sequence[Any] = (),
        property: str | None = None,
        themes: bool = False,
        text_model: str | None = None,
        power: float = POWER,
        alpha: float = ALPHA,
        top: int = SampleSizeOptions.top,
        min_group: int = MIN_GROUP,
        seed: int | None = None,
        one_answer_each: bool | None = None,
    ) -> pd.DataFrame:
        """Plan the group size at which `compare` would detect a difference, with this study as the pilot.

        The size allows for the pilot's uncertainty, so that at least four plans in five reach `power`.

        Returns
        -------
        pandas.DataFrame
            `stimulus`; the pilot's number of `groups`, total `respondents` and `q_value`; and the `respondents_needed`
            in each group. `low` to `high` is a 90% interval of the size that has exactly `power`; a missing `high` is
            unbounded. With q > .05, only `low` has a value. `is_capped` marks a weak pilot, whose size is for the
            difference that five times the pilot would detect. For both, prefer `plan_sample_size`.

        Raises
        ------
        InputError
            If the comparison is a trend or is paired, or if fewer than two groups have `min_group` respondents.

        Examples
        --------
        >>> net.estimate_sample_size("gender", top=1)["stimulus"].item() in ("evening", "holiday", "work")
        True
        """
        return self._get_table(planning.estimate_sample_size, SampleSizeOptions.from_arguments(locals()))

    @uses_options(NormsPlanOptions)
    def plan_sample_size(
        self,
        stimulus: str | Sequence[str],
        *,
        difference: float,
        reaction: str | None = None,
        power: float = POWER,
        alpha: float = ALPHA,
    ) -> pd.DataFrame:
        """Plan the size of two groups from this graph's norms and the smallest difference that matters.

        One group answers as the norms do. In the other, one reaction's share differs by `difference`, and the other
        reactions change in proportion. Each person gives one answer. Without norms, use `assocnet.plan_sample_size`.

        Returns
        -------
        pandas.DataFrame
            `stimulus`, its `answers` in the norms, the `reaction`, its `share` and `other_share`, and the
            `respondents_needed` in each group for `compare` to detect the difference.

        Raises
        ------
        InputError
            If the norms lack the stimulus or the reaction, or if `difference` takes the share outside 0 to 1.

        Examples
        --------
        >>> 100 < net.plan_sample_size("work", difference=0.15)["respondents_needed"].item() < 1000
        True
        """
        return self._get_table(planning.plan_from_norms, NormsPlanOptions.from_arguments(locals()))
