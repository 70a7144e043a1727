"""The prototypical analysis of one stimulus."""

from typing import Annotated, Any, override

from assocnet.analyses import Advice, AnalysisContext, Figure, FigureStyle, Suggestion, Task, register_analysis
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import Option
from assocnet.core import limits
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.exclusions import format_size
lazy from assocnet.analyses.lists.stimulus import has_repeated_lists, select_stimulus
lazy from assocnet.analyses.lists.zones_figure import plot_zones
lazy from assocnet.analyses.lists.zones_findings import describe_cuts, describe_zone_methods, describe_zones
lazy from assocnet.analytics.themes.zones import classify_zones

DEFAULT_MIN_COUNT_TEXT = f"the lowest, from 2, that keeps at most {limits.DEFAULT_MAX_REACTIONS} reactions"
type OnlyStimulus = Annotated[
    str | None, Option("The stimulus.", is_positional=True, default_text="the only one", refers_to="stimulus")
]


class Zones(DescribedResult):
    """A stimulus's frequent reactions in four zones, drawn as quadrants.

    `attrs` has the `min_count` that applied, the `count_cut` and the `position_cut`.
    """

    @property
    def summary(self) -> str:
        """The sample, the minimum count and the two cuts, in words."""
        return f"The sample has {format_size(self.attrs)}. {describe_cuts(self.details, self.attrs)}"

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_zones(style, self.details, self.attrs)


@register_analysis(
    "zones",
    Task.FEW_STIMULI,
    examples=[{"stimulus": "welfare", "min_count": 10, "plot": "zones.pdf"}],
    advice=[Advice(11, "sets frequency against position", lambda study: study.has_lists)],
    title="Core and periphery",
    needs=["lists"],
    initial_arguments={"stimulus": ...},
    suggestions=[Suggestion("Core and periphery of “{stimulus}”")],
)
def find_zones(
    context: AnalysisContext,
    stimulus: OnlyStimulus = None,
    min_count: Annotated[
        int | None, Option("Omit reactions that were given less often.", minimum=1, default_text=DEFAULT_MIN_COUNT_TEXT)
    ] = None,
) -> Zones:
    """Classify a stimulus's reactions as core or peripheral, by count and mean position.

    Columns
    -------
    reaction, count
    mean_position: The reaction's mean position in the lists
    zone: `core` (frequent and early), `first periphery` (frequent and late), `contrast` (rare and early) or
        `second periphery`

    Notes
    -----
    In the prototypical analysis (Vergès 1992), the reactions are divided into four zones at the mean of their counts
    and the mean of their mean positions.

    Raises
    ------
    If people gave one answer each, or the graph holds aggregated counts.

    Examples
    --------
    >>> lists = ["wave salt sand", "wave sand salt", "wave salt"]
    >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
    >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "sea.db") as sea:
    ...     sea.classify_zones()[["reaction", "zone"]].values.tolist()
    [['wave', 'core'], ['salt', 'first periphery'], ['sand', 'second periphery']]
    """
    requirement = "Zones need the positions of several answers from each person"
    stimulus, responses = select_stimulus(context, stimulus, requirement)
    if responses.answers["position"].nunique() < 2:
        raise InsufficientDataError(
            t"{requirement}, and all answers to {stimulus!r} have the same position. If people gave several, build "
            t"with {OptionRef('respondent')} or {OptionRef('position')}."
        )
    table, min_count, count_cut, position_cut = classify_zones(responses.answers, min_count)
    if has_repeated_lists(responses):
        context.remarks.append(
            "Some people gave several lists. Zones count the answers of every list, so those people have more weight."
        )
    attrs = {
        "stimulus": stimulus,
        "respondents": responses.respondent_count,
        "answers": len(responses.answers),
        "min_count": min_count,
        "count_cut": count_cut,
        "position_cut": position_cut,
    }
    table = table.assign(reaction=responses.words[table["reaction"]])
    return Zones(table, lambda: describe_zones(table, attrs), lambda: describe_zone_methods(attrs), attrs)
