"""The methods of `Network` for reliability and sample sizes."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP
from assocnet.config.documentation import uses_options
from assocnet.config.reliability import ReliabilityOptions, SampleSizeOptions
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
        power: float = SampleSizeOptions.power,
        alpha: float = SampleSizeOptions.alpha,
        top: int = SampleSizeOptions.top,
        min_group: int = MIN_GROUP,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Estimate by simulation the group size at which `compare` would detect a difference like this study's.

        Returns
        -------
        pandas.DataFrame
            `stimulus`; the pilot's number of `groups`, total `respondents` and `q_value`; and the `respondents_needed`
            in each group, with its 90% interval `low` to `high`. Where the difference may be chance, as with
            q > .05, only `low` has a value. A missing `high` is unbounded.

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
