"""The result of `Network.association_types`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.comparison import TypesPlotKind, TypesPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.errors import UnknownNameError
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
lazy from assocnet.output.plots.association_types import plot_association_types
lazy from assocnet.output.plots.figure import Plot


class AssociationTypes(ResultView):
    """The share of syntagmatic and paradigmatic answers in each group."""

    _value: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.types`."""
        return self._copy_table(self._value)

    @uses_options(TypesPlotOptions)
    def plot(self, path: PathLike | None = None, kind: TypesPlotKind | None = None) -> Plot:
        """Plot the thesaurus relations and the n-gram score of each group.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(TypesPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: TypesPlotOptions) -> Plot:
        measures = set(self._value["measure"])
        kinds = [name for name, measure in [("relations", "synonym"), ("ngrams", "ngram_score")] if measure in measures]
        if options.kind not in (None, *kinds):
            raise UnknownNameError("kind of plot", options.kind, kinds)
        return plot_association_types(self._value, [options.kind] if options.kind else kinds)

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=self.table)
