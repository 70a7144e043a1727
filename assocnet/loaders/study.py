"""Read a study's files, clean the answers, and encode the words as integers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.responses import Counts, Responses
from assocnet.core.text import normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning import attributes, duplicates, exclusions, missing_codes, positions, respondents, words
from assocnet.loaders.cleaning.balancing import find_surplus_entries
from assocnet.loaders.cleaning.converted_cells import note_converted_answers
from assocnet.loaders.cleaning.direction import resolve_direction
from assocnet.loaders.cleaning.identities import Roster, list_identities
from assocnet.loaders.cleaning.measures import parse_measures
from assocnet.loaders.cleaning.non_answers import count_non_answers, sum_by_word
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.layouts.entries import ATTRIBUTE_PREFIX, has_outcome, list_entries
from assocnet.loaders.layouts.grid import is_blank
from assocnet.loaders.layouts.layout import COLLECTION_KIND
from assocnet.loaders.privacy import contains_personal_ids
from assocnet.loaders.sources import STORE_FORMAT, Input, Source, find_sources
from assocnet.loaders.tally import Tally, tally_answers

_CODE_COLUMN = "missing_code"
_INTEGER_COLUMNS = ("line", "position", "count", "asked")
_OUTCOME_REASONS = {"unknown": "unknown word", "no_more": "no more answers", "timeout": "no answer in time"}


@dataclass(frozen=True)
class Study:
    """The cleaned data of a study, and the record of how it was read."""

    counts: Counts
    responses: Responses | None  # None for aggregated norms
    lemmas: dict[str, str]  # by stored word
    loaded_count: int  # the number of entries: rows, or cells in a sheet with several answers per row
    cleaning_log: CleaningLog
    reading_table: pd.DataFrame  # how each file was read: file, item, value, and the plan of each column
    roster: Roster = field(default_factory=Roster)
    tallies: dict[str, Tally] = field(default_factory=dict)  # by sheet name
    non_answers: dict[str, np.ndarray] = field(default_factory=dict)  # unknown and missing answers, by word code
    datasets: dict[str, dict[str, bool]] = field(default_factory=dict)  # `is_aggregated` and `is_undirected`
    dataset_rows: pd.DataFrame | None = None  # with data sets, the stored rows that `responses` was expanded from
    is_undirected: bool = False  # whether some pairs have no direction

    @property
    def cleaning_counts(self) -> dict[str, object]:
        """The numbers of loaded, dropped and changed entries."""
        return {
            "loaded": self.loaded_count,
            "dropped": self.cleaning_log.count_dropped(),
            "changed": +self.cleaning_log.change_counts,  # unary plus removes zero counts
        }


def load_study(inputs: Sequence[Input], options: ReadOptions, needs_identities: bool = False) -> Study:
    """Read, clean and encode the answers in `inputs`.

    The roster lists the respondents' identities only if `needs_identities` is true or an id is excluded.
    Raises InputError if a file is invalid or ambiguous, or if cleaning leaves no answer. The study may be empty if
    a collection lists withdrawals, because a build must then remove those answers from the graph.
    """
    cleaning_log = CleaningLog()
    entries, reading, roster, _ = read_entries(inputs, options, needs_identities, cleaning_log)
    all_ids = entries["respondent"].cat.categories
    entries = attributes.clean_attributes(entries, options, cleaning_log)
    entries = clean_answers(entries, reading, options, cleaning_log)
    is_aggregated = "count" in entries
    # Padding is evident only while the later positions are present.
    entries = mark_missing_codes(entries, missing_codes.find_missing_codes(entries, options, cleaning_log))
    # Screening uses only the answers that remain after the exclusions.
    exclusion_masks = find_excluded(entries, roster.listed_ids, options, cleaning_log)
    if roster.withdrawn_ids:  # an older export among the inputs has their answers
        exclusion_masks["withdrawn"] |= entries["respondent"].isin(roster.withdrawn_ids).to_numpy()
    roster = replace(roster, withdrawn_words=_list_unique_words(entries, exclusion_masks["withdrawn"], options))
    tallies = tally_answers(entries, exclusion_masks["withdrawn"], reading, roster.has_personal_ids)
    entries = cleaning_log.drop_entries(entries, exclusion_masks)
    entries, non_answer_table = _select_sample(entries, options, cleaning_log)
    if entries.empty and not roster.withdrawn_ids:
        raise create_empty_study_error(reading, cleaning_log)
    words.check_lengths(entries)
    entries, is_undirected = resolve_direction(entries, options, cleaning_log)
    stimulus_forms = entries["cue"]
    entries, lemmas = words.add_lemmas(entries, options, cleaning_log)
    vocabulary, stimulus_codes, reaction_codes = words.encode_words(entries)
    non_answers = sum_by_word(non_answer_table, stimulus_forms, stimulus_codes, len(vocabulary))
    records = (lemmas, len(entries), cleaning_log, reading, roster, tallies, non_answers)
    if is_aggregated:
        if names := attributes.list_attribute_names(entries):
            cleaning_log.add_note(
                f"Aggregated counts have no respondents, so they were summed over {format_list(names)}."
            )
        asked = None
        if "asked" in entries:
            asked = _count_asked(entries.assign(form=stimulus_forms, word=stimulus_codes), len(vocabulary))
        counts = Counts.from_pairs(vocabulary, stimulus_codes, reaction_codes, entries["count"].to_numpy(), asked)
        return Study(counts, None, *records, is_undirected=is_undirected)
    answers = {
        "stimulus": stimulus_codes,
        "reaction": reaction_codes,
        "respondent": _anonymise_ids(entries["respondent"].array, all_ids, roster, options, cleaning_log),
        "position": entries["position"].to_numpy(),
        "raw": categorical.remove_unused_categories(entries["raw"].array),
    }
    if "repetition" in entries:
        # Positions restart in each list, so they alone do not say which answers were adjacent.
        answers["list_number"] = positions.number_lists(entries["repetition"].array)
    for name in attributes.list_attribute_names(entries):
        column = entries[ATTRIBUTE_PREFIX + name]
        if column.notna().any():
            answers[name] = attributes.convert_attribute_type(name, column.array, options, cleaning_log)
    measures = parse_measures(entries, options, cleaning_log)
    responses = Responses(vocabulary, pd.DataFrame(answers | measures, copy=False), tuple(measures))
    return Study(responses.counts, responses, *records, is_undirected=is_undirected)


def create_empty_study_error(reading: pd.DataFrame, cleaning_log: CleaningLog) -> InputError:
    """Return the error for inputs without a usable answer."""
    names = format_list(reading["file"].unique())
    dropped = format_list(f"{count:,} {reason}" for reason, count in cleaning_log.count_dropped().items())
    if not cleaning_log.count_dropped() and set(reading["value"][reading["item"] == "layout"]) == {COLLECTION_KIND}:
        return InputError(f"There are no answers in {names} yet. Build again when a participant has answered.")
    return InputError(f"There are no answers in {names}. Rows dropped: {dropped}.")


def clean_answers(
    entries: pd.DataFrame, reading: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog
) -> pd.DataFrame:
    """Return a copy with the columns `cue`, `reaction` and, unless the entries are aggregated, `position`."""
    entries = words.clean_words(entries, options, cleaning_log)
    if "count" not in entries:
        entries = positions.mark_waves(entries, "position" in set(reading["item"]), cleaning_log)
        entries["position"] = positions.compute_positions(entries)
    elif options.positions:
        raise InputError(
            t"{OptionRef('positions')} needs a row for each answer, and this file holds aggregated counts."
        )
    return entries


def read_entries(
    inputs: Sequence[Input], options: ReadOptions, needs_identities: bool, cleaning_log: CleaningLog
) -> tuple[pd.DataFrame, pd.DataFrame, Roster, dict[str, str]]:
    """Return the entries of all inputs in one table, how each file was read, the roster, and the id of each alias."""
    answer_sources, respondent_sources = find_sources(inputs, options, cleaning_log)
    tables = []
    for source in answer_sources:
        cleaning_log.notes += source.layout.notes
        table = list_entries(source.sheet, source.layout, options, cleaning_log)
        if source.sheet.metadata.get("format") != STORE_FORMAT:
            note_converted_answers(source.sheet, table, cleaning_log)
        ids = categorical.map_values(_get_column_or_blanks(table, "respondent"), respondents.normalise_respondent_id)
        if options.positions and not len(ids.categories) and "position" not in table and "count" not in table:
            raise InputError(
                t"{source.sheet.name} has neither respondent ids nor positions, so {OptionRef('positions')} can't "
                t"order its answers. Name the column with {OptionRef('respondent')} or {OptionRef('position')}."
            )
        tables.append(table.assign(respondent=ids))
    if len(tables) > 1 and len(respondent_sources) > 1 and not options.shared_ids:
        names = format_list(source.sheet.name for source in respondent_sources)
        raise InputError(
            t"There are several tables of respondents: {names}. If an id is the same person in all the files, "
            t"pass {OptionRef('shared_ids', True)}; if not, give people distinct ids."
        )
    has_generated_ids = [not source.layout.has_respondent_ids for source in answer_sources]
    if options.shared_ids and all(has_generated_ids):
        raise InputError(
            t"{OptionRef('shared_ids')} needs a column of respondent ids. Name it with {OptionRef('respondent')}."
        )
    has_personal_ids = _has_personal_ids(tables, answer_sources + respondent_sources)
    cleaning_log.are_ids_replaced = has_personal_ids and not options.respondent
    if has_personal_ids and options.respondent:
        cleaning_log.add_note(
            t"The respondent ids appear to be personal data. The graph keeps them, because "
            t"{OptionRef('respondent')} names their column."
        )
    tables, copies = duplicates.drop_duplicates(tables, answer_sources, options, cleaning_log)
    are_ids_shared = options.shared_ids or bool(respondent_sources)
    id_aliases = respondents.disambiguate_respondent_ids(
        tables, has_generated_ids, are_ids_shared, copies, cleaning_log
    )
    entries = _concatenate_entries(tables)
    for source in respondent_sources:
        entries = respondents.join_respondent_table(entries, source.sheet, source.layout, options, cleaning_log)
    for source in answer_sources + respondent_sources:
        attributes.record_scales(source.sheet, source.layout.attribute_columns, options, cleaning_log)
    reading = [row for source in answer_sources + respondent_sources for row in _describe_reading(source)]
    listed_ids = exclusions.read_excluded_ids(options, id_aliases)
    withdrawn_ids = frozenset(item for source in answer_sources for item in source.layout.withdrawn_ids)
    excluded_ids = listed_ids | withdrawn_ids
    roster = Roster(
        excluded_ids,
        list_identities(tables, answer_sources) if needs_identities or excluded_ids else [],
        [str(table["file"].iloc[0]) for table in tables if len(table) and table["respondent"].isna().all()],
        cleaning_log.are_ids_replaced,
        withdrawn_ids=withdrawn_ids,
    )
    return entries, pd.DataFrame(reading), roster, id_aliases


def _has_personal_ids(tables: list[pd.DataFrame], sources: list[Source]) -> bool:
    """Return whether the ids of any of `tables` are personal data, under the name of any id column in `sources`."""
    layouts = [source.layout for source in sources if "respondent" in source.layout.role_columns]
    labels = {layout.header.names[layout.role_columns["respondent"]] for layout in layouts} or {""}
    return any(contains_personal_ids(table["respondent"].cat.categories, label) for table in tables for label in labels)


def _describe_reading(source: Source) -> list[dict[str, Any]]:
    """Return how `source` is read. The graph stores the column plans, so they omit names that are respondent ids."""
    rows: list[dict[str, Any]] = source.describe_reading()
    if len({column.respondent for column in source.layout.response_columns}) == 1:
        return rows
    return [row | {"plan": row["plan"]._replace(name="")} if "plan" in row else row for row in rows]


def _list_unique_words(entries: pd.DataFrame, mask: np.ndarray, options: ReadOptions) -> set[str]:
    """Return the words that occur only in the entries of `mask`, in their uncorrected, cleaned and lemmatised forms."""
    if not mask.any():
        return set()
    other_words = {word for name in ("cue", "reaction") for word in entries[name][~mask].dropna().unique()}
    entries = entries[mask]
    forms = {normalise_text(text, options.language) for text in entries["raw"].dropna().unique()}
    answered = entries.dropna(subset=["cue", "reaction"])
    tables = [entries]
    if options.nodes == "lemmas" and len(answered):
        tables.append(words.add_lemmas(answered.reset_index(drop=True), options, CleaningLog())[0])
    return (
        forms.union(*(table[name].dropna().unique() for table in tables for name in ("cue", "reaction"))) - other_words
    )


def _get_column_or_blanks(table: pd.DataFrame, name: str) -> pd.Categorical:
    return table[name].array if name in table else categorical.create_constant("", len(table))


def _concatenate_entries(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate entry tables. A text column that a table lacks is blank in that table's rows."""
    if len(tables) == 1:
        return tables[0]
    if any("position" in table for table in tables):
        tables = [
            table.assign(position=positions.compute_positions(table.assign(cue=table["stimulus"]))) for table in tables
        ]
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        if name in _INTEGER_COLUMNS:
            columns[name] = np.concatenate([table[name] for table in tables])
        else:
            columns[name] = categorical.concatenate_columns([_get_column_or_blanks(table, name) for table in tables])
    return pd.DataFrame(columns, copy=False)


