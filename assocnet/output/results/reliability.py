"""The result of `Network.reliability`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import MIN_GROUP, SelectionPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.reliability import plot_reliability
lazy from assocnet.services.reliability import StudyReliability


class Reliability(ResultView):
    """The split-half reliability of each stimulus and of the study, at the present and at other sample sizes."""

    _value: StudyReliability

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.estimate_reliability`."""
        return self._copy_table(self._value.table)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """One row: the `stimuli`, their median `respondents`, mean `reliability`, and the `stimuli_at_target`.

        `respondents_needed` is the number for each stimulus at which the mean reaches the target.
        """
        return self._copy_table(self._value.overall)

    @cached_property
    def curve(self) -> pd.DataFrame:
        """Each `stimulus`'s `reliability` at 10, 20, 50, … `respondents`, and whether it `is_extrapolated`.

        The first rows, `(all stimuli)`, have the mean.
        """
        return self._copy_table(self._value.curve)

    @property
    def verdict(self) -> str:
        """The study's result in words."""
        return self._value.verdict

    @uses_options(SelectionPlotOptions)
    def plot(self, path: PathLike | None = None, *, min_group: int = MIN_GROUP) -> Plot:
        """Plot reliability against the number of respondents.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(SelectionPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: SelectionPlotOptions) -> Plot:
        return plot_reliability(self._value)

    def __repr__(self) -> str:
        return f"<Reliability: {self.verdict}>"

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=self.table.head(10))
