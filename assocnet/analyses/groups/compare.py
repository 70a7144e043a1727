"""Tests of whether respondents' answers depend on their attributes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, override
lazy import logging

from assocnet.analyses import (
    Advice,
    AnalysisContext,
    Figure,
    FigureStyle,
    Result,
    Suggestion,
    Task,
    register_analysis,
    table_property,
)
from assocnet.analyses.options import (
    BuildSeed,
    ComparedProperty,
    ComparesThemes,
    Groups,
    MinGroup,
    OneAnswerEach,
    Paired,
    Stratify,
    TextModel,
)
from assocnet.analyses.result import PlotFile, PlotMinGroup, TableName
from assocnet.analyses.scores.options import CategoryFile, ClusterRule, VectorFile
from assocnet.config.common import MIN_GROUP
from assocnet.config.declaration import validate_arguments
from assocnet.config.figures import FigureKeywords
from assocnet.config.options import FROM_BUILD, Arguments, Option, split_commas
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import Message, OptionRef
lazy from assocnet.analyses.groups.compare_figure import plot_comparison
lazy from assocnet.analyses.groups.compare_findings import FindingsWriter
lazy from assocnet.analyses.groups.compare_methods import describe_methods
lazy from assocnet.analyses.groups.comparison import AttributeComparison, get_comparison
lazy from assocnet.core.tables import DataFrame

type ShownStimulus = Annotated[str | None, Option("Show only this stimulus.", refers_to="stimulus")]


class Comparison(Result):
    """Permutation tests of whether groups associate differently. Each table is computed on first use."""

    details: AttributeComparison

    @table_property
    def table(self) -> DataFrame:
        """The test of each stimulus, as `Network.compare` gives it."""
        try:
            return self.details.table
        except InsufficientDataError as error:
            raise InsufficientDataError(Message.join([error.message, self.details.withheld_note])) from None

    @table_property
    def overall(self) -> DataFrame:
        """One test of all stimuli together.

        Columns
        -------
        groups, stimuli: The number of these in the test
        discoveries: The number of stimuli with q ≤ .05
        """
        return self.details.tests.overall

    @table_property
    def drivers(self) -> DataFrame:
        """Each group's answers: reactions' shares, with the drivers first, or the means of a property or a score.

        Columns
        -------
        reaction, group, count
        share, mean: The reaction's share of the group's answers, or the group's mean of the property or score
        expected: The count to expect if the groups did not differ
        slope, direction: For a trend, the change for each unit of the attribute, and its sign
        z: The difference from the expected count, or the slope, over its standard error
        low, high: The 95% interval of the share, the mean or the slope
        is_driver: Whether z is at least 2, which is no test; `differences` has the tests
        """
        return self.details.drivers

    @table_property
    def diversity(self) -> DataFrame:
        """Each group's expected diversity, in equal numbers of answers.

        Columns
        -------
        group
        sample: The number of answers that the smallest group gave
        distinct, set_size: The number of different reactions in such a sample, and of those given at least twice
        share_once, entropy_bits: The share of its answers that are given once, and their entropy
        """
        return self.details.diversity

    @table_property
    def within_themes(self) -> DataFrame:
        """With `themes`, a test of the words within each theme.

        Columns
        -------
        theme: The theme's label
        """
        return self.details.within_themes

    @table_property
    def differences(self) -> DataFrame:
        """A test of each reaction or theme of the stimuli that differ. For a property, each word's contribution.

        Columns
        -------
        reaction: The word, or the theme's label
        group, other_group: The groups that differ most clearly in it; `group` has the higher share or mean
        share, other_share: Its share of the answers of `group` and of `other_group`; for a trend, of all answers
        difference: The difference of the shares, adjusted for any strata, pairs and covariates
        slope: For a trend, the change in the share for each unit of the attribute
        contribution: The part of the difference of the means, or of their slope, that is due to this word
        q_value: The p-value adjusted for the number of reactions and for the selection of the stimulus
        within_theme: With `themes`, the theme within whose answers this word is compared
        """
        return self.details.differences

    @table_property
    def sizes(self) -> DataFrame:
        """The tested sample: the respondents and answers of each group that were in the test of some stimulus.

        Columns
        -------
        group, respondents, answers
        """
        return self.details.sizes

    @property
    def verdict(self) -> str:
        """The overall result and the number of stimuli that differ, with which `findings` begins."""
        return self._writer.describe_verdict()

    @property
    @override
    def findings(self) -> tuple[str, ...]:
        """A headline, a paragraph for each of the ten clearest stimuli that differ, and one on the other stimuli."""
        return self._writer.findings

    @validate_arguments
    def list_findings(self, word: ShownStimulus = None) -> tuple[str, ...]:
        """Return the findings of one stimulus, whether or not it differs, or else `findings`."""
        return (self._writer.describe_alone(self.find_stimulus(word)),) if word else self.findings

    @property
    @override
    def methods(self) -> str:
        """The comparison that was run, with the values that applied and with citations."""
        return describe_methods(self.details, self.attrs["parameters"])

    @cached_property
    def _writer(self) -> FindingsWriter:
        return FindingsWriter(self.details)

    def find_stimulus(self, word: str) -> str:
        """Return the stored form of a stimulus that these groups saw."""
        return self.details.find_stimulus(word)

    @validate_arguments
    def get_table(self, name: TableName = "table", *, word: ShownStimulus = None) -> DataFrame:
        """Return a table by its name, with all its rows or those of one stimulus."""
        if not word:
            return super().get_table(name)
        if name == "overall":
            raise InputError(t"{OptionRef('word')} can't be used with the overall test. Leave one of them out.")
        stimulus, table = self.find_stimulus(word), super().get_table(name)
        return table[table["stimulus"] == stimulus]

    @validate_arguments
    def plot(
        self,
        path: PlotFile = None,
        word: ShownStimulus = None,
        *,
        min_group: PlotMinGroup = None,
        **style: FigureKeywords,
    ) -> Figure:
        """Plot what differs for one stimulus or for a few, or else the stimuli that differ most."""
        return self._make_plot(path, min_group, style, word)

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_comparison(style, self.details, None if options[0] is None else self.find_stimulus(options[0]))

    @override
    def _list_printed_findings(self, table_name: str, word: str | None) -> Sequence[str]:
        return self.list_findings(word) if word or table_name in ("table", "overall", "differences") else ()

    @override
    def _to_dataframe(self) -> DataFrame:
        """A table alone lacks the verdict, so its note explains a distance of 0."""
        table = self.table
        if remark := self.details.describe_small_distances():
            logging.getLogger(__name__).warning(remark)
            table.attrs["note"] = f"{table.attrs['note']} {remark}".strip()
        return table


@register_analysis(
    "compare",
    Task.GROUPS,
    examples=[
        {"by": "gender", "stratify": "specialization"},
        {"by": "age", "groups": ["18..25", "26..40"], "word": "work", "show": "drivers"},
        {"by": "age", "trend": True, "adjust": "gender", "plot": "trend.png"},
        {"by": "party", "property": "valence"},
        {"by": "group", "score": "switches", "categories": "scheme.csv"},
    ],
    advice=[Advice(50, "tests differences between groups, and trends", lambda study: study.has_attributes)],
    title="Differences between groups",
    needs=["attributes"],
    main_options=["themes", "property"],
    suggestions=[
        Suggestion("Themes by {by}", {"themes": True}, "by", ["study_themes"], rank=-1),
        Suggestion("Reactions by {by}", for_each="by"),
    ],
)
def compare_groups(
    context: AnalysisContext,
    by: Annotated[
        Sequence[str], Option("The attribute to compare by. Two are crossed.", parse=split_commas, metavar="ATTRIBUTE")
    ],
    groups: Groups = (),
    stratify: Stratify = (),
    permutations: Annotated[
        int | None,
        Option(
            "Number of permutations.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text=f"{limits.DEFAULT_PERMUTATIONS}, or as many as a p-value needs",
        ),
    ] = None,
    min_group: MinGroup = MIN_GROUP,
    seed: BuildSeed = FROM_BUILD,
    property: ComparedProperty = None,
    themes: ComparesThemes = False,
    text_model: TextModel = None,
    trend: Annotated[
        bool | None,
        Option(
            "Test for a trend in a numeric attribute.",
            default_text=f"if it has more than {limits.MAX_NUMERIC_GROUPS} values that are not codes",
        ),
    ] = None,
    adjust: Annotated[
        Sequence[str], Option("Adjust for these attributes, numeric or not.", parse=split_commas, metavar="ATTRIBUTE")
    ] = (),
    paired: Paired = None,
    one_answer_each: OneAnswerEach = FROM_BUILD,
    score: Annotated[
        str | None,
        Option(
            "Compare this score of `respondents`, such as switches, and not the reactions.",
            metavar="NAME",
            refers_to="score",
        ),
    ] = None,
    categories: CategoryFile = None,
    clusters: ClusterRule = "fluid",
    vectors: VectorFile = None,
) -> Comparison:
    """Test for differences between groups and for trends, overall and for each stimulus.

    Columns
    -------
    stimulus
    effect: The statistic less its mean under permutation, as a share of its largest possible value
    p_value, q_value, answers
    permutations: The number of permutations that the test ran
    drivers: The reactions or themes with the largest z; for a property, the words that move the mean
    distance: Morisita's distance between the groups; for a property or score, the difference of means or the slope
    low, high
    respondents: The number of people who could inform the test
    verdict: The result in words
    within_themes: With `themes`, the themes whose words differ

    Notes
    -----
    Groups are compared by the Jensen–Shannon divergence (Lin 1991) of their reactions. Trends, themes, properties,
    scores and adjusted tests use a studentised least-squares statistic. Respondents are permuted with all their
    answers, and a test stops early once its p-value is clearly large (Besag & Clifford 1991) or its q-value is below
    .001. The q-values control the false discovery rate over the stimuli (Benjamini & Hochberg 1995). The distance is
    one less the overlap of the shares (Morisita 1959).

    Raises
    ------
    If fewer than two groups have `min_group` respondents, or if the groups overlap.

    Examples
    --------
    >>> sorted(net.compare("gender", permutations=9999).query("q_value <= 0.01")["stimulus"])
    ['evening', 'holiday', 'work']
    """
    return Comparison(get_comparison(context, context.options))


def create_sample_options(options: Arguments) -> Arguments:
    """Return the options with which `select_sample` takes the groups of another analysis of whole lists."""
    names = ("groups", "stratify", "paired", "min_group", "seed")
    return compare_groups.model(
        by=[options.by], one_answer_each=True, **{name: getattr(options, name) for name in names}
    )
