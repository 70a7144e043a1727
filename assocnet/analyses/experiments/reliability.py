"""Split-half reliability, and the sample size that a pilot calls for."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, override

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import (
    Advice,
    AnalysisContext,
    Figure,
    FigureStyle,
    Result,
    Task,
    register_analysis,
    table_property,
)
from assocnet.analyses.experiments.plan import ALPHA, POWER, Alpha, Power, describe_test
from assocnet.analyses.groups.compare import compare_groups
from assocnet.analyses.options import (
    BuildSeed,
    ComparedProperty,
    ComparesThemes,
    Groups,
    MinGroup,
    OneAnswerEach,
    TextModel,
)
from assocnet.analyses.prose.phrases import add_details, format_people, format_stimuli, join_clauses
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import FROM_BUILD, Option, split_commas
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_count, format_p_value, join_quoted, quote_text
lazy from assocnet.analyses.experiments.reliability_figure import plot_reliability
lazy from assocnet.analyses.experiments.reliability_tables import StudyReliability
lazy from assocnet.analyses.groups.comparison import get_comparison
lazy from assocnet.analytics.norms.reliability import MIN_RESPONDENTS, ReliabilityCurves, Trials
lazy from assocnet.analytics.planning.pilot import MAX_PILOT_MULTIPLE, Outcome, PilotTest, create_pilot
lazy from assocnet.core.progress import track_progress
lazy from assocnet.core.responses import DATASET
lazy from assocnet.core.tables import DataFrame

_SIZE_COLUMNS = ["respondents_needed", "low", "high"]


class Reliability(DescribedResult):
    """The split-half reliability of each stimulus and of the study. Its figure sets it against the sample size."""

    details: StudyReliability

    @table_property
    def table(self) -> DataFrame:
        """The table of `Network.estimate_reliability`."""
        return self.details.table

    @table_property
    def overall(self) -> DataFrame:
        """One row, with the median `respondents`, the mean `reliability`, and the size needed for that mean.

        Columns
        -------
        stimuli, stimuli_at_target: The number of stimuli, and of those that reach the target
        """
        return self.details.overall

    @table_property
    def curve(self) -> DataFrame:
        """Each stimulus's reliability at 10, 20, 50, … respondents. The first rows, `(all stimuli)`, have the mean.

        Columns
        -------
        is_extrapolated: Whether the size exceeds that of the study
        """
        return self.details.curve

    @property
    def verdict(self) -> str:
        """The study's result in words."""
        return self.details.verdict

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_reliability(style, self.details)


