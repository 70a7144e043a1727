"""The base class of the result objects."""

import copy
from typing import Any, ClassVar, Self

import pandas as pd

from assocnet.config.common import PlotOptions
from assocnet.config.options import Options
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.output.html import render_result
lazy from assocnet.output.plots.figure import Plot, add_footnote, save_plot


class ResultView:
    """Wraps a service's value, which may be cached and so must not reach the user."""

    _shows_groups: ClassVar[bool] = True  # whether a plot can label answers with a group other than the selection

    def __init__(self, result: Result[Any]) -> None:
        self._result = result
        self._value = result.value
        self.attrs = result.attrs

    def _copy_table(self, table: pd.DataFrame) -> pd.DataFrame:
        return to_dataframe(Result(table, copy.deepcopy(self.attrs)))

    def _render_html(self, **parts: object) -> str:
        """Render the parts for a notebook, above the note on what was left out."""
        return render_result(**parts, note=self.attrs.get("note"))

    def _get_file_view(self, options: Options) -> Self:
        """Return the result as a file may show it. `min_group` is that of `options`, or else that of the analysis."""
        if self._result.recompute_for_file is None:
            return self
        min_group = (self._result.attrs["parameters"] | vars(options))["min_group"]
        return type(self)(self._result.recompute_for_file(min_group, self._shows_groups))

    def _create_plot(self, options: Any) -> Plot:
        """Draw the figure for the options of `plot`."""
        raise NotImplementedError

    def _make_plot(self, options: PlotOptions) -> Plot:
        """Draw the figure, with a footnote on any withheld cells, and save it if `options` has a path."""
        view = self._get_file_view(options) if options.has_output_file else self
        figure = view._create_plot(options)
        if note := view._result.withheld_note:
            add_footnote(figure, note)
        return save_plot(figure, options.path)
