"""A data set between the stages of its cleaning, for a user who reviews it before a build."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from assocnet.analyses.loading.misspellings import list_suggestions
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.responses import Counts
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning import attributes, exclusions, missing_codes, respondents, words
from assocnet.loaders.cleaning.duplicates import DUPLICATE_REASON
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.layouts.entries import ATTRIBUTE_PREFIX
from assocnet.loaders.study import clean_answers, find_excluded, mark_missing_codes, read_entries

_MAX_AMBIGUOUS_WORD_LENGTH = 5
_EXAMPLE_ANSWER_COUNT = 10
_SHOWN_STIMULUS_COUNT = 6


class Reading(NamedTuple):
    """The entries of a data set before any cleaning, without the copies of respondents."""

    entries: pd.DataFrame
    reading_table: pd.DataFrame
    id_aliases: dict[str, str]
    has_personal_ids: bool
    copies: pd.DataFrame  # file, line, stimulus and answer

    @property
    def is_aggregated(self) -> bool:
        return "count" in self.entries

    @property
    def ids(self) -> pd.Index:
        return self.entries["respondent"].cat.categories

    @property
    def has_row_numbers(self) -> bool:
        """Whether no column has the ids."""
        return "respondent" not in set(self.reading_table["item"])

    def check_exclusions(self, excluded_ids: set[str]) -> None:
        """Raise the InputError that a build would raise for `excluded_ids`."""
        exclusions.find_withdrawn(self.entries, excluded_ids, CleaningLog())
        if self.has_personal_ids:
            exclusions.check_replacement_numbers(excluded_ids, self.ids, self.ids[~self.ids.isin(excluded_ids)])


def read_dataset(inputs: Sequence[Path], options: ReadOptions) -> Reading:
    """Read `inputs` as a build does."""
    cleaning_log = CleaningLog()
    entries, reading_table, roster, id_aliases = read_entries(inputs, options, False, cleaning_log)
    dropped = cleaning_log.list_dropped()
    copies = dropped[dropped["reason"] == DUPLICATE_REASON]
    return Reading(entries, reading_table, id_aliases, roster.has_personal_ids, copies)


def clean_dataset(reading: Reading, options: ReadOptions, allows_ambiguity: bool = False) -> pd.DataFrame:
    """Return the entries with their words, and with missing codes marked.

    If `allows_ambiguity`, a value that may be a missing code is no error, and then no code is marked.
    """
    entries = clean_answers(reading.entries, reading.reading_table, options, CleaningLog())
    with suppress(*[InputError] * allows_ambiguity):
        entries = mark_missing_codes(entries, missing_codes.find_missing_codes(entries, options, CleaningLog()))
    return entries


def remove_excluded(entries: pd.DataFrame, excluded_ids: set[str], options: ReadOptions) -> pd.DataFrame:
    """Return the cleaned `entries` that a build screens."""
    cleaning_log = CleaningLog()
    return cleaning_log.drop_entries(entries, find_excluded(entries, excluded_ids, options, cleaning_log))


def pool_answers(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return `cue`, `reaction`, `count` and the number of its `list` for each usable entry of the cleaned `tables`."""
    parts = []
    for index, table in enumerate(tables):
        table = table.dropna(subset=["cue", "reaction"])
        # Without ids, a list is a line or, in aggregated norms, all answers to a stimulus.
        keys = ["cue"] if "count" in table else ["respondent" if table["respondent"].notna().any() else "line", "cue"]
        keys += [name for name in ("file", "repetition") if name in table and "count" not in table]
        numbers = table.groupby(keys, observed=True, dropna=False).ngroup() * len(tables) + index
        table = table.assign(list=numbers, count=table.get("count", 1), position=table.get("position", 1))
        parts.append(table.loc[table["count"] > 0, ["cue", "reaction", "count", "list", "position"]])
    return pd.concat(parts, ignore_index=True).astype({"cue": "category", "reaction": "category"})


def suggest_spellings(answers: pd.DataFrame, language: str | None) -> list[dict[str, Any]]:
    """Return the rows of `misspellings` for pooled `answers`, each with an `example` list.

    The words that are rarest relative to their correction are first, because real words are usually more frequent.
    Without a `language`, short words are last, because one edit often turns them into another real word.
    """
    if answers.empty:
        return []
    vocabulary, stimulus_codes, reaction_codes = words.encode_words(answers)
    counts = Counts.from_pairs(vocabulary, stimulus_codes, reaction_codes, answers["count"].to_numpy(), None)
    table = list_suggestions(counts, language)
    is_ambiguous = [not language and len(word) <= _MAX_AMBIGUOUS_WORD_LENGTH for word in table["word"]]
    table = table.iloc[np.lexsort([table["count"] / table["correction_count"], is_ambiguous])]
    occurrences = answers[answers["reaction"].isin(table["word"])]
    list_numbers = {(row.reaction, row.cue): row.list for row in occurrences.itertuples()}
    lists: dict[int, list[str]] = {}
    members = answers[answers["list"].isin(list_numbers.values())]
    for row in members.sort_values(["position", "count"], ascending=[True, False], kind="stable").itertuples():
        lists.setdefault(row.list, []).append(row.reaction)
    suggestions = table.to_dict("records")
    for suggestion in suggestions:
        example = lists[list_numbers[suggestion["word"], suggestion["seen_with"]]]
        start = max(0, example.index(suggestion["word"]) + 3 - _EXAMPLE_ANSWER_COUNT)
        suggestion["example"] = example[start : start + _EXAMPLE_ANSWER_COUNT]
    return suggestions


