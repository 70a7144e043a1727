"""Power-law fits to the degrees, or to any counts."""

import os
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, override

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext, Context
from assocnet.analyses.network.graphs import GRAPH_NAMES, GraphChoice, check_graph, get_direction_rule
from assocnet.analyses.options import BuildSeed
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.registry import Advice, Task, register_analysis
from assocnet.analyses.result import Figure, FigureStyle, table_property
from assocnet.config.common import AllowFewStimuli, Seed
from assocnet.config.options import FROM_BUILD, FromBuild, Option
from assocnet.core import limits
from assocnet.core.files import PathLike, expand_single_pattern
from assocnet.core.numbers.formatting import format_coefficient, format_count, join_phrases
lazy from assocnet.analyses.network.powerlaw_figure import plot_ccdf
lazy from assocnet.analytics.powerlaw.fitting import fit_power_law
lazy from assocnet.analytics.powerlaw.result import RIVAL_NAMES, SIGNIFICANCE_LEVEL, PowerLawFit, describe_fit
lazy from assocnet.analytics.structure.graphs import compute_degrees, select_subgraph
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.loaders.resources.side_tables import read_counts

_RESAMPLES_OPTION = Option("Resamples for the p-value and the intervals.", minimum=0, maximum=limits.RESAMPLES)
type CountValues = PathLike | Sequence[float] | np.ndarray


class Fit(DescribedResult):
    """A power-law fit. Its figure has the data, the fit and its rivals.

    Each column is also an attribute. `rivals` maps each rival distribution's name to its likelihood-ratio test, with
    `ratio` and `p_value`.

    Columns
    -------
    alpha, xmin: The exponent, and the lowest value from which the power law is fitted
    n_tail, n: The number of values from `xmin` up, and of all positive values
    ks: The Kolmogorov-Smirnov distance between the fit and those values
    p_value: The share of samples from the fit that lie further from their own fit; below 0.1, the fit is rejected
    verdict: The result in words
    alpha_low, alpha_high, xmin_low, xmin_high: The 95% bootstrap intervals
    resamples, seed: The number of resamples, and their seed
    RIVAL_ratio, RIVAL_p: The likelihood ratio against a rival, which a negative value favours, and its p-value
    """

    alpha: float
    xmin: int
    n_tail: int
    ks: float
    p_value: float | None
    verdict: str

    def __init__(self, fit: PowerLawFit, quantity: str, network: str = "") -> None:
        """`network` names the graph whose degrees were fitted."""
        scope = f" in {network}" if network else ""
        super().__init__(
            fit, lambda: describe_fit(fit, quantity, scope), lambda: _describe_methods(fit, f"{quantity}s{scope}")
        )
        vars(self).update(fit.to_row())
        self.rivals = dict(fit.rivals)
        self.quantity = quantity

    @table_property
    def table(self) -> DataFrame:
        """The values of `to_row`."""
        return pd.DataFrame([self.to_row()])

    def to_row(self) -> dict[str, float | str | None]:
        """Return the estimates, their intervals and the tests as one row."""
        return self.details.to_row()

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_ccdf(style, self.details, self.quantity)


def _describe_methods(fit: PowerLawFit, subject: str) -> Iterator[str]:
    yield (
        f"A discrete power law was fitted to the positive {subject} by exact maximum likelihood, from the lower bound "
        "xmin that minimised the Kolmogorov–Smirnov distance (Clauset, Shalizi & Newman 2009)."
    )
    level = format_coefficient(SIGNIFICANCE_LEVEL)
    if fit.p_value is not None:
        yield (
            f"Its goodness of fit was tested on {format_count(fit.resamples, 'semi-parametric bootstrap sample')}, "
            f"each with its own xmin and alpha, and p < {level} rejects it. The 95% intervals come from as many plain "
            f"bootstrap samples. The seed was {fit.seed}."
        )
    if fit.rivals:
        rivals = join_phrases(RIVAL_NAMES[name] for name in fit.rivals)
        yield f"It was compared with {rivals} by likelihood-ratio tests on the same tail, at a level of {level}."


@register_analysis(
    "powerlaw",
    Task.NETWORK,
    examples=[{"degree": "total", "graph": "normed", "plot": "degrees.pdf"}],
    advice=[Advice(23, "tests the distribution of the degrees", lambda study: study.is_sufficient("powerlaw"))],
    direction=lambda snapshot, options: (
        get_direction_rule(snapshot, options) if options.degree == "total" else "required"
    ),
    title="Power law of the degrees",
    needs=["powerlaw"],
    main_options=["degree"],
)
def fit_degrees(
    context: AnalysisContext,
    degree: Annotated[Literal["in", "out", "total"], Option("The degree whose distribution is fitted.")] = "in",
    graph: GraphChoice = "all",
    resamples: Annotated[int | FromBuild, _RESAMPLES_OPTION._replace(build_setting="resamples")] = FROM_BUILD,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Fit:
    """Fit a power law to the degrees, and test it.

    Notes
    -----
    A discrete power law is fitted to the degrees by maximum likelihood, and tested with bootstrap resamples and with
    likelihood ratios against other distributions (Clauset, Shalizi & Newman 2009).

    Raises
    ------
    If the stimuli are too few for a fit.

    Examples
    --------
    >>> round(net.power_law(resamples=0).alpha, 2)
    2.44
    """
    check_graph(context, "powerlaw")
    degrees = compute_degrees(select_subgraph(context.get_counts(), graph), degree)
    return Fit(
        fit_power_law(degrees, resamples, seed),
        "total degree" if degree == "total" else f"{degree}-degree",
        GRAPH_NAMES[graph],
    )


@register_analysis(
    "powerlaw", Task.NETWORK, source=None, examples=[{"values": "counts.txt"}], title="Power law of your own counts"
)
def fit_counts(
    context: Context,
    values: Annotated[
        CountValues, Option("Counts, or a file with one on each line.", value_type=object, metavar="FILE")
    ],
    resamples: Annotated[int, _RESAMPLES_OPTION] = 1000,
    seed: Seed = 0,
) -> Fit:
    """Fit a power law to any counts, with no graph.

    Notes
    -----
    The fit and its tests are those for the degrees of a network (Clauset, Shalizi & Newman 2009).

    Examples
    --------
    >>> counts = np.random.default_rng(0).zipf(2.5, 5000)
    >>> round(assocnet.power_law(counts, resamples=0).alpha, 1)
    2.5
    """
    counts = read_counts(expand_single_pattern(values)) if isinstance(values, str | os.PathLike) else values
    return Fit(fit_power_law(counts, resamples, seed), "value")
