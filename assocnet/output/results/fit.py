"""The result of `Network.power_law`."""

from typing import override

import pandas as pd

from assocnet.config.common import MIN_GROUP, SelectionPlotOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike
from assocnet.output.results.view import ResultView
from assocnet.services.result import Result
lazy from assocnet.output.plots.degrees import plot_ccdf
lazy from assocnet.output.plots.figure import Plot
lazy from assocnet.services.structure import LabelledFit


class Fit(ResultView):
    """A power-law fit.

    Each column of `to_row()` is also an attribute: `alpha`, `xmin`, `n_tail`, `ks`, `p_value`, `verdict` and so on.
    `rivals` maps each rival distribution's name to its likelihood-ratio test, with `ratio` and `p_value`.
    """

    _value: LabelledFit

    alpha: float
    xmin: int
    n_tail: int
    ks: float
    p_value: float | None
    verdict: str

    def __init__(self, result: Result[LabelledFit]) -> None:
        super().__init__(result)
        vars(self).update(self.to_row())
        self.rivals = dict(result.value.fit.rivals)

    def to_row(self) -> dict[str, float | str | None]:
        """Return the estimates, their intervals and the tests as one row."""
        return self._value.fit.to_row()

    @uses_options(SelectionPlotOptions)
    def plot(self, path: PathLike | None = None, *, min_group: int = MIN_GROUP) -> Plot:
        """Plot the data, the fit and its rivals under the verdict.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(SelectionPlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: SelectionPlotOptions) -> Plot:
        return plot_ccdf(self._value.fit, self._value.quantity)

    def __repr__(self) -> str:
        return f"<Fit: alpha {self.alpha:.3f} from xmin {self.xmin}. {self.verdict}>"

    def _repr_html_(self) -> str:
        return self._render_html(plot=self.plot(), table=pd.DataFrame([self.to_row()]).iloc[:, :5])
