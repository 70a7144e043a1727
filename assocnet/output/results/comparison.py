"""The result of `Network.comparison`."""

from functools import cached_property
from typing import override

import pandas as pd

from assocnet.config.comparison import ComparisonPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
lazy from assocnet.output.plots import differences
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.output.plots.trends import plot_trends
lazy from assocnet.services.comparison import AttributeComparison

_PLOTTED_STIMULUS_COUNT = 15


class Comparison(ResultView):
    """Permutation tests of whether groups associate differently. Each table is computed on first use."""

    _value: AttributeComparison

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `Network.compare`."""
        return self._copy_table(self._value.table)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """One test of all stimuli together."""
        return self._copy_table(self._value.tests.overall)

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """Each reaction's `count` in each group, beside the `expected` one, with the drivers first.

        For a trend, each reaction's `slope`. For a property, each group's `mean` or the `slope`, with its interval.
        """
        return self._copy_table(self._value.drivers)

    @cached_property
    def diversity(self) -> pd.DataFrame:
        """Each group's expected `distinct` reactions and other diversity measures, in a `sample` of equal answers."""
        return self._copy_table(self._value.diversity)

    @cached_property
    def within_themes(self) -> pd.DataFrame:
        """With `themes`, a test of the words within each `theme`, with the columns of `table`."""
        return self._copy_table(self._value.within_themes)

    @property
    def verdict(self) -> str:
        """The overall result as a sentence."""
        return self._value.verdict

    def find_stimulus(self, word: str) -> str:
        """Return the stored form of a stimulus that these groups saw."""
        return self._value.find_stimulus(word)

    @uses_options(ComparisonPlotOptions)
    def plot(self, path: PathLike | None = None, word: str | None = None) -> Plot:
        """Plot the stimuli that differ most, one stimulus's reactions by group, a property's means, or trends.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(ComparisonPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: ComparisonPlotOptions) -> Plot:
        stimulus = None if options.word is None else self.find_stimulus(options.word)
        comparison = self._value
        model = comparison.sample.model
        tested = comparison.table.dropna(subset="p_value")["stimulus"].tolist()
        if stimulus is None and (len(tested) == 1 or (model.is_trend and not model.property)):
            stimulus = tested[0]
        title = comparison.describe_stimulus(stimulus) if stimulus else self.verdict
        if model.is_trend:
            return plot_trends(comparison.fit_curves(stimulus), model.attributes[0], model.property, title)
        if not stimulus and not model.property:
            return differences.plot_stimulus_effects(comparison.table, title, _PLOTTED_STIMULUS_COUNT)
        groups = comparison.list_largest_groups(stimulus, differences.MAX_GROUPS)
        title += differences.describe_omitted_groups(comparison.list_largest_groups(stimulus))
        if len(groups) == 1:  # a single series has no legend
            title += f" Only {groups[0]} is drawn."
        if model.property:
            stimuli = [stimulus] if stimulus else tested[:_PLOTTED_STIMULUS_COUNT]
            return differences.plot_property_means(comparison.drivers, stimuli, groups, model.property, title)
        assert stimulus
        return differences.plot_reaction_shares(comparison.list_drivers(stimulus), groups, stimulus, title)

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=self.table.head(10))
