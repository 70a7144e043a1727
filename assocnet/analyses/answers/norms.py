"""Association strengths."""

from collections.abc import Collection
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Result, Suggestion, Task, register_analysis
from assocnet.analyses.options import GroupBy, MinGroup, Words
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import Option, as_list
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.answers import norms_findings
lazy from assocnet.analyses.disclosure import list_shown_groups, tabulate_groups
lazy from assocnet.analyses.snapshot import Snapshot
lazy from assocnet.analytics.norms.respondents import compute_respondent_statistics
lazy from assocnet.analytics.norms.strengths import compute_strengths
lazy from assocnet.analytics.numerics.intervals import compute_wilson_interval, correct_singleton_bounds
lazy from assocnet.core.responses import Counts, Responses


@register_analysis(
    "norms",
    Task.ANSWERS,
    examples=[{"words": "work", "where": ["gender=female", "age=18..25"]}, {"words": "work", "where": "position=1"}],
    advice=[Advice(0, "lists each stimulus's reactions, with intervals")],
    title="Reactions to each stimulus",
    main_options=["by", "reverse", "top"],
    suggestions=[Suggestion("The strongest reactions", {"top": 10})],
)
def get_norms(
    context: AnalysisContext,
    *words: Words,
    reverse: Annotated[bool, Option("List the stimuli that evoke each word most strongly, not its reactions.")] = False,
    top: Annotated[int | None, Option("Maximum number of rows for each word.", minimum=1)] = None,
    by: GroupBy = None,
    min_group: MinGroup = MIN_GROUP,
) -> Result:
    """List the reactions to each stimulus, the strongest first.

    Columns
    -------
    group, stimulus, reaction, count
    forward: count over the answers to the stimulus or, where the norms state it, over the people asked about it
    backward: forward of the reverse pair; empty if the reaction was never a stimulus
    low: Lower end of the 95% interval of forward: Wilson's, with the respondent as the unit where there are ids
    high: Upper end of that interval
    respondents: How many people gave this reaction to this stimulus at least once
    respondent_share: respondents over the people who answered the stimulus. Unlike forward, it counts people
    respondent_low: Lower end of the 95% Wilson interval of respondent_share
    respondent_high: Upper end of that interval

    Notes
    -----
    A pair's forward strength is its count over the people asked, where the data says, or else over the answers to
    its stimulus. Its interval is a score interval (Wilson 1927), with the respondent as the unit where there are ids.

    Raises
    ------
    If a word was never a stimulus or, with `reverse`, never a reaction.

    Examples
    --------
    >>> net.norms("doctor", top=2)["reaction"].tolist()
    ['nurse', 'hospital']
    """
    role = "reaction" if reverse else "stimulus"
    stored_words = find_stored_words(context, as_list(words))
    table = tabulate_pairs(context, stored_words, role, top, by, min_group)
    check_words_occur(context, stored_words, table, role)
    unit = find_strength_unit(context)
    return DescribedResult(
        table,
        lambda: norms_findings.describe_norms(table, role, unit, top, by),
        lambda: norms_findings.describe_norms_methods(table, unit, by, min_group),
    )


_STORED_PAIRS_CYPHER = """
    MATCH (s:Word{stimulus})-[a:ASSOCIATES]->(r:Word{reaction}) WHERE s.code IS NOT NULL AND r.code IS NOT NULL
    RETURN s.text AS stimulus, r.text AS reaction, a.count AS `count`, a.forward AS forward, a.backward AS backward,
           coalesce(s.asked, s.answers) AS total, s.code AS stimulus_code, r.code AS reaction_code"""
_ASKED_CYPHER = "MATCH (w:Word) WHERE w.asked IS NOT NULL RETURN w.asked LIMIT 1"
_MAX_QUERIED_WORDS = 20  # up to this many, one query for each word is faster than reading all pairs
_MAX_QUERIED_ANSWER_SHARE = 0.2  # above this share, reading all answers is faster than querying those of some stimuli
_OPPOSITE_ROLE = {"stimulus": "reaction", "reaction": "stimulus"}


def tabulate_pairs(
    context: AnalysisContext,
    words: list[str],
    role: str,
    top: int | None = None,
    by: str | None = None,
    min_group: int = MIN_GROUP,
) -> pd.DataFrame:
    """Return the pairs whose `role` column is one of `words`, the strongest first and with their intervals."""
    snapshot = context.snapshot
    has_respondents = bool(snapshot.build.get("respondents"))

    def rank_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
        order = [role, "forward", "count", _OPPOSITE_ROLE[role]]
        pairs = pairs.sort_values(order, ascending=[True, False, False, True])
        return (pairs.groupby(role, sort=False).head(top) if top else pairs).reset_index(drop=True)

    def tabulate_responses(responses: Responses) -> pd.DataFrame:
        pairs = rank_pairs(_list_pairs(responses.counts, words, role))
        if snapshot.aggregated_datasets:
            return _add_intervals(pairs, _append_unlisted_answers(responses) if responses.respondent_count else None)
        return _add_intervals(pairs, responses.answers if has_respondents else None)

    if by:
        return tabulate_groups(list_shown_groups(context, by, min_group), tabulate_responses)
    has_mixed_rows = has_respondents and snapshot.aggregated_datasets
    if 0 < len(words) <= _MAX_QUERIED_WORDS and not context.selection and not has_mixed_rows:
        pairs = rank_pairs(_query_pairs(snapshot, words, role))
        return _add_intervals(pairs, _read_answers(snapshot, pairs) if has_respondents else None)
    if has_respondents:
        return tabulate_responses(context.get_responses())
    return _add_intervals(rank_pairs(_list_pairs(context.get_counts(), words, role)), None)


