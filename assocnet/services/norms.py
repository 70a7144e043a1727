"""Association norms: strengths, the statistics of stimuli and reactions, and likely misspellings."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.intervals import compute_wilson_interval, correct_singleton_bounds
from assocnet.config.norms import (
    MisspellingsOptions,
    NeighbourhoodOptions,
    NormsOptions,
    ReactionsOptions,
    StimuliOptions,
)
from assocnet.core.errors import InputError
from assocnet.core.messages import Message, OptionRef
from assocnet.services.context import AnalysisContext
from assocnet.services.disclosure import list_shown_groups, tabulate_by_group, tabulate_groups
from assocnet.services.snapshot import Snapshot
lazy from assocnet.analytics.norms.respondents import compute_respondent_statistics
lazy from assocnet.analytics.norms.spelling import find_misspellings
lazy from assocnet.analytics.norms.strengths import (
    compute_stimulus_statistics,
    compute_strengths,
    count_reactions,
    find_common_sample_sizes,
)
lazy from assocnet.core.responses import Counts, Responses
lazy from assocnet.loaders.resources.lemmas import create_dictionary_check

_STORED_PAIRS_CYPHER = """
    MATCH (s:Word{stimulus})-[a:ASSOCIATES]->(r:Word{reaction}) WHERE s.code IS NOT NULL AND r.code IS NOT NULL
    RETURN s.text AS stimulus, r.text AS reaction, a.count AS `count`, a.forward AS forward, a.backward AS backward,
           coalesce(s.asked, s.answers) AS total, s.code AS stimulus_code, r.code AS reaction_code"""
_MAX_QUERIED_WORDS = 20  # up to this many, one query for each word is faster than reading all pairs
_MAX_QUERIED_ANSWER_SHARE = 0.2  # above this share, reading all answers is faster than querying those of some stimuli
_OPPOSITE_ROLE = {"stimulus": "reaction", "reaction": "stimulus"}


class WordAssociations(NamedTuple):
    """A word's reactions (`forward`) and the stimuli that evoke it (`backward`), the strongest first."""

    word: str
    forward: pd.DataFrame
    backward: pd.DataFrame


def get_norms(context: AnalysisContext, options: NormsOptions) -> pd.DataFrame:
    """Return the strengths of the pairs that the words take part in, or of all pairs."""
    role = "reaction" if options.reverse else "stimulus"
    words = _find_stored_words(context, options.words)
    table = _tabulate_pairs(context, words, role, options)
    _check_words_occur(context, words, table, role)
    return table


def get_word_associations(context: AnalysisContext, options: NeighbourhoodOptions) -> WordAssociations:
    """Return a word's associations in both directions."""
    word = context.snapshot.find_word(options.word)["text"]
    forward, backward = (
        _tabulate_pairs(context, [word], role, NormsOptions()).drop(columns=role) for role in ("stimulus", "reaction")
    )
    return WordAssociations(word, forward, backward)


def get_stimulus_statistics(context: AnalysisContext, options: StimuliOptions) -> pd.DataFrame:
    """Return each stimulus's set size, share of singletons, entropy and coverage. Groups get equal sample sizes."""
    sample_sizes = np.full(len(context.snapshot.words), options.sample_size) if options.sample_size else None
    if options.by is None:
        table = compute_stimulus_statistics(context.get_counts(), sample_sizes)
        if not context.selection:
            table = _add_non_answers(context.snapshot, table)
    else:
        groups = list_shown_groups(context, options.by, options.min_group)
        common_sizes = find_common_sample_sizes([group.counts for group in groups.values()])
        sample_sizes = common_sizes if sample_sizes is None else sample_sizes
        table = tabulate_groups(
            groups, lambda group: compute_stimulus_statistics(group.counts, sample_sizes, is_normed=common_sizes > 0)
        )
        if "omitted_singletons" in table:
            table["omitted_singletons"] = table["omitted_singletons"].fillna(0).astype(np.int64)
    words = _find_stored_words(context, options.words)
    _check_words_occur(context, words, table, "stimulus")
    return table[table["stimulus"].isin(words)].reset_index(drop=True) if words else table


