"""Themes: groups of a stimulus's reactions that have a related meaning."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, override

from assocnet.analyses import (
    Advice,
    AnalysisContext,
    Figure,
    FigureStyle,
    Suggestion,
    Task,
    register_analysis,
    table_property,
)
from assocnet.analyses.options import BuildSeed, TextModel
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.lists.theme_tables import find_theme_sources, summarize_themes, tabulate_themes
lazy from assocnet.analyses.lists.themes_figure import plot_themes
lazy from assocnet.analyses.lists.themes_findings import describe_theme_methods, describe_themes
lazy from assocnet.core.tables import DataFrame

_MAX_PLOTTED_STIMULI = 8


class ThemeMap(DescribedResult):
    """The themes of one stimulus or of several. Its figure has the themes' shares, and the map of a single stimulus.

    `attrs["edited_stimuli"]` has the stimuli whose themes come from the build's theme table.
    """

    _displayed_table = "summary"
    _get_summary: Callable[[], DataFrame]  # caches its table, which the findings and the figures share

    @table_property
    def summary(self) -> DataFrame:
        """A row for each theme. A stimulus's last row, which has no `theme`, sums its unassigned reactions.

        Columns
        -------
        reactions, answers: The number of these in the theme
        stability: The mean stability of its answers
        """
        return self._get_summary()

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        if (stimulus_count := self.details["stimulus"].nunique()) > _MAX_PLOTTED_STIMULI:
            raise InputError(
                t"A figure holds the themes of {_MAX_PLOTTED_STIMULI} stimuli, not of {stimulus_count:,}. "
                t"Name a {OptionRef('stimulus')}."
            )
        return plot_themes(style, self.details, self._get_summary())


@register_analysis(
    "themes",
    Task.FEW_STIMULI,
    examples=[{"stimulus": "welfare", "show": "summary", "plot": "themes.png"}, {"format": "csv"}],
    advice=[
        Advice(10, "groups each stimulus's reactions by meaning", lambda study: study.has_lists),
        Advice(
            30,
            "groups each stimulus's reactions by meaning, if it is given a text model",
            lambda study: not study.is_sufficient("neighbours"),
        ),
    ],
    title="Themes",
    needs=["themes"],
    initial_arguments={"stimulus": ...},
    suggestions=[Suggestion("Themes of “{stimulus}”", {"show": "summary"})],
)
def find_themes(
    context: AnalysisContext,
    stimulus: Annotated[
        str | None, Option("The stimulus.", is_positional=True, default_text="all", refers_to="stimulus")
    ] = None,
    text_model: TextModel = None,
    seed: BuildSeed = FROM_BUILD,
) -> ThemeMap:
    """Group a stimulus's reactions by meaning. An edited table of them, given to a build, replaces the computed themes.

    Columns
    -------
    stimulus
    theme: The theme's number, where 1 is the largest; missing for an unassigned reaction
    label: The theme's most frequent reactions, or `unassigned`
    reaction, count
    stability: 1 if every random half of the respondents puts the reaction in its theme, and 0 if that happens no more
        often than in shuffled lists
    x, y: The reaction's coordinates on the map
    share: The theme's share of the answers to the stimulus

    Notes
    -----
    Reactions share a theme if people gave them close together more often than their frequencies and positions
    predict, and if that theme replicates better than those of shuffled lists. The other reactions are unassigned.
    The themes are a consensus of many clusterings of the links (Blondel et al. 2008) and of random walks on them. If
    the study has valence, no theme joins clearly positive and clearly negative words. The seed only orders answers
    that share a position in a list. The result's `methods` has the whole procedure.

    Raises
    ------
    If there is no `text_model` and no stimulus's lists hold evidence of themes, or if the model cannot be
    loaded.

    Examples
    --------
    >>> from assocnet.simulated.themes import simulate_themes
    >>> with assocnet.build(simulate_themes(theme_count=3), "lists.db", only="load") as study:
    ...     study.find_themes("topic")["theme"].nunique()
    3
    """
    table = tabulate_themes(context, stimulus, text_model, seed)
    words = context.snapshot.words
    sources = find_theme_sources(context, table, text_model, seed)
    table = table.assign(stimulus=words[table["stimulus"]], reaction=words[table["reaction"]])
    get_summary = functools.cache(lambda: summarize_themes(table))
    result = ThemeMap(
        table,
        lambda: describe_themes(get_summary(), sources),
        lambda: describe_theme_methods(table, sources),
        {"edited_stimuli": list(sources.edited_stimuli)},
    )
    result._get_summary = get_summary
    return result
