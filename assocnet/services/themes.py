"""Themes: groups of a stimulus's reactions that have a related meaning."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from assocnet.analytics.sufficiency import has_multiple_answers
from assocnet.config.themes import SUGGESTED_TEXT_MODEL, ThemesOptions
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
from assocnet.graph.schema import EDGES, NODES
from assocnet.services.context import AnalysisContext
from assocnet.services.snapshot import Snapshot
lazy from assocnet.analytics.themes import discovery
lazy from assocnet.loaders.resources.text_model import encode_texts

_MIN_STABILITY = 0.3  # of a stimulus's answers, on average; shuffled lists are below it


def get_themes(context: AnalysisContext, options: ThemesOptions) -> pd.DataFrame:
    """Return the themes of one stimulus or of each, with a row for each reaction."""
    table = _tabulate_themes(context, options)
    words = context.snapshot.words
    stabilities = discovery.compute_mean_stability(table, ["stimulus"])
    if len(unstable := stabilities.index[stabilities < _MIN_STABILITY]):
        context.remarks.append(
            f"The themes of {format_list(words[unstable], 5)} rarely replicate in halves of the respondents (mean "
            f"stability below {_MIN_STABILITY}), so interpret only their stable reactions."
        )
    return table.assign(stimulus=words[table["stimulus"]], reaction=words[table["reaction"]])


def summarise_themes(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each theme in a result of `get_themes`."""
    keys = ["stimulus", "theme", "label", "share"]
    summary = table.groupby(keys)["count"].agg(reactions="size", answers="sum")
    return summary.assign(stability=discovery.compute_mean_stability(table, keys)).reset_index()


def assign_themes(context: AnalysisContext, options: ThemesOptions) -> pd.DataFrame:
    """Return the word codes `stimulus` and `reaction`, `theme` and `label` of each reaction that has a theme.

    No attribute is used but those of the selection. A selection of positions, such as the first answers, gets the
    themes of the same respondents' whole lists.
    """
    positions = context.selection.positions.conditions
    conditions = tuple(item for item in context.selection.conditions if item not in positions)
    selection = dataclasses.replace(context.selection, conditions=conditions)  # keeps any disclosure control
    whole_lists = AnalysisContext(context.snapshot.unfiltered, selection)
    table = _tabulate_themes(whole_lists, options)
    context.remarks += whole_lists.remarks
    return table[["stimulus", "reaction", "theme", "label"]]


def _tabulate_themes(context: AnalysisContext, options: ThemesOptions) -> pd.DataFrame:
    """Return the stored themes where they apply, and compute the others. The words are codes."""
    snapshot = context.snapshot
    stimuli = _select_stimuli(context, options.stimulus)
    stored = snapshot.unfiltered.get_cached("stored themes", lambda: _read_stored_themes(snapshot))
    stored = stored[stored["stimulus"].isin(stimuli)]
    edited = stored[stored["source"] == "table"]
    if options.text_model is not None and len(edited):
        names = format_list(snapshot.words[edited["stimulus"].unique()], 5)
        context.remarks.append(f"The themes of {names} are those of the build's theme table, not of the text model.")
    if context.selection or options.text_model is not None or options.seed != snapshot.settings["seed"]:
        stored = edited[:0] if context.selection else edited
    table = stored[list(discovery.COLUMN_TYPES)]
    if len(missing_stimuli := np.setdiff1d(stimuli, stored["stimulus"])):
        key = ("themes", context.selection, repr(options))
        computed = snapshot.get_cached(key, lambda: _compute_themes(context, options, missing_stimuli, edited))
        table = pd.concat([table, computed])
    if table.empty:
        raise _create_no_themes_error(context, options)
    if len(absent_stimuli := np.setdiff1d(stimuli, table["stimulus"])):
        context.remarks.append(f"Too few answers for themes: {format_list(snapshot.words[absent_stimuli], 5)}.")
    return table.sort_values(
        ["stimulus", "theme", "count", "reaction"], ascending=[True, True, False, True], ignore_index=True
    )


def _select_stimuli(context: AnalysisContext, stimulus: str | None) -> np.ndarray:
    is_stimulus = context.get_counts().is_stimulus
    if stimulus is None:
        return np.flatnonzero(is_stimulus)
    code = context.find_word_code(stimulus)
    if not is_stimulus[code]:
        words = context.snapshot.words
        raise InputError(f"{words[code]!r} is not a stimulus. Choose from: {format_list(words[is_stimulus], 10)}.")
    return np.array([code])


def _compute_themes(
    context: AnalysisContext, options: ThemesOptions, stimuli: np.ndarray, edited: pd.DataFrame
) -> pd.DataFrame:
    if context.snapshot.is_aggregated:
        answers = discovery.expand_counts(context.get_counts())
    else:
        answers = discovery.list_answers(context.get_responses("position", "list_number"))
    if options.text_model is None and not _has_lists(context):
        stimuli = np.intersect1d(stimuli, edited["stimulus"])
    encode = None if options.text_model is None else functools.partial(encode_texts, options.text_model)
    answers = answers[answers["stimulus"].isin(stimuli)]
    return discovery.tabulate_themes(answers, context.snapshot.words, options.seed, encode, edited)


def _read_stored_themes(snapshot: Snapshot) -> pd.DataFrame:
    themes = snapshot.store.read_nodes("ReactionTheme", list(NODES["ReactionTheme"])).to_pandas()
    members = snapshot.store.read_keyed_edges(
        "IN_THEME", EDGES["IN_THEME"], ("Word", "ReactionTheme"), None
    ).to_pandas()
    table = members.merge(themes, left_on="to", right_on="id").rename(columns={"map_x": "x", "map_y": "y"})
    table["stimulus"] = snapshot.words.get_indexer(table["stimulus"])
    table["reaction"] = snapshot.words.get_indexer(table["from"])
    return table.astype(discovery.COLUMN_TYPES)


def _has_lists(context: AnalysisContext) -> bool:
    return not context.snapshot.is_aggregated and has_multiple_answers(context.get_responses())


def _create_no_themes_error(context: AnalysisContext, options: ThemesOptions) -> InsufficientDataError:
    if options.text_model is not None:
        return InsufficientDataError("Themes can't be found: there are too few different reactions.")
    reason = "from one answer a person, or without respondent ids"
    if _has_lists(context):
        reason = f"because too few reactions were given {discovery.MIN_COUNT} times or more in the same lists"
    return InsufficientDataError(
        t"Themes can't be found {reason}. To group the reactions by their text, pass "
        t"{OptionRef('text_model', SUGGESTED_TEXT_MODEL)}."
    )
