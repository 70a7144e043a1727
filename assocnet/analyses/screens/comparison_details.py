"""What a study offers to compare, and one stimulus's tables from a comparison's own sample."""

from typing import NamedTuple

import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.core.selection import format_value
from assocnet.graph.migrations import find_stored_form
lazy from assocnet.analyses.groups.attributes import is_quantity_column
lazy from assocnet.analyses.groups.comparison import AttributeComparison
lazy from assocnet.core.responses import DATASET

_TREND_COLUMNS = ["reaction", "respondents", "share", "direction", "slope", "z"]


class AttributeSummary(NamedTuple):
    """An attribute's stored name and its sorted values."""

    name: str
    values: list[str]
    is_numeric: bool
    is_trend_by_default: bool


class StimulusDetails(NamedTuple):
    """One stimulus's part of a comparison."""

    stimulus: str
    omission: str  # why it was not tested, or empty if it was
    sizes: pd.DataFrame  # `group`, `respondents` and `answers`; empty for a trend
    reactions: dict[str, pd.DataFrame]  # for each group: `reaction` or `theme`, `count` and `share`
    estimates: pd.DataFrame | None  # the slopes of a trend, or the means of a property


def summarize_attribute(context: AnalysisContext, name: str) -> AttributeSummary:
    """Return the values of an attribute, and how `compare` treats it."""
    attribute = context.find_attribute(name)
    column = context.get_responses(attribute).answers[attribute]
    values = [*map(format_value, sorted(column.dropna().unique().tolist()))]
    is_numeric = context.snapshot.attribute_types[attribute] != "text"
    return AttributeSummary(attribute, values, is_numeric, is_quantity_column(column))


def describe_stimulus(context: AnalysisContext, comparison: AttributeComparison, word: str) -> StimulusDetails:
    """Return tables of exactly the answers that entered the test of a stimulus."""
    stimulus = find_stored_form(word, comparison.sample.stimuli, "stimulus")
    model = comparison.sample.model
    test = comparison.table.set_index("stimulus").loc[stimulus]
    is_tested = test.verdict != "not tested"
    answers = comparison.select_answers(stimulus)
    sizes = answers.groupby("group")["person"].agg(respondents="nunique", answers="size").reset_index()
    omission = "" if is_tested else f"“{stimulus}” was not tested, because {_explain_omission(comparison, len(sizes))}."
    outcome_name = "theme" if model.is_of_themes else "reaction"
    if comparison.withheld_cells:
        codes = pd.Index(comparison.tests.groups).get_indexer(comparison.list_largest_groups(stimulus))
        answers = answers[answers["group"].isin(codes)]
        sizes = sizes[sizes["group"].isin(codes)]
    estimates = None
    if is_tested and (model.property or model.is_trend):
        estimates = comparison.list_drivers([stimulus]).drop(columns="stimulus")
        if not model.property:
            estimates = estimates[_TREND_COLUMNS].rename(columns={"reaction": outcome_name})
    reactions = {}
    if model.is_trend:  # a row for each value would have cells that disclosure control has not checked
        sizes = sizes[:0]
    elif not model.property:
        reactions = _count_reactions(comparison, answers, outcome_name, _list_imputed_groups(context, comparison))
    return StimulusDetails(stimulus, omission, comparison.tests.decode_columns(sizes), reactions, estimates)


def _list_imputed_groups(context: AnalysisContext, comparison: AttributeComparison) -> list[str]:
    if comparison.sample.model.attributes != [DATASET]:
        return []
    unlisted = context.get_responses().unlisted
    return [name for name in comparison.tests.groups if name in unlisted and unlisted[name].singletons.any()]


def _explain_omission(comparison: AttributeComparison, group_count: int) -> str:
    model = comparison.sample.model
    if group_count > 1:
        return f"{' × '.join(model.attributes)} does not vary among comparable respondents"
    if model.is_trend:
        return f"too few people with different values of {model.attributes[0]} answered it"
    within = f" within the same {' and '.join(model.strata)}" if model.strata else ""
    return f"fewer than two groups have enough people who answered it{within}"


def _count_reactions(
    comparison: AttributeComparison, answers: pd.DataFrame, column_name: str, imputed_groups: list[str]
) -> dict[str, pd.DataFrame]:
    table = answers.groupby(["group", "reaction"]).size().reset_index(name="count")
    table["share"] = table["count"] / table.groupby("group")["count"].transform("sum")
    table = table.sort_values(["group", "count"], ascending=[True, False], kind="stable")
    table = comparison.tests.decode_columns(table).rename(columns={"reaction": column_name})
    if not comparison.sample.model.is_of_themes:
        table = table[(table["count"] > 1) | ~table["group"].isin(imputed_groups)]
    groups = table.groupby("group", sort=False)
    return {str(name): rows.drop(columns="group").reset_index(drop=True) for name, rows in groups}
