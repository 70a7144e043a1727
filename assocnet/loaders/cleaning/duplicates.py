"""Detect respondents who are in the input more than once, as in overlapping exports of one survey.

Equal answers alone do not identify a person, and neither does an equal id. Two tables overlap if the records that
share an id or a timestamp also share their answers, more often than chance explains.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.text import normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.respondents import Duplicate
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.entries import ATTRIBUTE_PREFIX
from assocnet.loaders.layouts.grid import is_blank
from assocnet.loaders.layouts.layout import Layout

DUPLICATE_REASON = "duplicate respondent"
_MIN_EVIDENCE = math.log(1000)  # the negative log probability, under chance, at which matches count as copies
_UNIQUE_ID_PATTERN = re.compile(r"(?=.*\d[a-z].*\d)[\w-]{10,}|R_\w{8,}|.+@.+", re.IGNORECASE)
_TIMESTAMP_PATTERN = re.compile(r"\s*(\d{1,4})[-./](\d\d?)[-./](\d{1,4}),?[ T]+(\d\d?):(\d\d)(?::(\d\d))?")


class Source(Protocol):
    """The sheet and the layout from which a table of entries was read."""

    @property
    def sheet(self) -> Sheet: ...

    @property
    def layout(self) -> Layout: ...


class _Timestamp(NamedTuple):
    minute: tuple[int, ...]  # independent of the order of the date's fields and of the 12-hour clock
    second: int


@dataclass(frozen=True)
class _Overlap:
    """Pairs of record indices in two tables that may be the same person."""

    pairs: list[tuple[int, int]]
    is_certain: bool
    description: str


def drop_duplicates(
    tables: list[pd.DataFrame], sources: Sequence[Source], options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[list[pd.DataFrame], list[Duplicate]]:
    """Return `tables` with one copy of each respondent, and the respondents whose id is that of a dropped copy.

    The retained copy is in the table with the most attributes, then stimuli, then entries, or else in the last table.
    Raises InputError if records could be either copies or different people, unless `options.duplicates` is set.
    """
    if options.duplicates == "keep":
        return tables, []
    duplicates: list[Duplicate] = []
    tables = list(tables)
    for index, source in enumerate(sources):
        tables[index], id_pairs = _drop_repeated_rows(tables[index], source, options, cleaning_log)
        duplicates += [Duplicate(index, copy_id, index, retained_id) for copy_id, retained_id in id_pairs]
    if len(tables) == 1:
        return tables, duplicates
    records = [Records(table, source) for table, source in zip(tables, sources, strict=True)]
    order = sorted(range(len(tables)), key=lambda index: (records[index].size, index), reverse=True)
    for retained_index, index in itertools.combinations(order, 2):
        retained = records[retained_index]
        other = records[index]
        overlap = _find_overlap(retained, other)
        pairs = overlap.pairs if overlap else []
        pairs = [pair for pair in pairs if pair[0] not in retained.copies and pair[1] not in other.copies]
        if not overlap or not pairs:
            continue
        subject = f"{len(pairs):,} of the {other.record_count:,} {other.unit} in {other.name}"
        _report_duplicates(
            f"{subject} have {overlap.description} in {retained.name}", overlap.is_certain, options, cleaning_log
        )
        other.mark_copies([record for _, record in pairs], retained)
        if other.ids and retained.ids:
            duplicates += [Duplicate(index, other.ids[b], retained_index, retained.ids[a]) for a, b in pairs]
    return [cleaning_log.drop_entries(item.table, {DUPLICATE_REASON: item.is_copy}) for item in records], duplicates


def _report_duplicates(finding: str, is_certain: bool, options: ReadOptions, cleaning_log: CleaningLog) -> None:
    """Add a note about the copies, or raise InputError if they are uncertain and `options.duplicates` is not set."""
    keep_option = OptionRef("duplicates", "keep")
    if not is_certain and not options.duplicates:
        raise InputError(
            t"{finding}. If these are copies, pass {OptionRef('duplicates', 'drop')} to count each once; "
            t"if they are different people or sessions, pass {keep_option}."
        )
    cleaning_log.add_note(t"{finding}, and were counted once. To count every copy, pass {keep_option}.")


def _has_own_ids(source: Source) -> bool:
    return "respondent" in source.layout.role_columns


def _parse_timestamp(text: str | None) -> _Timestamp | None:
    if not (match := _TIMESTAMP_PATTERN.match(text or "")):
        return None
    *date, hour, minute, second = (int(field or 0) for field in match.groups())
    return _Timestamp((*sorted(field % 100 for field in date), hour % 12, minute), second)


def _find_timestamp_column(source: Source) -> int | None:
    """Return the index of the first column whose first values are mostly dates with a time of day."""
    if source.layout.is_collected:
        return None
    sheet = source.sheet
    rows = sheet.first_rows[source.layout.start_row :][:5]
    counts = Counter(index for row in rows for index, cell in enumerate(row) if _TIMESTAMP_PATTERN.match(cell))
    return min((index for index, count in counts.items() if 2 * count > len(rows)), default=None)


def find_sheet_rows(source: Source, lines: np.ndarray) -> np.ndarray:
    return np.searchsorted(source.sheet.lines, lines).clip(max=len(source.sheet.lines) - 1)


def _drop_repeated_rows(
    table: pd.DataFrame, source: Source, options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """Drop the repeats of a respondent whose rows all occur several times in one sheet, equal in every column.

    Also return the generated id of each dropped row, with that of the row that it repeats.
    """
    ids = table["respondent"].array
    timestamp_index = _find_timestamp_column(source)
    is_form_row = source.layout.kind == "wide" and timestamp_index is not None
    if not len(ids.categories) or not (_has_own_ids(source) or is_form_row):
        return table, []
    candidates = table[_select_repeat_candidates(table)] if _has_own_ids(source) else table
    candidates = candidates.drop_duplicates(["line", "respondent"]).sort_values("line")
    if candidates.empty or candidates["line"].duplicated().any():  # a row of several respondents is not a record
        return table, []
    is_candidate_row = np.zeros(len(source.sheet.lines), bool)
    is_candidate_row[find_sheet_rows(source, candidates["line"].to_numpy())] = True
    cells = source.sheet.cells.filter(is_candidate_row).to_pandas()  # `take` would copy the whole sheet first
    row_hashes = pd.util.hash_pandas_object(cells, index=False)
    is_repeat = row_hashes.duplicated().to_numpy()
    is_certain = True
    if _has_own_ids(source):
        rows = pd.DataFrame({"is_repeated": row_hashes.duplicated(keep=False), "is_first": ~is_repeat})
        groups = rows.groupby(candidates["respondent"].array.codes)
        min_row_count = 1 if source.layout.kind == "wide" or options.duplicates else 3
        is_copied = groups["is_repeated"].transform("all") & (groups["is_first"].transform("sum") >= min_row_count)
        is_repeat = is_repeat & is_copied.to_numpy()
    elif timestamp_index is not None and is_repeat.any():
        timestamps = [_parse_timestamp(text) for text in cells.iloc[~is_repeat, timestamp_index].fillna("")]
        if len(timestamps) < 3 or len(set(timestamps)) < 0.9 * len(timestamps):
            return table, []  # the timestamps are too coarse to identify a person
        is_certain = any(timestamp and timestamp.second for timestamp in timestamps)
    if not is_repeat.any():
        return table, []
    lines = candidates["line"].to_numpy()[is_repeat]
    finding = f"{source.sheet.name}: {len(lines):,} rows, from line {lines[0]}, repeat an earlier row in every column"
    _report_duplicates(finding, is_certain, options, cleaning_log)
    row_ids = candidates["respondent"].astype("str")
    first_ids = row_ids.groupby(row_hashes.to_numpy()).transform("first")
    id_pairs = [pair for pair in zip(row_ids[is_repeat], first_ids[is_repeat], strict=True) if pair[0] != pair[1]]
    return cleaning_log.drop_entries(table, {DUPLICATE_REASON: table["line"].isin(lines).to_numpy()}), id_pairs


def _select_repeat_candidates(table: pd.DataFrame) -> np.ndarray:
    """Return a mask of the respondents whose last entry also occurs on another line. This test needs no sorting."""
    ids = table["respondent"].array
    last_rows = np.zeros(len(ids.categories) + 1, np.int32)
    last_rows[ids.codes] = np.arange(len(table), dtype=np.int32)
    raw_codes = table["raw"].array.codes
    rows = np.flatnonzero(raw_codes == raw_codes[last_rows][ids.codes])
    reference_rows = last_rows[ids.codes[rows]]
    stimulus_codes = table["stimulus"].array.codes
    lines = table["line"].to_numpy()
    is_match = (stimulus_codes[rows] == stimulus_codes[reference_rows]) & (lines[rows] != lines[reference_rows])
    is_candidate = np.zeros(len(last_rows), bool)
    is_candidate[ids.codes[rows[is_match]]] = True
    is_candidate[-1] = False
    return is_candidate[ids.codes]


def _hash_words(column: pd.Categorical) -> np.ndarray:
    words = np.array([*map(normalise_text, column.categories.tolist()), ""], object)
    return pd.util.hash_array(words, categorize=False)[column.codes]


class Records:
    """The records of a table: its respondents or, without ids, its rows."""

    def __init__(self, table: pd.DataFrame, source: Source) -> None:
        self.table = table
        self.name = source.sheet.name
        self.is_wide = source.layout.kind == "wide"
        self.is_collected = source.layout.is_collected
        ids = categorical.remove_unused_categories(table["respondent"].array)
        self.ids: list[str] = ids.categories.tolist()
        self.own_ids = self.ids if _has_own_ids(source) else []
        self.unit = "respondents" if self.ids else "rows"
        self._indices = ids.codes if self.ids else pd.factorize(table["line"])[0]  # -1 for an entry without an id
        self.record_count = int(self._indices.max(initial=-1)) + 1
        self._stimulus_hashes = _hash_words(table["stimulus"].array)
        self.stimuli = frozenset(pd.unique(self._stimulus_hashes).tolist())
        answer_hashes = self._stimulus_hashes * np.uint64(31) + _hash_words(table["raw"].array)
        if "count" in table:
            answer_hashes += table["count"].to_numpy().astype(np.uint64)
        self._answer_hashes = pd.util.hash_array(answer_hashes)
        self._is_answered = ~is_blank(table["raw"].array) & (self._indices >= 0)
        self._signatures: dict[frozenset[int], list[int]] = {}
        self.timestamps = self._read_timestamps(source)
        self.has_seconds = any(timestamp and timestamp.second for timestamp in self.timestamps)
        self.size = (sum(name.startswith(ATTRIBUTE_PREFIX) for name in table), len(self.stimuli), len(table))
        self.copies: set[int] = set()
        self.is_copy = np.zeros(len(table), bool)

    def _read_timestamps(self, source: Source) -> list[_Timestamp | None]:
        """Return the earliest timestamp of each record in a fixed order, or an empty list without such a column."""
        if (column_index := _find_timestamp_column(source)) is None:
            return []
        column = source.sheet.get_column(column_index, 0)[find_sheet_rows(source, self.table["line"].to_numpy())]
        first_texts = pd.Series(column.reorder_categories(column.categories.sort_values()).as_ordered())
        first_texts = first_texts.groupby(self._indices).min().drop(-1, errors="ignore")
        return [*map(_parse_timestamp, first_texts.astype("str").fillna(""))]

    def _select_answers(self, stimuli: frozenset[int]) -> np.ndarray:
        return self._is_answered & np.isin(self._stimulus_hashes, np.fromiter(stimuli, np.uint64))

    def get_signatures(self, stimuli: frozenset[int]) -> list[int]:
        """Return a hash of each record's answers to `stimuli`, in any order. It is 0 for a record without answers."""
        if stimuli not in self._signatures:
            mask = self._select_answers(stimuli)
            signatures = np.zeros(self.record_count, np.uint64)
            np.add.at(signatures, self._indices[mask], self._answer_hashes[mask])
            self._signatures[stimuli] = signatures.tolist()
        return self._signatures[stimuli]

    def estimate_probabilities(self, stimuli: frozenset[int]) -> np.ndarray:
        """Return the probability that another person gives each record's answers to `stimuli`.

        It is the share of records with those answers or, if no other record has them, the product of their shares.
        """
        mask = self._select_answers(stimuli)
        answers = pd.DataFrame({"record": self._indices, "stimulus": self._stimulus_hashes})[mask]
        answer_counts = answers.groupby(self._answer_hashes[mask])["record"].transform("nunique")
        shares = answer_counts / answers.groupby("stimulus")["record"].transform("nunique")
        products = np.exp(np.bincount(answers["record"], np.log(shares), self.record_count))
        signature_codes = pd.factorize(np.array(self.get_signatures(stimuli), np.uint64))[0]
        counts = np.bincount(signature_codes)[signature_codes]
        return np.where(counts > 1, counts / self.record_count, products).clip(1e-12, 1)

    def mark_copies(self, record_indices: list[int], retained: Records) -> None:
        """Mark the entries of these records as copies, except for stimuli that `retained` lacks."""
        self.copies.update(record_indices)
        is_shared = np.isin(self._stimulus_hashes, np.fromiter(retained.stimuli, np.uint64))
        self.is_copy |= np.isin(self._indices, record_indices) & is_shared


