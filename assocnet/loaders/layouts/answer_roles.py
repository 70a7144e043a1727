"""Find the respondent, the position and further answers in a table of single answers, by names and values."""

import re
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from assocnet.core import numbers
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.loaders import categorical
from assocnet.loaders.layouts.columns import MEASUREMENT_NAME, WEIGHT_NAME
from assocnet.loaders.layouts.table_sample import TableSample
from assocnet.loaders.privacy import contains_personal_data

_RESPONDENT_NAME = re.compile(
    "(worker|subj|particip|partecip|respond|proband|teilnehm|informant|prolific|user|person).*|subs?|sid|ps|pp|ppt|ppn"
    "|pid|uid|vpn?|versuchsperson|proefpersoon|suje[ti].*|uczestnik|испытуем.*|участник.*|респондент.*|被试.*|参加者.*"
)
_IDENTIFIER_NAME = re.compile(".*id|code|codigo|session|token|код")
_DESIGN_NAME = re.compile(
    "block|list.*|cond.*|group|wave|batch|hit|set|dataset|study|version|item|cue|stim.*|question|task|experiment|model"
)
_ORDER_NAME = re.compile(
    ".*(order|num|number|nummer|position)|pos|no|nr|numero|seq.*|serial|index|idx|slot|ord|orde[nm]|ordre|ordine"
    "|reihenfolge|volgorde|порядок|номер|顺序"
)
_TRIAL_NAME = re.compile("trial|step|row|id")
_ANSWER_NAME = re.compile(
    "(response|answer|reaction|assoc|asso[zc]ia|antwo+r|respuesta|resposta|reponse|ответ|реакци|ассоциаци).*"
    "|resp|r|second|third"
)
_ANNOTATION_NAME = re.compile(
    "type|categor.*|class|code|lemma|stem|transl.*|english|en|pos|correct.*|expected|previous|prev|comments?|notes?"
)
_DATE_PATTERN = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d:\d\d")


def find_named_respondent(sample: TableSample, free_indices: list[int]) -> int | None:
    """Return a column of codes whose name contains a word such as "worker", if its values fit respondent ids."""
    candidates = [
        index
        for index in free_indices
        if sample.match_name(index, _RESPONDENT_NAME) and _has_codes(sample, index) and _could_be_ids(sample, index)
    ]
    # "participants" and "subjects" are also names of counts, whose values are scattered over the rows.
    candidates = [
        index
        for index in candidates
        if sample.get_numbers(index) is None
        or not (
            sample.header.normalised_names[index].endswith(("ts", "rs", "ns")) or sample.match_name(index, WEIGHT_NAME)
        )
        or _has_respondent_structure(sample, index)
    ]
    return max(candidates, key=sample.count_distinct, default=None)


def list_respondent_candidates(sample: TableSample, free_indices: list[int]) -> list[int]:
    """Return the columns whose values group the rows as respondent ids do, the one with the most values first."""
    candidates = [
        index
        for index in free_indices
        if _could_be_ids(sample, index)
        and not sample.match_name(index, _DESIGN_NAME)
        and not contains_personal_data(sample.list_values(index))
        and (_has_respondent_structure(sample, index) or sample.match_name(index, _RESPONDENT_NAME))
        and (sample.get_numbers(index) is None or _has_respondent_structure(sample, index))
        and not _could_be_sorted_counts(sample, index)
    ]
    return sorted(candidates, key=sample.count_distinct, reverse=True)


def _could_be_sorted_counts(sample: TableSample, index: int) -> bool:
    """Return whether a column is numeric in a table without a repeated pair. Sorted counts form blocks as ids do."""
    is_aggregated = sample.row_count >= 20 and sample.compute_repeat_share(*sample.pair_indices) == 0
    is_named = sample.match_name(index, _RESPONDENT_NAME) or sample.match_name(index, _IDENTIFIER_NAME)
    return is_aggregated and not is_named and sample.get_numbers(index) is not None


def is_certain_respondent(sample: TableSample, index: int) -> bool:
    """Return whether a candidate holds codes, as opposed to names or a few levels of a condition."""
    return _has_codes(sample, index) and (
        sample.count_distinct(index) >= 5 or sample.match_name(index, _IDENTIFIER_NAME)
    )


