"""The stored or computed theme of each reaction, and the sums over themes."""

import dataclasses
import functools
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.analyses.answers.property_names import get_property_label
from assocnet.analyses.answers.property_values import get_word_values, read_table_sample
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.lists.themes_findings import ThemeSources
from assocnet.analyses.options import SUGGESTED_TEXT_MODEL
from assocnet.analyses.prose.phrases import format_model_name
from assocnet.analyses.snapshot import Snapshot
from assocnet.analytics.sufficiency import has_multiple_answers
from assocnet.analytics.themes.discovery import describe_missing_themes
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import join_quoted
from assocnet.core.responses import UNASSIGNED_LABEL
from assocnet.graph.schema import EDGES, NODES
lazy from assocnet.analytics.themes import discovery
lazy from assocnet.analytics.themes.theme_valence import find_valence_name, get_answer_valences
lazy from assocnet.graph.migrations import has_corrected_themes
lazy from assocnet.loaders.resources.text_model import encode_texts


def summarize_themes(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each theme in the table of `find_themes`, and one for each stimulus's unassigned reactions."""
    weights = table["count"].where(table["stability"].notna(), 0)
    summary = (
        table.assign(weight=weights, weighted=weights * table["stability"])
        .groupby(["stimulus", "theme", "label", "share"], dropna=False)
        .agg(reactions=("count", "size"), answers=("count", "sum"), weight=("weight", "sum"), total=("weighted", "sum"))
    )
    stabilities = summary["total"] / summary["weight"]
    return summary[["reactions", "answers"]].assign(stability=stabilities).reset_index()


def select_largest_themes(summary: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return one stimulus's `count` largest themes, a row that sums any others, and the row of unassigned reactions."""
    summary = summary.iloc[np.lexsort((-summary["share"], summary["theme"].isna()))]
    others = summary.dropna(subset="theme").iloc[count:]
    if len(others) < 2:  # a single theme takes no more space than a sum
        return summary
    sums = {name: others[name].sum() for name in ("share", "reactions", "answers")}
    row = others.iloc[:1].assign(**sums, label=f"{len(others)} smaller themes", theme=pd.NA, stability=np.nan)
    return pd.concat([summary.iloc[:count], row.astype(summary.dtypes), summary[summary["theme"].isna()]])


def assign_themes(
    context: AnalysisContext, text_model: str | None, seed: int, stimulus: str | None = None
) -> pd.DataFrame:
    """Return the word codes `stimulus` and `reaction`, `theme` and `label` of each reaction to a stimulus with themes.

    A stimulus's unassigned reactions form one further theme. No attribute is used but those of the selection. A
    selection of positions, such as the first answers, gets the themes of the same respondents' whole lists.
    """
    positions = context.selection.positions.conditions
    conditions = tuple(item for item in context.selection.conditions if item not in positions)
    selection = dataclasses.replace(context.selection, conditions=conditions)  # keeps any disclosure control
    whole_lists = AnalysisContext(context.snapshot.unfiltered, selection)
    table = tabulate_themes(whole_lists, stimulus, text_model, seed)
    context.remarks += whole_lists.remarks
    numbers = table["theme"].fillna(table.groupby("stimulus")["theme"].transform("max") + 1)
    return table.assign(theme=numbers.astype(int))[["stimulus", "reaction", "theme", "label"]]


def tabulate_themes(context: AnalysisContext, stimulus: str | None, text_model: str | None, seed: int) -> pd.DataFrame:
    """Return the stored themes where they apply, and compute the others. The words are codes."""
    snapshot = context.snapshot
    stimuli = _select_stimuli(context, stimulus)
    stored = _get_stored_themes(snapshot)
    stored = stored[stored["stimulus"].isin(stimuli)]
    edited = stored[stored["source"] == "table"]
    if text_model is not None and len(edited):
        names = join_quoted(snapshot.words[edited["stimulus"].unique()])
        context.remarks.append(f"The themes of {names} are those of the build's theme table, not of the text model.")
    if context.selection or not has_corrected_themes(context.settings):
        stored = stored[:0]
    elif text_model is not None or seed != snapshot.settings["seed"]:
        stored = edited
    table = stored[list(discovery.COLUMN_TYPES)]
    if len(missing_stimuli := np.setdiff1d(stimuli, stored["stimulus"])):
        # A text model's vectors depend, in their last digits, on which words are encoded together.
        key = ("themes", context.selection, text_model and stimulus, text_model, seed)
        cached_tables: dict[int, pd.DataFrame] = snapshot.get_cached(key, dict)
        if len(new_stimuli := np.setdiff1d(missing_stimuli, list(cached_tables))):
            computed = _compute_themes(context, text_model, seed, new_stimuli, edited)
            tables = dict(iter(computed.groupby("stimulus")))
            cached_tables |= dict.fromkeys(new_stimuli.tolist(), computed[:0]) | tables
        table = pd.concat([table, *(cached_tables[code] for code in missing_stimuli)])
    if table.empty:
        raise _create_no_themes_error(context, text_model)
    if len(absent_stimuli := snapshot.words[np.setdiff1d(stimuli, table["stimulus"])]):
        too_few_note = f"There are too few different reactions to {join_quoted(absent_stimuli)} for themes."
        context.remarks.append(too_few_note if text_model else describe_missing_themes(absent_stimuli))
    return _add_unassigned(context, table)


def find_default_themes(context: AnalysisContext, stimulus: int, keeps_edited: bool) -> pd.DataFrame:
    """Return the themes that a stimulus has without a theme table, or with that of the build if `keeps_edited`."""
    stored = _get_stored_themes(context.snapshot)
    stored = stored[stored["stimulus"] == stimulus]
    is_edited = (stored["source"] == "table").any()
    if len(stored) and (keeps_edited if is_edited else has_corrected_themes(context.settings)):
        return stored
    if not has_lists(context):
        return stored[:0]
    return _compute_themes(context, None, context.settings["seed"], np.array([stimulus]), stored[:0])


def find_theme_sources(
    context: AnalysisContext, table: pd.DataFrame, text_model: str | None, seed: int
) -> ThemeSources:
    """Return what the themes in `table`, a result of `tabulate_themes`, were made from."""
    snapshot = context.snapshot
    stored = _get_stored_themes(snapshot)
    edited_stimuli = np.intersect1d(stored["stimulus"][stored["source"] == "table"], table["stimulus"])
    path = snapshot.settings.get("theme_table")
    valence_names = filter(None, map(find_valence_name, [snapshot.answer_measures, snapshot.word_properties]))
    return ThemeSources(
        edited_stimuli=snapshot.words[edited_stimuli].tolist(),
        table_name=Path(path).name if path else None,
        text_model=text_model and format_model_name(text_model),
        valence_names=[*dict.fromkeys(map(get_property_label, valence_names))],
        has_lists=text_model is None or has_lists(context),
        seed=seed,
    )


def _add_unassigned(context: AnalysisContext, table: pd.DataFrame) -> pd.DataFrame:
    """Add the other reactions to the stimuli of `table`, so that each one's shares total 1, and sort the rows."""
    stimuli = table["stimulus"].unique()
    pairs = context.get_counts().matrix[stimuli].tocoo()
    rows = pd.DataFrame({"stimulus": stimuli[pairs.row], "reaction": pairs.col, "count": pairs.data}, dtype="int64")
    totals = rows.groupby("stimulus")["count"].transform("sum")
    rows = rows[rows.merge(table[["stimulus", "reaction", "theme"]], "left")["theme"].isna()]
    rows = rows.assign(
        label=UNASSIGNED_LABEL, share=rows.groupby("stimulus")["count"].transform("sum") / totals[rows.index]
    )
    table = pd.concat([table.astype({"theme": "Int64"}), rows])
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
    context: AnalysisContext, text_model: str | None, seed: int, stimuli: np.ndarray, edited: pd.DataFrame
) -> pd.DataFrame:
    answers = list_valence_answers(context)
    if text_model is None and not has_lists(context):
        stimuli = np.intersect1d(stimuli, edited["stimulus"])
    encode = None if text_model is None else functools.partial(encode_texts, text_model)
    answers = answers[answers["stimulus"].isin(stimuli)]
    return discovery.tabulate_themes(answers, context.snapshot.words, seed, encode, edited)


def list_valence_answers(context: AnalysisContext) -> pd.DataFrame:
    """Return the selected answers with their `valence`, from the study's ratings and word properties."""
    snapshot = context.snapshot
    if snapshot.is_aggregated:
        answers = discovery.expand_counts(context.get_counts())
    else:
        rating_name = find_valence_name(snapshot.answer_measures)
        responses = context.get_responses("position", "list_number", *filter(None, [rating_name]))
        answers = discovery.list_answers(responses, rating_name)
    word_values = None
    sample = pd.Series()
    if name := find_valence_name(snapshot.word_properties):
        word_values = get_word_values(context, name)
        sample = read_table_sample(context, name)
    return answers.assign(valence=get_answer_valences(answers, snapshot.words, word_values, sample))


def _get_stored_themes(snapshot: Snapshot) -> pd.DataFrame:
    return snapshot.unfiltered.get_cached("stored themes", lambda: _read_stored_themes(snapshot))


def _read_stored_themes(snapshot: Snapshot) -> pd.DataFrame:
    themes = snapshot.store.read_nodes("ReactionTheme", list(NODES["ReactionTheme"])).to_pandas()
    members = snapshot.store.read_keyed_edges(
        "IN_THEME", EDGES["IN_THEME"], ("Word", "ReactionTheme"), None
    ).to_pandas()
    table = members.merge(themes, left_on="to", right_on="id").rename(columns={"map_x": "x", "map_y": "y"})
    table["stimulus"] = snapshot.words.get_indexer(table["stimulus"])
    table["reaction"] = snapshot.words.get_indexer(table["from"])
    return table.astype(discovery.COLUMN_TYPES)


def has_lists(context: AnalysisContext) -> bool:
    return not context.snapshot.is_aggregated and has_multiple_answers(context.get_responses())


def _create_no_themes_error(context: AnalysisContext, text_model: str | None) -> InsufficientDataError:
    if text_model is not None:
        return InsufficientDataError("Themes can't be found: there are too few different reactions.")
    reason = "from one answer a person, or without respondent ids"
    if has_lists(context):
        reason = "because the lists hold no evidence of them: no group of reactions replicates better than by chance"
    return InsufficientDataError(
        t"Themes can't be found {reason}. A text model can group the reactions instead. To use one, pass "
        t"{OptionRef('text_model', SUGGESTED_TEXT_MODEL)}."
    )
