"""Smith's S of the reactions in lists, for everyone or by group."""

from typing import Annotated, Any, override

lazy import numpy as np
lazy import pandas as pd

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
from assocnet.analyses.groups.compare import create_sample_options
from assocnet.analyses.options import BuildSeed, GroupBy, Groups, MinGroup, Paired, Stratify
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import FROM_BUILD, Arguments, Option
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.exclusions import WithheldCells
lazy from assocnet.analyses.groups.model import ComparisonSample
lazy from assocnet.analyses.groups.sample import select_sample
lazy from assocnet.analyses.lists.stimulus import select_stimulus
lazy from assocnet.analyses.salience.salience_figure import plot_salience
lazy from assocnet.analyses.salience.salience_findings import (
    GroupTests,
    SalienceTables,
    describe_salience,
    describe_salience_methods,
)
lazy from assocnet.analytics.norms.salience import (
    compute_personal_salience,
    compute_smiths_s,
    index_units,
    rank_answers,
)
lazy from assocnet.analytics.norms.salience_comparison import compare_salience
lazy from assocnet.analytics.numerics.codes import combine_codes, count_distinct, map_codes
lazy from assocnet.analytics.sufficiency import MIN_MULTIPLE_ANSWER_SHARE
lazy from assocnet.analytics.themes.lists import find_merged_lists
lazy from assocnet.core.responses import Responses
lazy from assocnet.core.tables import DataFrame

_REQUIREMENT = "Smith's S needs ordered lists of answers from identified respondents"


class Salience(DescribedResult):
    """Each reaction's Smith's S and, by group, the tests. The figure is a dot chart."""

    details: SalienceTables

    @table_property
    def table(self) -> DataFrame:
        """Each reaction's S, the highest first."""
        return self.details.table

    @table_property
    def differences(self) -> DataFrame:
        """By group, the test of each reaction that `min_group` people gave, the clearest first.

        Columns
        -------
        salient_group: The group whose S is most clearly above the others, given any strata
        statistic: The sum over the groups of their squared studentised deviations
        """
        return self._get_tests().words

    @table_property
    def overall(self) -> DataFrame:
        """By group, one test of all the tested reactions of each stimulus.

        Columns
        -------
        words: The number of tested reactions
        is_cut: Whether the groups' lists differ in length, and were cut to equal lengths for the tests
        """
        return self._get_tests().stimuli

    def _get_tests(self) -> GroupTests:
        if self.details.tests is None:
            raise InputError(t"The tests of salience compare groups. Name an attribute with {OptionRef('by')}.")
        return self.details.tests

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_salience(style, self.details)