def mark_missing_codes(entries: pd.DataFrame, masks_by_reason: dict[str, np.ndarray]) -> pd.DataFrame:
    """Remove the reaction of each entry with a missing code, and put the reason in the column `_CODE_COLUMN`."""
    if not masks_by_reason:
        return entries
    reason_codes = np.select(list(masks_by_reason.values()), range(len(masks_by_reason)), -1)
    reasons = categorical.create_from_codes(reason_codes, list(masks_by_reason))
    return entries.assign(**{"reaction": entries["reaction"].mask(reason_codes >= 0), _CODE_COLUMN: reasons})


def find_excluded(
    entries: pd.DataFrame, excluded_ids: set[str], options: ReadOptions, cleaning_log: CleaningLog
) -> dict[str, np.ndarray]:
    """Return masks, by reason, of the entries that the exclusion list or `options.positions` removes."""
    masks = {"withdrawn": exclusions.find_withdrawn(entries, excluded_ids, cleaning_log)}
    if options.positions:
        masks["later position"] = entries["position"].to_numpy() > options.positions
        if not masks["later position"].any():
            cleaning_log.add_note(t"No answer has a position above {OptionRef('positions', options.positions)}.")
    return masks


def _select_sample(
    entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Screen and balance the respondents. Return their usable entries, and the counts of their other entries."""
    masks = respondents.screen_respondents(entries, options)
    is_eligible = ~np.any([np.zeros(len(entries), bool), *masks.values()], axis=0)
    is_surplus = find_surplus_entries(entries, is_eligible, options, cleaning_log)
    non_answers = count_non_answers(entries, is_eligible & ~is_surplus, options)
    masks = _find_unusable(entries) | masks | {"surplus after balancing": is_surplus}
    return cleaning_log.drop_entries(entries, masks), non_answers


def _find_unusable(entries: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return masks, by reason, of the entries without a stimulus, a reaction or a positive count."""
    code_reasons = entries[_CODE_COLUMN].cat.categories if _CODE_COLUMN in entries else []
    masks = {
        "no stimulus": entries["cue"].isna().to_numpy(),
        **{reason: has_outcome(entries, outcome) for outcome, reason in _OUTCOME_REASONS.items()},
        "blank answer": is_blank(entries["raw"].array),
        **{reason: (entries[_CODE_COLUMN] == reason).to_numpy() for reason in code_reasons},
        "not an answer": entries["reaction"].isna().to_numpy(),
    }
    if "count" in entries:
        masks["count of zero"] = entries["count"].to_numpy() == 0
    return masks


def _count_asked(entries: pd.DataFrame, word_count: int) -> np.ndarray:
    """Return the number of people asked about each word, summed over its files, sets, attribute groups and forms."""
    keys = ["word", "file", "form", *(name for name in entries if name == "set" or name.startswith(ATTRIBUTE_PREFIX))]
    groups = entries.groupby(keys, observed=True, dropna=False)["asked"]
    is_invalid = (entries["asked"] != groups.transform("first")) | (entries["asked"] < entries["count"])
    if is_invalid.any():
        row = next(entries[is_invalid].itertuples())
        raise InputError(
            t"{row.file}, line {row.line}: {row.asked} people asked about {row.form!r} is fewer than this row's count, "
            t"or differs from its other rows. Correct the value, name another column with {OptionRef('asked')}, "
            t"or pass {OptionRef('ignore', ['COLUMN'])}."
        )
    totals = groups.first().groupby(level="word").sum()
    return totals.reindex(range(word_count), fill_value=0).to_numpy()


def _anonymise_ids(
    ids: pd.Categorical, all_ids: pd.Index, roster: Roster, options: ReadOptions, cleaning_log: CleaningLog
) -> pd.Categorical:
    """Replace ids that are personal data by numbers, unless `options.respondent` is set, and sort the categories."""
    ids = categorical.remove_unused_categories(ids)
    if roster.has_personal_ids or (not options.respondent and contains_personal_ids(ids.categories)):
        exclusions.check_replacement_numbers(roster.excluded_ids, all_ids, ids.categories)
        cleaning_log.add_note("The respondent ids are personal data, such as names, and were replaced by numbers.")
        ids = categorical.create_from_codes(ids.codes, [str(index + 1) for index in range(len(ids.categories))])
    return categorical.map_values(ids, str)
