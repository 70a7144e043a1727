"""How far two data sets agree."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, override

lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Figure, FigureStyle, Task, register_analysis, table_property
from assocnet.analyses.options import MinGroup
from assocnet.analyses.prose.phrases import Formatter, add_details, format_median, list_interval
from assocnet.analyses.prose.ranking import describe_ranking, rank_rows
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.result import TableName
from assocnet.config.common import MIN_GROUP, Seed
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import (
    format_coefficient,
    format_count,
    format_share,
    join_phrases,
    join_quoted,
    quote_text,
)
lazy from assocnet.analyses.direction import describe_undirected
lazy from assocnet.analyses.groups.agreement_figure import plot_agreement
lazy from assocnet.analyses.groups.dataset_pair import DatasetPair, select_dataset_pair
lazy from assocnet.core.responses import DATASET
lazy from assocnet.core.tables import DataFrame

_OVERLAPS = {
    "pair_jaccard": "the pairs that either lists for those stimuli",
    "word_jaccard": "the words that either has",
    "edge_jaccard": "the links that either has among the shared words",
}


class Agreement(DescribedResult):
    """The agreement of two data sets. Its figure has the measures, the distances, and the stimuli that differ most."""

    details: DatasetPair

    def __init__(self, pair: DatasetPair) -> None:
        super().__init__(
            pair,
            lambda: [*_describe_measures(pair), *_describe_distances(pair)],
            lambda: _describe_agreement_methods(pair),
        )

    @table_property
    def table(self) -> DataFrame:
        """The table of `Network.compare_datasets`."""
        return self.details.measures

    @table_property
    def stimuli(self) -> DataFrame:
        """A row for each shared stimulus, the most different first.

        Columns
        -------
        stimulus
        distance: Morisita's distance between the two sets' reactions
        low, high
        top_NAME, forward_NAME, answers_NAME: A set's commonest reaction, its strength, and the set's number of answers
        """
        return self.details.stimuli

    @validate_arguments
    def get_table(
        self,
        name: TableName = "table",
        *,
        top: Annotated[int | None, Option("Maximum number of stimuli.", minimum=1)] = None,
    ) -> DataFrame:
        """Return a table by its name."""
        if top and name != "stimuli":
            raise InputError(t"{OptionRef('top')} can't be used with the measures: it limits the table of stimuli.")
        return super().get_table(name).iloc[:top]

    @override
    def _list_printed_findings(self, table_name: str, word: str | None) -> Sequence[str]:
        """Each table is slow to compute, so only the printed one is described."""
        describe_table = _describe_distances if table_name == "stimuli" else _describe_measures
        return self._add_selection(tuple(describe_table(self.details)))

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        stimuli = None if self.details.undirected_names else self.stimuli
        return plot_agreement(style, self.table, stimuli, list(self.details.responses))


@register_analysis(
    "agreement",
    Task.GROUPS,
    examples=[
        {"first": "usf", "second": "eat", "plot": "agreement.png"},
        {"first": "usf", "second": "eat", "show": "stimuli", "top": 20},
    ],
    direction="unchecked",
    title="Agreement of two data sets",
    needs=["datasets"],
)
def compare_datasets(
    context: AnalysisContext,
    first: Annotated[str, Option("The name of a data set.", is_positional=True, refers_to="dataset")],
    second: Annotated[str, Option("The name of another data set.", is_positional=True, refers_to="dataset")],
    seed: Seed = 0,
    min_group: MinGroup = MIN_GROUP,
) -> Agreement:
    """Measure how far two data sets agree, beside the agreement of two samples of one population.

    Columns
    -------
    measure: `shared_stimuli`; among those, `same_top_reaction`, Pearson's `forward_correlation` on the shared pairs,
        and `pair_jaccard`; the `word_jaccard` of the whole vocabularies; and the `edge_jaccard` of undirected edges
        among shared words. If a set has no direction, only the last two are given
    value: The measure's value
    ceiling_NAME: The value to expect if both sets were samples of this set's population
    ceiling: The geometric mean of the two sets' ceilings

    Notes
    -----
    A stimulus's distance is one less the overlap of the sets' shares (Morisita 1959). Answers given once that a set
    omits are imputed for it.

    Raises
    ------
    If the graph lacks one of the data sets, or they share no stimulus.

    Examples
    --------
    >>> from assocnet.simulated import simulate
    >>> studies = {"pilot": simulate(40, seed=1), "main": simulate(60, seed=2)}
    >>> with assocnet.build(db="two.db", dataset=studies, only="load") as both:
    ...     both.compare_datasets("pilot", "main").columns.tolist()
    ['measure', 'value', 'ceiling', 'ceiling_pilot', 'ceiling_main']
    """
    if DATASET not in context.snapshot.attribute_types:
        raise InputError(t"This graph has no data sets. Build it with {OptionRef('dataset')} for each study.")
    pair = context.get_cached(
        ("agreement", repr(context.options)), lambda: select_dataset_pair(context, first, second, seed, min_group)
    )
    counts = {name: responses.counts for name, responses in pair.responses.items()}
    if pair.undirected_names:
        reason = describe_undirected(pair.undirected_names)
        context.remarks.append(f"{reason} Only the overlaps of words and of links are valid, and they have no ceiling.")
        return Agreement(pair)
    if truncated_names := [name for name, item in counts.items() if item.omitted_singletons.any()]:
        context.remarks.append(
            f"Answers given once are omitted from {join_quoted(truncated_names)}. That lowers the Jaccard indices, "
            "and their ceilings likewise. The distances restore those answers by imputation."
        )
    if any((item.is_stimulus != pair.shared_stimuli).any() for item in counts.values()):
        context.remarks.append(
            "The sets have different stimuli, which lowers the overlaps of words and of links, but not their ceilings."
        )
    return Agreement(pair)


def _describe_measures(pair: DatasetPair) -> Iterator[str]:
    """Describe `pair.measures`."""
    rows = {row.measure: row for row in pair.measures.dropna(subset="value").itertuples()}
    subject = f"The data sets {join_quoted(pair.responses)}"

    def format_measure(name: str, format_value: Formatter, suffix: str = "") -> str:
        row = rows[name]
        ceiling = [] if pd.isna(row.ceiling) else [f"ceiling {format_value(row.ceiling)}"]
        return add_details(f"{format_value(row.value)}{suffix}", *ceiling)

    if not pair.undirected_names:
        stimuli = format_count(int(rows["shared_stimuli"].value), "shared stimulus", "shared stimuli")
        text = f"{subject} had the same most frequent reaction for "
        text += format_measure("same_top_reaction", format_share, f" of their {stimuli}")
        if "forward_correlation" in rows:
            correlation = format_measure("forward_correlation", format_coefficient)
            text += f", and the strengths of the pairs that both list correlated at r = {correlation}"
        yield f"{text}."
        subject = "They"
    overlaps = (format_measure(name, format_share, f" of {text}") for name, text in _OVERLAPS.items() if name in rows)
    yield f"{subject} shared {join_phrases(overlaps)}."
    if pair.measures["ceiling"].notna().any():
        yield (
            "A ceiling is the estimated agreement of two samples of these sizes from one population; the differences "
            "from the ceilings were not tested."
        )


def _describe_distances(pair: DatasetPair) -> Iterator[str]:
    """Describe `pair.stimuli`, if the data sets have it."""
    if pair.undirected_names or (rows := pair.stimuli.dropna(subset="distance")).empty:
        return

    def format_row(row: Any) -> tuple[str, ...]:
        interval = list_interval(row.low, row.high, format_coefficient)
        return quote_text(row.stimulus), format_coefficient(row.distance), *interval

    largest = describe_ranking(
        "stimulus", "with the largest distance", rank_rows(rows, "distance", format_row), "stimuli"
    )
    yield (
        f"Morisita’s distance between the two sets’ reactions to a stimulus, which is about 0 for the same shares and "
        f"1 for no reaction in common, was {format_median(rows['distance'], format_coefficient)}; {largest}"
        f"{', with no correction for the number of stimuli' if len(rows) > 1 else ''}."
    )


def _describe_agreement_methods(pair: DatasetPair) -> Iterator[str]:
    """Describe how the tables of `pair` are computed."""
    yield (
        f"The data sets {join_quoted(pair.responses)} were compared by the Jaccard index, the size of an intersection "
        "over that of the union, of their words and of their undirected links among the shared words."
    )
    if pair.undirected_names:
        return
    yield (
        "For the stimuli that both have, they were also compared by the share with the same most frequent reaction, in "
        "which a tie counts as a random choice, by the Pearson correlation of the forward strengths of the pairs that "
        "both list, and by the Jaccard index of their pairs."
    )
    yield (
        "For a measure’s ceiling, each set’s respondents, or its answers if it has no respondent ids, were split at "
        f"random (seed {pair.seed}) in the ratio of the two sets’ sizes. The measure was computed between the parts "
        "and between their halves, and its log odds were extrapolated linearly in the logarithm of the size. The "
        "ceiling is the geometric mean of the two sets’ estimates; a set with under a fifth of the answers gives none."
    )
    yield (
        "A stimulus’s distance (Morisita 1959) is one less the ratio of two probabilities: that two people from "
        "different sets give the same reaction, and that two from one set do. Its 95% interval takes the respondent "
        "as the sampling unit."
    )
    if names := [name for name, item in pair.responses.items() if item.counts.omitted_singletons.any()]:
        yield f"For the distances, the answers given once that are omitted from {join_quoted(names)} were imputed."