def find_strength_unit(context: AnalysisContext) -> norms_findings.Unit:
    """Return what the denominators of the selection's forward strengths count."""
    snapshot = context.snapshot
    if not snapshot.is_aggregated and not snapshot.aggregated_datasets:
        return norms_findings.ANSWERS
    if context.selection:
        has_asked = context.get_counts().asked is not None
    else:
        has_asked = snapshot.get_cached("has asked", lambda: bool(snapshot.store.run_query(_ASKED_CYPHER, {})[1]))
    if not has_asked:
        return norms_findings.ANSWERS
    return norms_findings.PEOPLE_ASKED if snapshot.is_aggregated else norms_findings.MIXED_UNITS


def _query_pairs(snapshot: Snapshot, words: list[str], role: str) -> pd.DataFrame:
    cypher = _STORED_PAIRS_CYPHER.format(**{role: " {text: $word}", _OPPOSITE_ROLE[role]: ""})
    table = pd.concat([snapshot.store.query_dataframe(cypher, {"word": word}) for word in words])
    integer_types = dict.fromkeys(["count", "total", "stimulus_code", "reaction_code"], int)
    return table.astype({"forward": float, "backward": float, **integer_types})


def _list_pairs(counts: Counts, words: list[str], role: str) -> pd.DataFrame:
    """Return the same columns as `_query_pairs`."""
    table = compute_strengths(counts)
    if words:
        table = table[table[role].isin(counts.words.get_indexer(words))]
    codes = {f"{end}_code": table[end] for end in _OPPOSITE_ROLE}
    texts = {end: counts.words[table[end]] for end in _OPPOSITE_ROLE}
    return table.assign(total=counts.denominator[table["stimulus"]], **codes, **texts)


def _read_answers(snapshot: Snapshot, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return at least the answers to the stimuli of `pairs`, from the cheaper source."""
    stimuli = pairs.drop_duplicates("stimulus")
    if stimuli.empty:
        return pd.DataFrame({"stimulus": [], "reaction": [], "respondent": pd.Categorical([])})
    if snapshot.has_responses(()) or stimuli["total"].sum() > _MAX_QUERIED_ANSWER_SHARE * snapshot.build["answers"]:
        return snapshot.get_responses().answers
    return snapshot.read_stimulus_answers(stimuli["stimulus"].tolist())


def _append_unlisted_answers(responses: Responses) -> pd.DataFrame:
    """Return the answers, and a row with a placeholder reaction for each person asked who has no listed answer."""
    counts = responses.counts
    stimuli = np.repeat(np.arange(len(counts.words)), np.maximum(counts.denominator - counts.answers, 0))
    answers = responses.answers[["stimulus", "reaction", "respondent"]]
    no_ids = pd.Series(None, range(len(stimuli)), answers["respondent"].dtype)
    return pd.concat(
        [answers, pd.DataFrame({"stimulus": stimuli, "reaction": len(counts.words), "respondent": no_ids})]
    )


def _add_intervals(pairs: pd.DataFrame, answers: pd.DataFrame | None) -> pd.DataFrame:
    """Replace the helper columns of `pairs` by the intervals. Without `answers`, each answer is a sampling unit."""
    table = pairs.drop(columns=["total", "stimulus_code", "reaction_code"])
    if answers is None:
        counts, totals = (pairs[name].to_numpy(float) for name in ("count", "total"))
        low, high = compute_wilson_interval(counts, totals)
        return table.assign(low=correct_singleton_bounds(low, counts / totals, counts), high=high)
    codes = (pairs[f"{end}_code"].to_numpy() for end in ("stimulus", "reaction"))
    return table.join(compute_respondent_statistics(answers, *codes))


def find_stored_words(context: AnalysisContext, words: Collection[str]) -> list[str]:
    """Return the distinct stored spellings of `words`. A long list is looked up in memory, not with one query each."""
    snapshot = context.snapshot

    def find_spelling(text: str) -> str:
        if len(words) > _MAX_QUERIED_WORDS:
            for spelling in snapshot.iterate_spellings(text):
                if spelling in snapshot.words:
                    return spelling
        return str(snapshot.find_word(text, allow_external=True)["text"])

    return list(dict.fromkeys(map(find_spelling, words)))


def check_words_occur(context: AnalysisContext, words: list[str], table: pd.DataFrame, role: str) -> None:
    if not words or not (absent_words := set(words).difference(table[role].unique())):
        return
    word = min(absent_words)
    context.snapshot.find_word(word)  # raises for a word that is not in the graph at all
    if context.withheld_cell_count:
        raise InputError(
            t"{word!r} is not a {role} in any cell that can be shown. {context.withheld_note} "
            t"The minimum is {OptionRef('min_group')}."
        )
    scope = " in these groups" if "group" in table else f" for {context.selection}" if context.selection else ""
    reverse = OptionRef("reverse", True)
    advice = t"without {reverse} gives what it evokes" if role == "reaction" else t"with {reverse} gives what evokes it"
    raise InputError(t"{word!r} was never a {role}{scope}. `norms` {advice}.")
