"""Keys that recognise a respondent in a later build. They depend on the input cells, and not on cleaning settings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
import pandas as pd

from assocnet.loaders import categorical
from assocnet.loaders.cleaning.duplicates import Records, Source, find_sheet_rows
from assocnet.loaders.cleaning.exclusions import fold_id, list_file_prefixes, remove_file_prefix
from assocnet.loaders.layouts.grid import is_blank


@dataclass(frozen=True)
class Identity:
    """One respondent in one table. Graphs store digests of the keys, so their format is part of the graph format."""

    respondent_id: str
    qualified_id: str  # with the file prefix, even if `respondent_id` has none
    is_row_number: bool
    has_only_answers: bool  # without an id or a timestamp, different people can have the same `exact_key`
    location: str  # the file and the first line
    exact_key: str  # equal only if the respondent's data is unchanged
    partial_keys: tuple[str, ...]  # each survives some change to the data, and may also match another person


@dataclass(frozen=True)
class Roster:
    """The respondents of a study before any exclusion, and the exclusion list."""

    excluded_ids: set[str] = field(default_factory=set)
    identities: list[Identity] = field(default_factory=list)
    files_without_ids: list[str] = field(default_factory=list)
    has_personal_ids: bool = False
    withdrawn_words: set[str] = field(default_factory=set)  # the words in the entries of `excluded_ids`
    withdrawn_ids: frozenset[str] = frozenset()  # those of `excluded_ids` that a collection lists as withdrawn

    @property
    def listed_ids(self) -> set[str]:
        """The ids that only the user's exclusion list has."""
        return self.excluded_ids - self.withdrawn_ids


def format_id_key(respondent_id: str) -> str:
    """Return the partial key of an id without a file prefix."""
    return f"id {fold_id(respondent_id)}"


def _list_table_identities(table: pd.DataFrame, source: Source, prefixes: list[str]) -> list[Identity]:
    """Return the identity of each respondent in a table of entries, whose ids may start with one of `prefixes`."""
    ids = categorical.remove_unused_categories(table["respondent"].array)
    if not len(ids.categories):
        return []
    records = Records(table, source)
    signatures = records.get_signatures(records.stimuli)
    # Spreadsheet programs drop the seconds when they save a file.
    minutes = [timestamp and timestamp.minute for timestamp in records.timestamps] or [None] * len(signatures)
    signature_counts = Counter(signatures)
    minute_counts = Counter(minutes)
    answer_counts = np.bincount(ids.codes[(ids.codes >= 0) & ~is_blank(table["raw"].array)], minlength=len(signatures))
    lines = table["line"].groupby(ids.codes).min().drop(-1, errors="ignore").to_numpy()
    is_row_number = not source.layout.has_respondent_ids
    rows = _format_rows(source, lines) if is_row_number and source.layout.kind == "wide" else None
    bare_ids = [remove_file_prefix(respondent_id, prefixes) for respondent_id in records.ids]
    signatures_by_id = dict(zip(bare_ids, signatures, strict=True))
    file_name = PurePath(source.sheet.name).name
    identities = []
    for index, (bare_id, signature, minute) in enumerate(zip(bare_ids, signatures, minutes, strict=True)):
        keys = [] if is_row_number else [format_id_key(bare_id)]
        has_only_answers = is_row_number and not minute
        is_distinctive = signature_counts[signature] == 1 and answer_counts[index] > 1
        if signature and (has_only_answers or is_distinctive) and not source.layout.is_collected:
            keys.append(f"answers {signature}")
        if minute:
            keys.append(f"submission {minute} {signature}")
        if minute and is_row_number and minute_counts[minute] == 1:
            keys.append(f"timestamp {minute}")
        if has_only_answers and bare_id.isdecimal() and (following := signatures_by_id.get(str(int(bare_id) + 1))):
            # A row that was edited in place keeps its number and both adjacent rows.
            keys.append(f"position {bare_id} {signatures_by_id.get(str(int(bare_id) - 1))} {following}")
        exact_key = rows[index] if rows else f"record {'' if is_row_number else bare_id} {minute} {signature}"
        location = f"{source.sheet.name}, line {lines[index]}"
        qualified_id = f"{file_name}:{bare_id}"
        identities.append(
            Identity(
                records.ids[index], qualified_id, is_row_number, has_only_answers, location, exact_key, tuple(keys)
            )
        )
    return identities


def list_identities(tables: list[pd.DataFrame], sources: Sequence[Source]) -> list[Identity]:
    """Return the identities in all `tables`, each of which was read from the corresponding item of `sources`."""
    prefixes = list_file_prefixes(source.sheet.name for source in sources)
    return [item for pair in zip(tables, sources, strict=True) for item in _list_table_identities(*pair, prefixes)]


def _format_rows(source: Source, lines: np.ndarray) -> list[str]:
    """Return a key of the non-blank cells in each of `lines`, including the columns that are not loaded."""
    columns = source.sheet.cells.take(find_sheet_rows(source, lines)).columns
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return ["row " + "\t".join(cell.strip() for cell in row if cell and cell.strip()) for row in rows]
