"""The base class of the result objects."""

import copy
from pathlib import Path
from typing import Any

import pandas as pd

from assocnet.services.exclusions import describe_withheld_cells
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.output.html import render_result
lazy from assocnet.output.plots.figure import Plot, save_plot


class ResultView:
    """Wraps a service's value, which may be cached and so must not reach the user."""

    def __init__(self, result: Result[Any]) -> None:
        self._value = result.value
        self.attrs = result.attrs

    def _copy_table(self, table: pd.DataFrame) -> pd.DataFrame:
        return to_dataframe(Result(table, copy.deepcopy(self.attrs)))

    def _render_html(self, **parts: object) -> str:
        """Render the parts for a notebook, above the note on what was left out."""
        return render_result(**parts, note=self.attrs.get("note"))

    def _save_plot(self, figure: Plot, path: Path | None) -> Plot:
        """Save a plot of groups, with a footnote if cells were withheld."""
        if cell_count := self.attrs["withheld_cells"]:
            note = describe_withheld_cells(cell_count, self.attrs["parameters"]["min_group"])
            figure.supxlabel(note, fontsize=8, color="0.25", x=0.01, ha="left")
        return save_plot(figure, path)