def get_reaction_frequencies(context: AnalysisContext, options: ReactionsOptions) -> pd.DataFrame:
    """Return the reactions over all stimuli, the most frequent first."""
    return tabulate_by_group(
        context, options.by, options.min_group, lambda counts: count_reactions(counts).iloc[: options.top]
    )


def suggest_corrections(context: AnalysisContext, options: MisspellingsOptions) -> pd.DataFrame:
    """Return rare answers that are a small edit away from a frequent answer to the same stimulus."""
    if options.language:
        return find_misspellings(context.get_counts(), create_dictionary_check(options.language))
    context.remarks.append("There is no dictionary, so some of these will be real words.")
    context.advice.append(Message(t"To use one, pass {OptionRef('language')}."))
    return find_misspellings(context.get_counts(), lambda word: False)


def _add_non_answers(snapshot: Snapshot, table: pd.DataFrame) -> pd.DataFrame:
    """Add the stored counts `unknown` and `missing` to a table of all stimuli, if the build has any."""
    stored = snapshot.store.read_nodes("Word", ["unknown_answers", "missing_answers"])
    unknown, missing = (column.fill_null(0).to_numpy()[snapshot.counts.is_stimulus] for column in stored.columns)
    return table.assign(unknown=unknown, missing=missing) if unknown.any() or missing.any() else table


def _tabulate_pairs(context: AnalysisContext, words: list[str], role: str, options: NormsOptions) -> pd.DataFrame:
    """Return the pairs whose `role` column is one of `words`, the strongest first and with their intervals."""
    snapshot = context.snapshot
    has_respondents = bool(snapshot.build.get("respondents"))

    def rank_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
        order = [role, "forward", "count", _OPPOSITE_ROLE[role]]
        pairs = pairs.sort_values(order, ascending=[True, False, False, True])
        return (pairs.groupby(role, sort=False).head(options.top) if options.top else pairs).reset_index(drop=True)

    def tabulate_responses(responses: Responses) -> pd.DataFrame:
        pairs = rank_pairs(_list_pairs(responses.counts, words, role))
        if snapshot.aggregated_datasets:
            return _add_intervals(pairs, _append_unlisted_answers(responses) if responses.respondent_count else None)
        return _add_intervals(pairs, responses.answers if has_respondents else None)

    if options.by:
        return tabulate_groups(list_shown_groups(context, options.by, options.min_group), tabulate_responses)
    has_mixed_rows = has_respondents and snapshot.aggregated_datasets
    if 0 < len(words) <= _MAX_QUERIED_WORDS and not context.selection and not has_mixed_rows:
        pairs = rank_pairs(_query_pairs(snapshot, words, role))
        return _add_intervals(pairs, _read_answers(snapshot, pairs) if has_respondents else None)
    if has_respondents:
        return tabulate_responses(context.get_responses())
    return _add_intervals(rank_pairs(_list_pairs(context.get_counts(), words, role)), None)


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
    """Return the answers, and a row with a reaction that is no word for each person asked who has no listed answer."""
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


def _find_stored_words(context: AnalysisContext, words: Collection[str]) -> list[str]:
    """Return the distinct stored spellings of `words`. A long list is looked up in memory, not with one query each."""
    snapshot = context.snapshot

    def find_spelling(text: str) -> str:
        if len(words) > _MAX_QUERIED_WORDS:
            for spelling in snapshot.iterate_spellings(text):
                if spelling in snapshot.words:
                    return spelling
        return str(snapshot.find_word(text, allow_external=True)["text"])

    return list(dict.fromkeys(map(find_spelling, words)))


def _check_words_occur(context: AnalysisContext, words: list[str], table: pd.DataFrame, role: str) -> None:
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
