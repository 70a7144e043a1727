"""The results of `Network.zones` and `Network.cooccurrences`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import MIN_GROUP, SelectionPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
from assocnet.services.cooccurrence import CooccurrenceAnalysis
from assocnet.services.result import Result
from assocnet.services.zones import StimulusAnalysis
lazy from assocnet.output.plots.cooccurrence import plot_chaining, plot_tree
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.zones import plot_zones


class Zones(ResultView):
    """A stimulus's frequent reactions in four zones. `attrs` has the `min_count`, `count_cut` and `position_cut`."""

    _value: StimulusAnalysis

    def __init__(self, result: Result[StimulusAnalysis]) -> None:
        super().__init__(result._replace(attrs=result.attrs | result.value.attrs))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.classify_zones`."""
        return self._copy_table(self._value.table)

    @property
    def summary(self) -> str:
        """The sample, the minimum count and the two cuts, in words."""
        return self._value.summary

    @uses_options(SelectionPlotOptions)
    def plot(self, path: PathLike | None = None, *, min_group: int = MIN_GROUP) -> Plot:
        """Plot the four zones as quadrants that list their reactions.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(SelectionPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: SelectionPlotOptions) -> Plot:
        table, attrs, summary = self._value
        return plot_zones(table, attrs["stimulus"], attrs["count_cut"], attrs["position_cut"], summary)

    def __repr__(self) -> str:
        return f"<Zones of {self.attrs['stimulus']!r}: {self.summary}>"

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot())


class Cooccurrences(ResultView):
    """The pairs of reactions that the same people gave to a stimulus. `attrs` has the `min_count` that applied."""

    _value: CooccurrenceAnalysis

    def __init__(self, result: Result[CooccurrenceAnalysis]) -> None:
        super().__init__(result._replace(attrs=result.attrs | result.value.result.attrs))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.count_cooccurrences`."""
        return self._copy_table(self._value.result.table)

    @property
    def summary(self) -> str:
        """The sample, the minimum count and the number of pairs, in words."""
        return self._value.result.summary

    @uses_options(SelectionPlotOptions)
    def plot(self, path: PathLike | None = None, *, min_group: int = MIN_GROUP) -> Plot:
        """Plot the maximum spanning tree, or the 15 ordered pairs with the lowest p-values.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(SelectionPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: SelectionPlotOptions) -> Plot:
        (table, attrs, summary), reaction_counts, get_tree = self._value
        if get_tree is None:
            return plot_chaining(table, attrs["stimulus"], summary)
        return plot_tree(get_tree(), reaction_counts, attrs["stimulus"], summary)

    def __repr__(self) -> str:
        return f"<Cooccurrences of {self.attrs['stimulus']!r}: {self.summary}>"

    def _repr_html_(self) -> str:
        if self.table.empty:
            return self._render_html(text=self.summary)
        return self._render_html(plot=self.plot(), table=self.table.head(10))
