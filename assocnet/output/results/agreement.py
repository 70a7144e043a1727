"""The result of `Network.agreement`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import PlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
from assocnet.services.datasets import DatasetPair
lazy from assocnet.output.plots.agreement import plot_agreement
lazy from assocnet.output.plots.figure import Plot


class Agreement(ResultView):
    """The agreement of two data sets."""

    _value: DatasetPair

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.compare_datasets`."""
        return self._copy_table(self._value.measures)

    @cached_property
    def stimuli(self) -> pd.DataFrame:
        """A row for each shared stimulus, the most different first.

        The columns are `stimulus`, Morisita's `distance` with its 95% bounds `low` and `high`, and for each set the
        commonest reaction `top_NAME`, its strength `forward_NAME`, and `answers_NAME`.
        """
        return self._copy_table(self._value.stimuli)

    @uses_options(PlotOptions)
    def plot(self, path: PathLike | None = None) -> Plot:
        """Plot the measures against their ceilings, the distances, and the stimuli that differ most.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(PlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: PlotOptions) -> Plot:
        stimuli = None if self._value.undirected_names else self.stimuli
        return plot_agreement(self.table, stimuli, list(self._value.responses))

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=self.table)
