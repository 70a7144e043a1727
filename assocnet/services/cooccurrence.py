"""The co-occurrence of one stimulus's reactions, and the chaining from its first answers to its second."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from assocnet.config.zones import DEFAULT_CHAINING_MIN_COUNT, CooccurrenceOptions
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.services.context import AnalysisContext
from assocnet.services.exclusions import format_size
from assocnet.services.zones import StimulusAnalysis, has_repeated_lists, select_stimulus
lazy from assocnet.analytics.themes.chaining import compute_chaining, pair_first_answers
lazy from assocnet.analytics.themes.cooccurrence import compute_tree, count_cooccurrences
lazy from assocnet.analytics.themes.lists import find_merged_lists
lazy from assocnet.core.responses import Responses

_REPEATED_PAIRS_REMARK = "Some people gave several lists. A pair must stand in one list, and counts once for a person."
_REPEATED_CHAINING_REMARK = (
    "Some people gave several lists, which are not independent. The test uses each person's earliest list that has a "
    "first and a second answer."
)


class CooccurrenceAnalysis(NamedTuple):
    """The requested table. For unordered pairs, also what the figure of their tree needs."""

    result: StimulusAnalysis
    reaction_counts: pd.Series | None = None
    get_tree: Callable[[], pd.DataFrame] | None = None


def compute_cooccurrences(context: AnalysisContext, options: CooccurrenceOptions) -> CooccurrenceAnalysis:
    """Return the pairs of a stimulus's reactions, their tree, or the chaining tests."""
    if options.tree and options.ordered:
        raise InputError(
            t"{OptionRef('tree', True)} can't be used with {OptionRef('ordered', True)}: a tree is undirected."
        )
    requirement = "Co-occurrence needs several answers from each person"
    stimulus, responses = select_stimulus(context, options.stimulus, requirement)
    if not responses.respondent_count:
        raise InsufficientDataError(
            t"{requirement}, and the answers to {stimulus!r} have no respondent ids. Build with "
            t"{OptionRef('respondent')}."
        )
    responses = _drop_merged_lists(context, stimulus, responses)
    if has_repeated_lists(responses):
        context.remarks.append(_REPEATED_CHAINING_REMARK if options.ordered else _REPEATED_PAIRS_REMARK)
    if options.ordered:
        min_count = options.min_count or DEFAULT_CHAINING_MIN_COUNT
        return CooccurrenceAnalysis(_run_chaining(stimulus, responses, min_count))
    words = responses.words
    pairs, reaction_counts, min_count = count_cooccurrences(responses.answers, options.min_count)
    answer_count = int(responses.answers["respondent"].count())
    attrs = {"stimulus": stimulus, "respondents": responses.respondent_count, "answers": answer_count}
    summary = (
        f"{format_size(attrs)}. The {len(reaction_counts):,} reactions that {min_count:,} or more people gave form "
        f"{len(pairs):,} pairs."
    )
    if anonymous_count := len(responses.answers) - answer_count:
        summary += f" Answers left out for lack of a respondent id: {anonymous_count:,}."
    if isolated_count := len(reaction_counts) - pd.concat([pairs["reaction"], pairs["other"]]).nunique():
        summary += f" Reactions in no pair: {isolated_count:,}."

    def get_tree() -> pd.DataFrame:
        return _decode_pairs(compute_tree(pairs), words)

    table = get_tree() if options.tree else _decode_pairs(pairs, words)
    if options.tree:
        summary += f" The tree has {len(table):,} of the pairs, with a total weight of {table['respondents'].sum():,}."
    result = StimulusAnalysis(table, attrs | {"min_count": min_count}, summary)
    return CooccurrenceAnalysis(result, reaction_counts.set_axis(words[reaction_counts.index]), get_tree)


def _drop_merged_lists(context: AnalysisContext, stimulus: str, responses: Responses) -> Responses:
    """Omit the people with several lists that have no numbers. Raise InsufficientDataError if they are the majority."""
    is_merged = find_merged_lists(responses.answers)
    if not is_merged.any():
        return responses
    merged_count = responses.answers["respondent"][is_merged].nunique()
    if 2 * merged_count > (responses.respondent_count or 0):
        raise InsufficientDataError(
            t"Most people gave several lists of answers to {stimulus!r}, and the graph does not record which answer is "
            t"in which. Build it again, from rows in the order of answering or with a column that numbers the lists."
        )
    context.remarks.append("Left out the people with several lists that the graph does not tell apart.")
    return responses.select_rows(~is_merged)


def _run_chaining(stimulus: str, responses: Responses, min_count: int) -> StimulusAnalysis:
    sequences = pair_first_answers(responses.answers)
    if sequences.empty:
        raise InsufficientDataError(
            f"Chaining needs one answer at position 1 and one at position 2, which nobody has for {stimulus!r}."
        )
    table, candidate_count = compute_chaining(sequences, min_count)
    attrs = {
        "stimulus": stimulus,
        "respondents": len(sequences),
        "answers": 2 * len(sequences),
        "min_count": min_count,
        "candidate_pairs": candidate_count,
    }
    summary = (
        f"{len(sequences):,} of {responses.respondent_count:,} people gave one first and one second answer. Of "
        f"{candidate_count:,} possible pairs of answers that {min_count:,} or more gave at that position, "
        f"{len(table):,} occur and {(table['q_value'] <= 0.05).sum():,} have q ≤ 0.05."
    )
    return StimulusAnalysis(_decode_pairs(table, responses.words), attrs, summary)


def _decode_pairs(table: pd.DataFrame, words: pd.Index) -> pd.DataFrame:
    return table.assign(**{name: words[table[name]] for name in ("reaction", "other")})