@register_analysis(
    "reliability",
    Task.EXPERIMENT,
    examples=[{"target": 0.9, "plot": "reliability.png"}, {"where": "position=1", "show": "curve"}],
    advice=[Advice(61, "says whether there are enough respondents")],
    title="Reliability",
    needs=["respondents"],
)
def estimate_reliability(
    context: AnalysisContext,
    target: Annotated[
        float, Option("The reliability for which to find the sample size.", minimum=0.01, maximum=0.999, metavar="R")
    ] = 0.8,
    splits: Annotated[
        int | None,
        Option(
            "Number of random splits into halves.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text="1000, and down to 50 in a large study",
        ),
    ] = None,
    seed: BuildSeed = FROM_BUILD,
) -> Reliability:
    """Estimate each stimulus's split-half reliability, and the respondents needed for a target.

    Columns
    -------
    stimulus, respondents
    reliability: The reliability of the stimulus's reaction counts
    respondents_needed: The total needed for the target; missing beyond 100 times the present sample

    Notes
    -----
    The respondents or, without ids, the answers are split into random halves. The correlation of the halves' reaction
    counts gets the Spearman-Brown correction.

    Raises
    ------
    If no stimulus has 4 respondents.

    Examples
    --------
    >>> table = net.estimate_reliability(target=0.9)
    >>> (table["respondents_needed"] <= table["respondents"]).tolist() == (table["reliability"] >= 0.9).tolist()
    True
    """
    counts = context.get_counts()
    if not counts.matrix.nnz:
        raise InsufficientDataError(f"There are no answers for {context.selection}.")
    if has_ids := bool(context.snapshot.build.get("respondents") and context.get_responses().respondent_count):
        responses = context.get_responses()
        trials = Trials.from_responses(responses)
        has_anonymous_answers = responses.answers["respondent"].isna().any()
    else:
        trials = Trials.from_counts(counts)
        has_anonymous_answers = True
    if has_anonymous_answers:
        unit = ", and each counts as one respondent" if counts.asked is None else ""
        context.remarks.append(f"Answers without a respondent id are split as if independent{unit}.")
    if omitted_count := counts.omitted_singletons.sum():
        context.remarks.append(
            f"These norms omit {format_count(omitted_count, 'answer')} given once. Each counts as a new reaction."
        )
    if len(context.snapshot.datasets) > 1 and DATASET not in context.selection.attributes:
        context.remarks.append(f"The data sets are pooled. Select one by the attribute {DATASET}.")
    curves = ReliabilityCurves(trials, splits, seed)
    if not curves.is_estimable.any():
        raise InsufficientDataError(
            f"Reliability needs a stimulus with {MIN_RESPONDENTS} or more respondents, and there is none."
        )
    if small_count := np.count_nonzero(~curves.is_estimable):
        context.remarks.append(
            f"There is no value for {format_stimuli(int(small_count))} with fewer than {MIN_RESPONDENTS} respondents."
        )
    study = StudyReliability(curves, counts.words[trials.stimuli], target)
    return Reliability(study, study.describe_findings, lambda: study.describe_methods(has_ids, seed))


@register_analysis(
    "reliability",
    Task.EXPERIMENT,
    examples=[{"by": "gender", "power": 0.8}],
    title="Sample size from this pilot",
    needs=["groups"],
    main_options=["power"],
)
def estimate_sample_size(
    context: AnalysisContext,
    by: Annotated[
        Sequence[str],
        Option("Plan a study that compares the groups of this attribute.", parse=split_commas, metavar="ATTRIBUTE"),
    ],
    groups: Groups = (),
    property: ComparedProperty = None,
    themes: ComparesThemes = False,
    text_model: TextModel = None,
    power: Power = POWER,
    alpha: Alpha = ALPHA,
    top: Annotated[int, Option("Plan for this many stimuli, those that differ most clearly.", minimum=1)] = 10,
    min_group: MinGroup = MIN_GROUP,
    seed: BuildSeed = FROM_BUILD,
    one_answer_each: OneAnswerEach = FROM_BUILD,
) -> Result:
    """Plan the group size at which `compare` would detect a difference, with this study as the pilot.

    Columns
    -------
    stimulus
    groups, respondents, q_value: The pilot's numbers of groups and of people, and its q-value
    respondents_needed: The size of each group; missing with q > .05
    low, high: A 90% interval of the size that has exactly `power`. A missing `high` is unbounded
    is_capped: Whether the pilot is weak, so that the size is for the difference that five times the pilot would detect

    Notes
    -----
    The size allows for the pilot's uncertainty, so that at least four plans in five reach the stated power. Where it is
    missing or capped, a plan from the smallest difference that matters is better.

    Raises
    ------
    If the comparison is a trend or is paired, or if fewer than two groups have `min_group` respondents.

    Examples
    --------
    >>> net.estimate_sample_size("gender", top=1)["stimulus"].item() in ("evening", "holiday", "work")
    True
    """
    comparison = get_comparison(context, compare_groups.model.from_arguments(vars(context.options)))
    model, answers = comparison.sample.model, comparison.sample.answers
    if model.is_trend:
        raise InputError(
            t"Sample sizes are for groups, and {model.attributes[0]} is a number with many values. Give ranges such "
            t"as 18..25 with {OptionRef('groups')}."
        )
    if model.is_paired or comparison.sample.between_groups is not None:
        raise InputError(
            f"Sample sizes are for independent groups, and most respondents are in several groups of "
            f"{' × '.join(model.attributes)}."
        )
    outcome: Outcome = "property" if model.property else "themes" if model.is_of_themes else "reactions"
    tested = comparison.tests.tests.dropna().sort_values(["p_value", "effect"], ascending=[True, False], kind="stable")
    if len(tested) > top:
        context.remarks.append(f"Of {len(tested):,} stimuli, the plan covers the {top:,} with the clearest difference.")
    discovery_count = int((tested["q_value"] <= 0.05).sum())
    threshold = 0.05 * discovery_count / len(tested)  # Benjamini and Hochberg's, for the p-values
    selected_share = top / max(discovery_count, top)
    rows = []
    for test in track_progress(list(tested.head(top).itertuples()), "stimuli", min(len(tested), top)):
        stimulus_answers = answers[answers["stimulus"] == test.Index]
        size = create_pilot(stimulus_answers, outcome, seed).estimate_sample_size(
            power, alpha, PilotTest(test.p_value, test.permutations, threshold, selected_share)
        )
        stimulus = context.snapshot.words[test.Index]
        rows.append((stimulus, stimulus_answers["group"].nunique(), test.respondents, test.q_value, *size))
    table = pd.DataFrame(rows, columns=["stimulus", "groups", "respondents", "q_value", *_SIZE_COLUMNS, "is_capped"])
    context.remarks += _describe_plans(table)
    table = table.astype(dict.fromkeys(_SIZE_COLUMNS, "Int64"))
    difference = f"difference by {' × '.join(model.attributes)} in {model.property or outcome}"
    return DescribedResult(table, lambda: _describe_sizes(table, difference, describe_test(power, alpha)))


