"""The result of `profile`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.common import PlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.scores import plot_profile_scores
lazy from assocnet.studies.profiling.profile import AuthorProfiler


class Profile(ResultView):
    """How well words, and their form alone, predict a label. Each table is computed on first use."""

    _value: AuthorProfiler
    _shows_groups = False

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each model's score within each language and across languages."""
        return self._copy_table(self._value.table)

    @cached_property
    def features(self) -> pd.DataFrame:
        """Each model's ten features of highest weight for each label."""
        return self._copy_table(self._value.features)

    @cached_property
    def views(self) -> pd.DataFrame:
        """The bleached model's score with each view alone, and without it."""
        return self._copy_table(self._value.views)

    @cached_property
    def ngrams(self) -> pd.DataFrame:
        """The bleached model's score with n-grams up to each length."""
        return self._copy_table(self._value.ngrams)

    @uses_options(PlotOptions)
    def plot(self, path: PathLike | None = None) -> Plot:
        """Plot the scores within each language and from all other languages.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(PlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: PlotOptions) -> Plot:
        return plot_profile_scores(self._value.table, self._value.chance_score)

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=self.table)