def create_respondent_error(sample: TableSample, candidates: list[int]) -> InputError:
    """Return the error for columns that could hold respondent ids."""
    labels = [sample.get_label(index) for index in candidates]
    return InputError(
        t"{sample.header.location}: column {labels[0]!r} groups the rows as respondent ids do. If it identifies "
        t"respondents, pass {OptionRef('respondent', labels[0])}; if not, pass {OptionRef('ignore', labels[:1])}."
    )


def _has_codes(sample: TableSample, index: int) -> bool:
    values = sample.list_values(index)
    return 2 * sum(bool(re.search(r"\d", value)) and " " not in value for value in values) > len(values)


def _could_be_ids(sample: TableSample, index: int) -> bool:
    """Return False for a column of measurements, dates, conditions or properties of the words."""
    values = sample.list_values(index)
    if len(values) < 2 or sample.match_name(index, MEASUREMENT_NAME) or _DATE_PATTERN.search(values[0]):
        return False
    if sample.get_numbers(index) is not None and sample.get_integers(index) is None:
        return False
    has_several_stimuli = sample.count_distinct(sample.stimulus_index) > 1
    return (
        sample.compute_repeat_share(index, *sample.pair_indices) <= 0.1
        and not (has_several_stimuli and sample.is_determined_by(index, sample.stimulus_index))
        and not sample.is_determined_by(index, sample.reaction_index, min_repeats=2)
    )


def _has_respondent_structure(sample: TableSample, index: int) -> bool:
    """Return whether the column's values form blocks of rows, or are crossed evenly with the stimuli."""
    ids = sample.compute_groups(index)
    id_count = sample.count_distinct(index)
    if sample.row_count < 2 * id_count:
        return False
    stimulus_count = sample.count_distinct(sample.stimulus_index)
    cell_sizes = np.bincount(sample.compute_groups(index, sample.stimulus_index))
    spans_stimuli = stimulus_count == 1 or len(cell_sizes) >= 1.5 * id_count
    if np.count_nonzero(np.diff(ids)) + 1 <= 1.1 * id_count:
        return spans_stimuli
    has_even_cells = np.bincount(cell_sizes).max() >= 0.9 * len(cell_sizes)
    if sample.get_numbers(index) is None and _has_codes(sample, index) and id_count >= 5:
        return spans_stimuli
    is_crossed = stimulus_count > 1 and len(cell_sizes) >= 0.8 * id_count * stimulus_count
    has_even_totals = np.bincount(np.bincount(ids)).max() >= 0.8 * id_count
    # A trial number changes exactly when the stimulus does.
    is_trial_number = ((np.diff(ids) != 0) <= (np.diff(sample.compute_groups(sample.stimulus_index)) != 0)).mean() > 0.9
    is_balanced = is_crossed or (has_even_totals and spans_stimuli and not is_trial_number)
    return bool(is_balanced and has_even_cells and id_count >= 5)


def check_named_position(sample: TableSample, index: int, respondent_index: int | None) -> str | None:
    """Return why a column with the name of a position is none, or None if its values agree."""
    positions = categorical.parse_numbers(sample.get_column(index), numbers.parse_position)
    if np.isnan(positions).sum() > len(positions) / 2:
        # Labels that differ within a list, such as "first" and "second", are an order that the parser must report.
        keys = [sample.stimulus_index, *([] if respondent_index is None else [respondent_index])]
        is_order = respondent_index is not None and not sample.is_determined_by(index, *keys, min_repeats=0)
        return None if is_order else "its values are not integers"
    if respondent_index is None or sample.count_distinct(respondent_index, index) == sample.count_distinct(
        respondent_index
    ):
        return None
    lists = sample.compute_groups(respondent_index, sample.stimulus_index)
    is_trial_number = (pd.Series(positions).groupby(lists).min() > 1).mean() >= 0.5 and sample.is_determined_by(
        sample.stimulus_index, respondent_index, index, min_repeats=0
    )
    return "it numbers the stimuli, not the answers to one stimulus" if is_trial_number else None