def _describe_sizes(table: pd.DataFrame, difference: str, test: str) -> Iterator[str]:
    """`difference` names what is compared, and `test` is a result of `describe_test`."""

    def format_row(row: Any) -> str:
        details = [f"pilot of {format_people(row.respondents)}, {format_p_value(row.q_value, 'q')}"]
        if pd.notna(row.high):
            details.insert(0, f"90% interval {row.low:,} to {row.high:,}")
        text = f"{row.respondents_needed:,} respondents for {quote_text(row.stimulus)}"
        return add_details(text, *details, *["capped, so the true need may be higher"] * row.is_capped)

    is_planned = table["respondents_needed"].notna()
    if is_planned.any():
        sizes = join_clauses(map(format_row, table[is_planned].itertuples()))
        yield f"To detect the {difference} {test}, each group of a new study needs {sizes}."
    if not is_planned.all():
        rows = table[~is_planned]
        yield (
            f"The pilot gives no sample size for {join_quoted(rows['stimulus'])}, where the {difference} may be chance "
            f"({'lowest ' if len(rows) > 1 else ''}{format_p_value(rows['q_value'].min(), 'q')})."
        )


def _describe_plans(table: pd.DataFrame) -> list[str]:
    """Say what the sizes mean, and what to do where the pilot gives a capped size or none."""
    sentences = ["The sizes are for each group, and allow for the pilot's uncertainty."]
    capped = table["stimulus"][table["is_capped"]]
    unplanned = table["stimulus"][table["respondents_needed"].isna()]
    if len(capped):
        sentences.append(
            f"For {join_quoted(capped, 3)}, the pilot can't exclude a much smaller difference, so the size is capped: "
            f"it is for the difference that about {MAX_PILOT_MULTIPLE} times the pilot would detect."
        )
    if len(unplanned):
        sentences.append(
            f"For {join_quoted(unplanned, 3)}, the difference may be chance, so only the lower bound `low` is given."
        )
    if len(capped) or len(unplanned):
        sentences.append(
            "For these, state the smallest difference that matters and plan from that (the command `plan`, or "
            "`plan_sample_size` in Python), or enlarge the pilot."
        )
    return sentences