def _pair_records(first_keys: Sequence[Hashable], second_keys: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return one-to-one pairs of indices with equal keys. A false key matches nothing."""
    shared_keys = set(first_keys).intersection(second_keys)
    indices_by_key = defaultdict(list)
    for index in reversed(range(len(first_keys) if shared_keys else 0)):
        if first_keys[index] and first_keys[index] in shared_keys:
            indices_by_key[first_keys[index]].append(index)
    return [(indices_by_key[key].pop(), index) for index, key in enumerate(second_keys) if indices_by_key.get(key)]


def _measure_evidence(match_count: int, probabilities: np.ndarray) -> float:
    """Return the negative log of the Chernoff bound on `match_count` successes in trials with `probabilities`."""
    if match_count == len(probabilities):
        return float(-np.log(probabilities).sum())
    rate = match_count / len(probabilities)
    chance = probabilities.mean()
    if rate <= chance:
        return 0
    return len(probabilities) * (rate * math.log(rate / chance) + (1 - rate) * math.log((1 - rate) / (1 - chance)))


def _find_overlap(first: Records, second: Records) -> _Overlap | None:
    """Return the records that the tables may share, judged by timestamps, then ids, then the answers alone."""
    if first.is_collected or second.is_collected:  # a collection's ids are random, and never recur by chance
        return _Overlap(_pair_records(first.own_ids, second.own_ids), True, "the same id as one")
    stimuli = first.stimuli & second.stimuli
    if not stimuli:
        return None
    # Only a form asks everyone the same stimuli. In another layout, a further stimulus distinguishes two people.
    first_stimuli, second_stimuli = (stimuli, stimuli)
    if not (first.is_wide or second.is_wide or set(first.own_ids).intersection(second.own_ids)):
        first_stimuli, second_stimuli = (first.stimuli, second.stimuli)
    comparison = _Comparison(first, second, first.get_signatures(first_stimuli), second_stimuli)
    return comparison.match_timestamps() or comparison.match_ids() or comparison.match_answers()


class _Comparison:
    """The tests for an overlap of two tables."""

    def __init__(self, first: Records, second: Records, signatures: list[int], stimuli: frozenset[int]) -> None:
        self.first = first
        self.second = second
        self.stimuli = stimuli
        self.first_signatures = signatures
        self.second_signatures = second.get_signatures(stimuli)

    def _count_answered(self, pairs: list[tuple[int, int]]) -> tuple[int, list[int]]:
        """Return the number of pairs with equal answers, and the second indices of the pairs that have answers."""
        answered = [(a, b) for a, b in pairs if self.first_signatures[a] and self.second_signatures[b]]
        match_count = sum(self.first_signatures[a] == self.second_signatures[b] for a, b in answered)
        return match_count, [b for _, b in answered]

    def _is_beyond_chance(self, match_count: int, indices: list[int]) -> bool:
        probabilities = self.second.estimate_probabilities(self.stimuli)[indices]
        return _measure_evidence(match_count, probabilities) >= _MIN_EVIDENCE

    def match_timestamps(self) -> _Overlap | None:
        """Match the records with equal timestamps and answers."""
        if not self.first.timestamps or not self.second.timestamps:
            return None
        has_seconds = self.first.has_seconds and self.second.has_seconds
        first_keys, second_keys = (
            [timestamp if has_seconds else timestamp and timestamp.minute for timestamp in records.timestamps]
            for records in (self.first, self.second)
        )
        key_pairs = _pair_records(first_keys, second_keys)
        pairs = _pair_records(
            [key and (key, signature) for key, signature in zip(first_keys, self.first_signatures, strict=True)],
            [key and (key, signature) for key, signature in zip(second_keys, self.second_signatures, strict=True)],
        )
        if not pairs:
            return None
        is_distinctive = len({second_keys[b] for _, b in pairs}) >= 3 or has_seconds
        first_ids = self.first.own_ids
        second_ids = self.second.own_ids
        if first_ids and second_ids and any(first_ids[a] != second_ids[b] for a, b in pairs):
            return None  # people in one session share timestamps, so the ids decide
        if len(pairs) == len(key_pairs):
            return _Overlap(pairs, is_distinctive, "the same timestamp and answers")
        if len(pairs) < 0.8 * len(key_pairs) and not self._is_beyond_chance(len(pairs), [b for _, b in key_pairs]):
            return None
        if len(set(second_keys)) == len(second_keys):  # the remaining pairs may be edited submissions
            return _Overlap(key_pairs, False, f"the same timestamp ({len(pairs):,} also the same answers)")
        return _Overlap(pairs, False, "the same timestamp and answers")

    def match_ids(self) -> _Overlap | None:
        """Match the records with equal ids, unless their answers show that the ids restart in each table."""
        pairs = _pair_records(self.first.own_ids, self.second.own_ids)
        match_count, indices = self._count_answered(pairs)
        if not match_count:
            return None
        is_beyond_chance = self._is_beyond_chance(match_count, indices)
        if match_count == len(indices):
            are_ids_unique = all(_UNIQUE_ID_PATTERN.fullmatch(self.second.ids[index]) for index in indices)
            is_certain = (is_beyond_chance or are_ids_unique) and not self._have_different_timestamps(pairs)
            if is_certain or is_beyond_chance or match_count >= 2 or self._count_entries(indices[0]) >= 3:
                return _Overlap(pairs, is_certain, "the same id and answers")
        elif is_beyond_chance and 2 * match_count >= len(indices):
            return _Overlap(pairs, False, f"the same id ({match_count:,} also the same answers)")
        return None

    def _count_entries(self, index: int) -> int:
        return int((self.second.table["respondent"] == self.second.ids[index]).sum())

    def _have_different_timestamps(self, pairs: list[tuple[int, int]]) -> bool:
        first = self.first.timestamps
        second = self.second.timestamps
        return bool(first and second) and any(first[a] != second[b] for a, b in pairs)

    def match_answers(self) -> _Overlap | None:
        """Match the records by their answers alone, which is never certain."""
        pairs = _pair_records(self.first_signatures, self.second_signatures)
        smaller_count = min(self.first.record_count, self.second.record_count)
        if len(pairs) < 2:
            return None
        overlap = _Overlap(pairs, False, "the same answers as one")
        has_keys = (self.first.timestamps and self.second.timestamps) or (self.first.own_ids and self.second.own_ids)
        if not has_keys and len(pairs) == smaller_count >= (3 if self.second.ids else 5):
            return overlap
        if not self.second.ids:
            return None
        # The probability that a record has a match anywhere in the first table.
        probabilities = 1 - (1 - self.second.estimate_probabilities(self.stimuli)) ** self.first.record_count
        improbable_count = sum(probabilities[index] < 0.05 for _, index in pairs)
        is_substantial = improbable_count >= (max(3, 0.2 * smaller_count) if has_keys else 2)
        is_beyond_chance = _measure_evidence(len(pairs), probabilities.clip(1e-12, 1 - 1e-12)) >= _MIN_EVIDENCE
        return overlap if is_substantial and is_beyond_chance else None