def find_position(sample: TableSample, free_indices: list[int], respondent_index: int | None) -> int | None:
    """Return the column that numbers each respondent's answers to a stimulus.

    Raises InputError if a column does so but could be another ranking, and contradicts the order of the rows.
    """
    indices = [index for index in free_indices if _get_positions(sample, index) is not None]
    if not indices:
        return None
    if respondent_index is None:
        lists = sample.compute_groups(sample.stimulus_index)
        indices = [index for index in indices if sample.match_name(index, _ORDER_NAME)]
    else:
        lists = sample.compute_groups(respondent_index, sample.stimulus_index)
    sequential_indices = [index for index in indices if _is_sequential(sample, index, lists)]
    permuted_indices = [
        index for index in indices if index not in sequential_indices and _is_permutation(sample, index, lists)
    ]
    named_indices = [index for index in sequential_indices + permuted_indices if sample.match_name(index, _ORDER_NAME)]
    if selected_indices := named_indices or sequential_indices:
        return selected_indices[0]
    permuted_indices = [index for index in permuted_indices if not sample.match_name(index, MEASUREMENT_NAME)]
    if len(permuted_indices) == 1 and _is_row_order_arbitrary(sample, lists):
        return permuted_indices[0]
    labels = [sample.get_label(index) for index in permuted_indices]
    if labels:
        raise InputError(
            t"{sample.header.location}: {format_list(map(repr, labels))} numbers each respondent's answers to a "
            t"stimulus in another order than the rows. If that is the order of answering, pass "
            t"{OptionRef('position', labels[0])}; if the rows are in that order, pass {OptionRef('ignore', labels)}."
        )
    return None


def _is_row_order_arbitrary(sample: TableSample, lists: np.ndarray) -> bool:
    """Return whether the rows of each list are scattered over the table, or sorted by the reaction."""
    reactions = categorical.map_values(sample.get_column(sample.reaction_index), str.casefold)
    steps = pd.Series(reactions.codes).groupby(lists).diff().dropna()
    is_scattered = (np.diff(lists) == 0).sum() < len(steps) / 2
    return len(steps) >= 10 and bool(is_scattered or (steps >= 0).mean() > 0.95)


def _get_positions(sample: TableSample, index: int) -> np.ndarray | None:
    """Return the column as positions from 1, or None unless every row has one and the smallest is 0 or 1."""
    values = sample.list_values(index)
    if len(values) < 2 or any(numbers.parse_position(value) is None for value in values):
        return None
    positions = categorical.parse_numbers(sample.get_column(index), numbers.parse_position)
    return positions + 1 - positions.min() if positions.min() <= 1 else None  # the minimum is NaN if a row has none


def _is_sequential(sample: TableSample, index: int, lists: np.ndarray) -> bool:
    """Return whether the column counts up from 1 in the rows of each list. A list may be repeated or have gaps."""
    positions = pd.Series(_get_positions(sample, index))
    steps = positions.groupby(lists).diff()
    is_first = steps.isna()
    is_continued = (steps == 1) | ((positions == 1) & (steps < 0))
    return bool(
        (steps == 1).any() and (positions[is_first] == 1).mean() >= 0.8 and is_continued[~is_first].mean() >= 0.9
    )


def _is_permutation(sample: TableSample, index: int, lists: np.ndarray) -> bool:
    """Return whether the column numbers the rows of each list from 1, in any order. Some lists may have gaps."""
    statistics = pd.Series(_get_positions(sample, index)).groupby(lists).agg(["size", "nunique", "max"])
    long_lists = statistics[statistics["size"] > 1]
    min_complete_share = 0.3 if sample.match_name(index, _ORDER_NAME) else 0.7
    return bool(
        (long_lists["nunique"] == long_lists["size"]).mean() >= 0.9
        and (statistics["max"] == statistics["size"]).mean() >= min_complete_share
    )


