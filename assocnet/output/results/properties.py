"""The result of `Network.property_summary`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import PlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.files import PathLike
from assocnet.core.messages import OptionRef
from assocnet.output.results.view import ResultView
from assocnet.services.properties import PropertyTable
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.properties import plot_property_means


class PropertySummary(ResultView):
    """The means of a word property or an answer measure."""

    _value: PropertyTable

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.summarize_property`."""
        return self._copy_table(self._value.table)

    @uses_options(PlotOptions)
    def plot(self, path: PathLike | None = None) -> Plot:
        """Plot each stimulus's and group's mean with its interval.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(PlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: PlotOptions) -> Plot:
        name, table = self._value
        if name is None or "mean" not in table:
            raise InputError(t"A plot shows means. Name a property, and leave out {OptionRef('per_word')}.")
        if not self._has_means():
            raise InsufficientDataError(f"No shown answer has a value of {name}, so there is nothing to plot.")
        return plot_property_means(table, name)

    def _has_means(self) -> bool:
        return "mean" in self._value.table and bool(self._value.table["mean"].notna().any())

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot() if self._has_means() else None, table=self.table)
