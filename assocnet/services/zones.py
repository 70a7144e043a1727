"""The prototypical analysis of one stimulus."""

from typing import Any, NamedTuple

import pandas as pd

from assocnet.analytics.sufficiency import MIN_MULTIPLE_ANSWER_SHARE, has_multiple_answers
from assocnet.config.zones import ZonesOptions
from assocnet.core.errors import InputError, InsufficientDataError, UnknownNameError, format_list
from assocnet.core.messages import OptionRef
from assocnet.services.context import AnalysisContext
from assocnet.services.exclusions import format_size
lazy from assocnet.analytics.themes.lists import index_lists
lazy from assocnet.analytics.themes.zones import classify_zones
lazy from assocnet.core.responses import DATASET, Responses


class StimulusAnalysis(NamedTuple):
    """A table about one stimulus, the items that it adds to the result's `attrs`, and a sentence that states them."""

    table: pd.DataFrame
    attrs: dict[str, Any]
    summary: str


def select_stimulus(context: AnalysisContext, text: str | None, requirement: str) -> tuple[str, Responses]:
    """Return a stimulus's stored form and its selected answers. `text` may be None if there is only one stimulus.

    Raise InsufficientDataError, with the clause `requirement`, unless people gave several answers to it.
    """
    if context.snapshot.is_aggregated:
        raise InsufficientDataError(f"{requirement}, and this graph holds only aggregated counts.")
    responses = context.get_responses("position", "list_number")
    if names := context.snapshot.aggregated_datasets:
        is_aggregated = responses.answers[DATASET].isin(names).to_numpy()
        if is_aggregated.all():
            raise InsufficientDataError(f"{requirement}, and these data sets hold only aggregated counts.")
        responses = responses.select_rows(context.exclude_answers(responses, is_aggregated, "aggregated counts"))
    stimuli = responses.words[responses.counts.is_stimulus]
    if text is None and len(stimuli) != 1:
        raise InputError(t"Name a stimulus with {OptionRef('stimulus')}. Choose from: {format_list(stimuli)}.")
    spellings = stimuli if text is None else context.snapshot.iterate_spellings(text)
    if (stimulus := next((word for word in spellings if word in stimuli), None)) is None:
        raise UnknownNameError("stimulus", text, stimuli)
    responses = responses.select_rows(responses.answers["stimulus"].to_numpy() == responses.words.get_loc(stimulus))
    if responses.respondent_count and not has_multiple_answers(responses):
        raise InsufficientDataError(
            f"{requirement}, and over {1 - MIN_MULTIPLE_ANSWER_SHARE:.0%} of the people have only one answer to "
            f"{stimulus!r}. `norms` lists its reactions."
        )
    return stimulus, responses


def has_repeated_lists(responses: Responses) -> bool:
    """Return whether a respondent has several lists among the answers to one stimulus."""
    answers = responses.answers.dropna(subset="respondent")
    return bool(index_lists(answers).max(initial=-1) >= (responses.respondent_count or 0))


def compute_zones(context: AnalysisContext, options: ZonesOptions) -> StimulusAnalysis:
    """Return the zone of each frequent reaction, with the minimum count and the two cuts."""
    requirement = "Zones need the positions of several answers from each person"
    stimulus, responses = select_stimulus(context, options.stimulus, requirement)
    if responses.answers["position"].nunique() < 2:
        raise InsufficientDataError(
            t"{requirement}, and all answers to {stimulus!r} have the same position. If people gave several, build "
            t"with {OptionRef('respondent')} or {OptionRef('position')}."
        )
    table, min_count, count_cut, position_cut = classify_zones(responses.answers, options.min_count)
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
    summary = (
        f"{format_size(attrs)}. The {len(table):,} reactions with a count of {min_count:,} or more are "
        f"{table['count'].sum() / len(responses.answers):.0%} of the answers. "
        f"Frequent: count ≥ {count_cut:.3f}. Early: mean position < {position_cut:.3f}."
    )
    return StimulusAnalysis(table.assign(reaction=responses.words[table["reaction"]]), attrs, summary)