def find_repetition(
    sample: TableSample, free_indices: list[int], respondent_index: int, position_index: int | None
) -> int | None:
    """Return the column, such as a session or a list number, that separates a respondent's lists for one stimulus.

    It explains why a respondent has one position several times or, without `position_index`, one reaction.
    """
    keys = (respondent_index, sample.stimulus_index)
    repeated_index = sample.reaction_index if position_index is None else position_index
    repeat_share = sample.compute_repeat_share(*keys, repeated_index)
    if repeat_share < 0.05:
        return None
    lists = sample.compute_groups(*keys)
    order = np.argsort(lists, kind="stable")
    for index in free_indices:
        sublists = sample.compute_groups(index, *keys)[order]
        sublist_count = sample.count_distinct(index, *keys)
        is_separated = position_index is not None or np.count_nonzero(np.diff(sublists)) + 1 == sublist_count
        explains_repeats = sample.compute_repeat_share(index, *keys, repeated_index) < repeat_share / 4
        if is_separated and explains_repeats and 2 * sublist_count <= sample.row_count:
            return index
    return None


def find_sequence(sample: TableSample, free_indices: list[int], respondent_index: int) -> int | None:
    """Return a running number, such as a trial number, by which each list's rows are consecutive but not sorted."""
    lists = sample.compute_groups(respondent_index, sample.stimulus_index)
    for index in free_indices:
        values = sample.get_integers(index)
        if values is None or np.isnan(values).any() or sample.compute_repeat_share(index, respondent_index) > 0:
            continue
        groups = pd.Series(values).groupby(lists)
        is_consecutive = (groups.max() - groups.min() + 1 == groups.size()).mean() >= 0.8
        is_named = sample.match_name(index, _ORDER_NAME) or sample.match_name(index, _TRIAL_NAME)
        if is_named and is_consecutive and (groups.diff() < 0).any():
            return index
    return None


def check_further_answers(sample: TableSample, free_indices: list[int], respondent_index: int | None) -> None:
    """Raise InputError if an unused column looks like a further answer to the stimulus."""
    labels = [sample.get_label(index) for index in free_indices if is_further_answer(sample, index, respondent_index)]
    if labels:
        reaction_label = sample.get_label(sample.reaction_index)
        raise InputError(
            t"{sample.header.location}: {format_list(map(repr, labels))} could hold further answers besides "
            t"{reaction_label!r}. To read them, pass {OptionRef('reaction', [reaction_label, *labels])}; "
            t"if they are no answers, pass {OptionRef('ignore', labels)}."
        )


def is_further_answer(sample: TableSample, index: int, respondent_index: int | None) -> bool:
    """Return whether column `index` holds words that could be answers and are no form of the reaction."""
    values = sample.list_values(index)
    word_count = sum(not re.search(r"[\d{<@]", value) and len(value.split()) <= 3 for value in values)
    if 2 * word_count <= len(values) or sample.match_name(index, _ANNOTATION_NAME):
        return False
    key_indices = [*sample.pair_indices, *([] if respondent_index is None else [respondent_index])]
    if any(sample.is_determined_by(index, key_index, min_repeats=3) for key_index in key_indices):
        return False
    table = pd.DataFrame(
        {
            name: categorical.map_values(sample.get_column(column_index), lambda text: text.strip().casefold())
            for name, column_index in [
                ("stimulus", sample.stimulus_index),
                ("reaction", sample.reaction_index),
                ("other", index),
            ]
        }
    ).astype("str")
    filled = table[~table["other"].isin(["", "na"])]
    word_pairs = filled[["other", "reaction"]].head(200).to_numpy()
    if 2 * sum(SequenceMatcher(None, other[:50], word[:50]).ratio() > 0.7 for other, word in word_pairs) >= len(
        filled.head(200)
    ):
        return False  # a raw, corrected or lemmatised form of the reaction
    if (filled["other"] == filled["stimulus"]).mean() >= 0.5:
        return False
    pairs = pd.MultiIndex.from_frame(table[["stimulus", "reaction"]])
    if pd.MultiIndex.from_frame(filled[["stimulus", "other"]]).isin(pairs).mean() >= 0.2:
        return True
    is_varied = 3 * filled["other"].nunique() >= filled["reaction"].nunique()
    return is_varied and sample.match_name(index, _ANSWER_NAME) and not sample.match_name(index, MEASUREMENT_NAME)