def count_words(answers: pd.DataFrame, corrections: words.Corrections) -> pd.DataFrame:
    """Return `word`, `count` and `is_stimulus` for the pooled `answers` after `corrections`, most frequent first."""
    stimuli = answers["cue"].array
    reactions = answers["reaction"].array
    stimuli, reactions = words.apply_corrections(stimuli, reactions, corrections, CleaningLog())
    counts = np.bincount(reactions.codes + 1, answers["count"], len(reactions.categories) + 1)[1:].astype(int)
    table = pd.DataFrame({"word": reactions.categories, "count": counts})
    table["is_stimulus"] = table["word"].isin(stimuli.categories)
    return table[counts > 0].sort_values("count", ascending=False, kind="stable")


def count_non_answers(entries: pd.DataFrame, options: ReadOptions) -> list[tuple[str, int, str]]:
    """Return each typed value that the cleaned `entries` lose, with its count and why, the most frequent first."""
    entries = entries[entries["reaction"].isna()]
    values = categorical.map_values(entries["raw"].array, lambda text: collapse_whitespace(text) or None)
    counts = entries.assign(count=entries.get("count", 1)).groupby(values, observed=True)["count"].sum()
    coded_values = set(values[entries["missing_code"].notna()]) if "missing_code" in entries else set()
    is_declared = words.create_missing_answer_predicate(options.missing_codes)
    normalise_word = words.create_word_normaliser(options)

    def get_source(value: str) -> str:
        if is_declared(value):
            return "declared"
        if normalise_word(value) is None:
            return "marker"
        return "detected" if value in coded_values else "corrected"

    totals = dict.fromkeys((code for code in options.missing_codes if not _has_match(code, counts.index)), 0)
    totals |= counts.to_dict()
    return sorted(((value, count, get_source(value)) for value, count in totals.items()), key=lambda row: -row[1])


def _has_match(code: str, values: pd.Index) -> bool:
    return any(map(words.create_missing_answer_predicate([code]), values))


def screen_dataset(entries: pd.DataFrame, options: ReadOptions) -> dict[str, list[str]]:
    """Return the reasons for which a build drops each respondent, given the result of `remove_excluded`."""
    reasons: dict[str, list[str]] = {}
    for reason, mask in respondents.screen_respondents(entries, options).items():
        for respondent_id in entries["respondent"][mask].unique().tolist():
            reasons.setdefault(respondent_id, []).append(reason.removeprefix("respondent with "))
    return reasons


def describe_respondents(entries: pd.DataFrame, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Return the `id`, `location` and typed `lists` of each of `ids`, which must be in `entries`."""
    rows = entries[entries["respondent"].isin(ids)].rename(columns={"raw": "answer"})
    return [{"id": item, **description} for item, description in describe_groups(rows, ["respondent"]).items()]


def describe_groups(rows: pd.DataFrame, keys: list[str]) -> dict[Any, dict[str, Any]]:
    """Return the `location`, the `lists` and the number of omitted lists of each group of `rows`, by its first key."""
    groups: dict[Any, dict[str, Any]] = {}
    columns = (rows[name].tolist() for name in ("file", "line", "stimulus", "answer", *keys))
    for file, line, stimulus, answer, *key in zip(*columns, strict=True):
        new_group = {"location": f"{file}, line {line}", "lists": {}}
        group = groups.setdefault(key[0] if len(key) == 1 else tuple(key), new_group)
        group["lists"].setdefault(stimulus, []).append(answer.strip() or "(blank)")
    for group in groups.values():
        lists = [(stimulus, format_list(answers, 12)) for stimulus, answers in group["lists"].items()]
        group |= {"lists": lists[:_SHOWN_STIMULUS_COUNT], "other_lists": lists[_SHOWN_STIMULUS_COUNT:]}
    return groups


def tabulate_attribute(reading: Reading, name: str, excluded_ids: set[str], options: ReadOptions) -> pd.DataFrame:
    """Return `person`, the typed `value` and the cleaned `result` for each distinct pair of person and value.

    Without ids each entry is a person. The table is empty if a build omits the attribute as personal data.
    """
    column = ATTRIBUTE_PREFIX + name
    rows = reading.entries[["respondent", column]]
    if len(reading.ids):
        rows = rows.drop_duplicates(ignore_index=True)
    own_options = options.replace(recode={name: attributes.get_recoding(options, name)})
    cleaned = attributes.clean_attributes(rows, own_options, CleaningLog())
    if column not in cleaned:
        return pd.DataFrame(columns=["person", "value", "result"])
    results = cleaned[column]
    if results.notna().any():
        is_lost = pd.isna(attributes.convert_attribute_type(name, results.array, options, CleaningLog()))
        results = results.mask(is_lost)
    values = categorical.map_values(rows[column].array, lambda text: normalise_text(text, options.language) or None)
    people = rows["respondent"].cat.codes if len(reading.ids) else rows.index
    table = pd.DataFrame({"person": people, "value": values, "result": results})
    return table[~rows["respondent"].isin(excluded_ids)]
