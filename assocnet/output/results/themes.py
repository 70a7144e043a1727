"""The result of `Network.map_themes`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import MIN_GROUP, SelectionPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike
from assocnet.core.messages import OptionRef
from assocnet.output.results.view import ResultView
from assocnet.services.themes import summarise_themes
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.themes import plot_themes

_MAX_PLOTTED_STIMULI = 8


class ThemeMap(ResultView):
    """The themes of one stimulus or of several."""

    _value: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.find_themes`."""
        return self._copy_table(self._value)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """`stimulus`, `theme`, `label`, `share`, the numbers of `reactions` and `answers`, and mean `stability`.

        A stimulus's last row, which has no `theme`, sums its unassigned reactions.
        """
        return self._copy_table(summarise_themes(self._value))

    @uses_options(SelectionPlotOptions)
    def plot(self, path: PathLike | None = None, *, min_group: int = MIN_GROUP) -> Plot:
        """Draw a map for each stimulus, beside its themes' labels and shares.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(SelectionPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: SelectionPlotOptions) -> Plot:
        if (stimulus_count := self._value["stimulus"].nunique()) > _MAX_PLOTTED_STIMULI:
            raise InputError(
                t"A figure holds the themes of {_MAX_PLOTTED_STIMULI} stimuli, not of {stimulus_count:,}. "
                t"Name a {OptionRef('stimulus')}."
            )
        return plot_themes(self._value, summarise_themes(self._value))

    def _repr_html_(self) -> str:
        if self._value["stimulus"].nunique() > _MAX_PLOTTED_STIMULI:
            return self._render_html(table=self.summary)
        return self._render_html(plot=self.plot(), table=self.summary)