@register_analysis(
    "salience",
    Task.FEW_STIMULI,
    examples=[{"stimulus": "animals", "plot": "salience.pdf"}, {"by": "party", "show": "differences"}],
    advice=[
        Advice(13, "ranks the reactions by how often and how early they are listed", lambda study: study.has_lists)
    ],
    title="Salience",
    needs=["lists"],
    main_options=["by"],
    initial_arguments={"stimulus": ...},
    suggestions=[Suggestion("Salience of the reactions to “{stimulus}”")],
)
def compute_salience(
    context: AnalysisContext,
    stimulus: Annotated[
        str | None, Option("The stimulus.", is_positional=True, default_text="all", refers_to="stimulus")
    ] = None,
    *,
    by: GroupBy = None,
    groups: Groups = (),
    stratify: Stratify = (),
    paired: Paired = None,
    permutations: Annotated[
        int | None,
        Option(
            "Number of permutations.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text="as many as a p-value needs",
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option("Keep this many reactions of each stimulus and group in the main table.", minimum=1, command_default=20),
    ] = None,
    min_group: MinGroup = MIN_GROUP,
    seed: BuildSeed = FROM_BUILD,
) -> Salience:
    """Rank the reactions in lists by Smith's S, and test whether it differs between groups.

    Columns
    -------
    group, stimulus, reaction
    respondents: The number of people who listed the reaction
    mean_position: Their mean rank of its first mention
    smiths_s: The mean salience over all people who gave a list: 1 for a first answer, and 0 for an absent one
    low, high
    sample: The number of people who gave a list
    p_value, q_value

    Notes
    -----
    An answer at rank r of a list of n has the salience (n − r + 1) / n, and S is its mean over the respondents
    (Smith 1993). Groups are compared by permuting respondents, and the q-values control the false discovery rate
    (Benjamini & Hochberg 1995).

    Raises
    ------
    If the answers have no respondents or no order, if people gave one answer each, or if the selection omits the
    start of the lists.

    Examples
    --------
    >>> lists = ["wave salt sand", "wave sand", "salt wave"]
    >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
    >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "sea.db") as sea:
    ...     sea.compute_salience()[["reaction", "smiths_s"]].round(2).values.tolist()
    [['wave', 0.83], ['salt', 0.56], ['sand', 0.28]]
    """
    for name, is_given in [("groups", groups), ("stratify", stratify), ("paired", paired)]:
        if is_given and not by:
            raise InputError(t"{OptionRef(name)} needs an attribute in {OptionRef('by')}.")
    responses, answers, is_requested = _select_lists(context, stimulus)
    words, attrs = context.snapshot.words, {}
    if by:
        context.exclude_answers(responses, ~is_requested, "other stimuli")
        sample = _select_groups(context, context.options)
        answers = sample.shown_answers
        table, tests = _compare_groups(context, sample)
    else:
        answers = answers[is_requested & context.get_used_mask(responses)]
        table, tests = compute_smiths_s(compute_personal_salience(answers)), None
        if stimulus:
            attrs = {"respondents": answers["person"].nunique(), "answers": len(answers)}
        table = _sort_rows(_decode_words(table, words)).drop(columns="group")
    context.remarks += _describe_lists(answers)
    keys = ["stimulus", "group"] if by else ["stimulus"]
    tables = SalienceTables(table.groupby(keys).head(top).reset_index(drop=True) if top else table, table, tests)
    return Salience(tables, lambda: describe_salience(tables), lambda: describe_salience_methods(tables), attrs)


def _select_lists(context: AnalysisContext, text: str | None) -> tuple[Responses, pd.DataFrame, np.ndarray]:
    """Return the answers, their integer columns, and the mask of the requested stimuli. Exclude unusable lists."""
    if context.snapshot.is_aggregated:
        raise InsufficientDataError(f"{_REQUIREMENT}, and this graph holds only aggregated counts.")
    responses = context.get_responses("position", "list_number")
    if not responses.respondent_count:
        raise InsufficientDataError(
            t"{_REQUIREMENT}, and these answers have no respondent ids. Build with {OptionRef('respondent')}."
        )
    answers = responses.answers[["stimulus", "reaction"]].assign(person=responses.units, group=0)
    answers = answers.join(responses.get_order())
    if not context.selection.includes_list_starts(answers["position"].max()):
        raise InputError(
            t"{_REQUIREMENT}, and {context.selection.positions} omits earlier answers, which would raise the salience "
            t"of the others. Select whole lists or their start, such as position=1..3."
        )
    is_requested = np.ones(len(answers), bool)
    if text is not None:
        stimulus = select_stimulus(context.create_child(context.options, "unchecked"), text, _REQUIREMENT)[0]
        is_requested = answers["stimulus"].to_numpy() == responses.words.get_loc(stimulus)

    def exclude_requested(mask: np.ndarray, reason: str) -> np.ndarray:
        return context.exclude_answers(responses, mask & is_requested, reason) & is_requested

    exclude_requested(responses.answers["respondent"].isna().to_numpy(), "no respondent id")
    units = index_units(answers)
    is_merged = find_merged_lists(answers[["list_number", "position"]].assign(respondent=units))
    is_used = exclude_requested(is_merged, "several lists that can't be told apart")
    lists = combine_codes(units, answers["list_number"].to_numpy())
    is_ordered = count_distinct(lists, answers["position"].to_numpy(), lists.max() + 1) > 1
    stimuli = map_codes(lists, answers["stimulus"].to_numpy())
    is_counted = np.bincount(lists, is_used) > 0
    shares = np.bincount(stimuli, is_ordered & is_counted) / np.maximum(np.bincount(stimuli, is_counted), 1)
    is_unordered = shares[answers["stimulus"].to_numpy()] < MIN_MULTIPLE_ANSWER_SHARE
    if not exclude_requested(is_unordered, "the stimulus has no ordered lists").any():
        raise InsufficientDataError(
            t"{_REQUIREMENT}, and over {1 - MIN_MULTIPLE_ANSWER_SHARE:.0%} of these lists have one answer, one "
            t"position for all answers, or each position twice. `norms` lists the reactions. If the answers have "
            t"an order, build with {OptionRef('position')}."
        )
    return responses, answers, is_requested


def _select_groups(context: AnalysisContext, options: Arguments) -> ComparisonSample:
    """Return the sample of `compare`. Its `shown_answers` have the repeated words, which count in a list's length."""
    with context.suspend_file_rules():
        sample = select_sample(context, create_sample_options(options), keeps_repeats=True)
    if sample.model.is_trend:
        raise InputError(
            t"{sample.model.attributes[0]} is a number with many values. Give ranges of it with {OptionRef('groups')}."
        )
    if not sample.model.has_ids:
        raise InsufficientDataError(f"{_REQUIREMENT}, and most answers of a group have no respondent id.")
    return sample


def _compare_groups(context: AnalysisContext, sample: ComparisonSample) -> tuple[pd.DataFrame, GroupTests]:
    """A file has the tests of the terminal, as in `compare`, and lacks the rows of the complementary cells."""
    options, words, names = context.options, context.snapshot.words, pd.Index(sample.groups)
    word_tests, stimulus_tests = compare_salience(
        sample.shown_answers, options.min_group, options.permutations, options.seed
    )
    table = compute_smiths_s(compute_personal_salience(sample.shown_answers), word_tests)
    table = table.merge(word_tests[["stimulus", "reaction", "p_value", "q_value"]], "left")
    table = _sort_rows(_decode_words(table, words))
    table.insert(0, "group", names[table.pop("group")])
    word_tests = _decode_words(word_tests, words).assign(salient_group=names[word_tests["salient_group"]])
    if context.file_min_group:
        cells = sample.complementary_cells
        context.record_withheld_cells("complementary", WithheldCells(0, len(cells)), options.min_group)
        table = table[~pd.MultiIndex.from_frame(table[["stimulus", "group"]]).isin(cells)]
        table = table[table.groupby(["stimulus", "reaction"])["respondents"].transform("sum") > 0]
        word_tests = word_tests.merge(table[["stimulus", "reaction"]].drop_duplicates())
    stimulus_tests = _decode_words(stimulus_tests, words).sort_values("p_value", kind="stable", ignore_index=True)
    if len(cut_stimuli := stimulus_tests["stimulus"][stimulus_tests["is_cut"]]):
        context.remarks.append(
            f"The groups' lists differ in length or number for {format_list(sorted(cut_stimuli), 5)}, which by itself "
            "can change S. There, the tests compare lists cut to equal lengths; S and its interval use every answer."
        )
    word_tests = word_tests.sort_values(["q_value", "statistic"], ascending=[True, False], ignore_index=True)
    tests = GroupTests(word_tests, stimulus_tests, sample.model, sample.groups, sample.study_groups, options.min_group)
    return table.reset_index(drop=True), tests


def _decode_words(table: pd.DataFrame, words: pd.Index) -> pd.DataFrame:
    return table.assign(**{name: words[table[name]] for name in ("stimulus", "reaction") if name in table})


def _sort_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The sort is stable, so reactions with equal S stay in the order of their codes."""
    return table.sort_values(["stimulus", "group", "smiths_s"], ascending=[True, True, False], ignore_index=True)


def _describe_lists(answers: pd.DataFrame) -> list[str]:
    """Return the remarks on repeated lists, and on positions that are not 1, 2, 3 and so on."""
    units = index_units(answers)
    lists = combine_codes(units, answers["list_number"].to_numpy())
    positions = answers["position"].to_numpy()
    remarks = []
    if lists.max() > units.max():
        remarks.append(
            "Some people gave several lists. Each person counts once, with the mean salience of their lists."
        )
    if (rank_answers(lists, positions) != positions).any():
        remarks.append(
            "Some lists have gaps or ties in their positions. The remaining answers were ranked without gaps, and tied "
            "ones share their mean rank."
        )
    return remarks
