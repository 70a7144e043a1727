"""Convert a sheet in any layout to entries: a table with one row per answer, before cleaning."""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core import limits, numbers
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.loaders import categorical
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts import cells
from assocnet.loaders.layouts.columns import normalise_column_name
from assocnet.loaders.layouts.layout import Layout
from assocnet.loaders.layouts.markup import strip_markup

ATTRIBUTE_PREFIX = "attribute:"  # prevents name collisions between attributes and the other entry columns
MEASURE_PREFIX = "measure:"
_EXPORTED_COLUMN = "exported"

_INTEGER_PARSERS: dict[str, Callable[[str], float | None]] = {
    "count": numbers.parse_count,
    "asked": numbers.parse_count,
    "position": numbers.parse_position,
}


@dataclass(frozen=True)
class DataRows:
    """The data rows of a sheet: their line numbers, and the columns that the layout uses by index."""

    sheet: Sheet
    lines: np.ndarray
    columns: dict[int, pd.Categorical]
    is_kept: np.ndarray  # a mask of these rows among all rows from the layout's `start_row` on


def is_blank(column: pd.Categorical) -> np.ndarray:
    """Return a mask of the values that are empty or only whitespace."""
    return categorical.expand_mask(column, column.categories.str.strip() == "")


def is_exported(entries: pd.DataFrame) -> np.ndarray:
    """Return a mask of the entries that come from a table that `export` wrote."""
    if _EXPORTED_COLUMN not in entries:
        return np.zeros(len(entries), bool)
    return ~is_blank(entries[_EXPORTED_COLUMN].array)


def read_data_rows(sheet: Sheet, layout: Layout, options: ReadOptions, cleaning_log: CleaningLog) -> DataRows:
    """Return the data rows, dropping empty rows, repeated headers, footer notes and rows with too many cells."""
    indices = sorted(layout.used_indices)
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:  # Arrow encodes a column without holding the GIL
        columns = dict(zip(indices, pool.map(partial(sheet.get_column, start=layout.start_row), indices), strict=True))
    lines = sheet.lines[layout.start_row :]
    filled_counts = np.zeros(len(lines), np.int32)
    header_match_counts = np.zeros(len(lines), np.int32)
    for index, column in columns.items():
        filled_counts += ~is_blank(column)
        if name := layout.header.names[index].strip():
            header_match_counts += _match_column_name(column, name)
    # A footer note, such as "</PRE>" or "Exported on ...", fills only the first cell and follows the last data row.
    header_width = len(layout.header.names)
    is_footer = np.zeros(len(lines), bool)
    if header_width > 2 and 0 in columns and len(columns) > 2 and (filled_counts > 1).any():
        data_end = np.flatnonzero(filled_counts > 1)[-1] + 1
        is_footer[data_end:] = ~is_blank(columns[0])[data_end:]
    has_extra_cells = np.zeros(len(lines), bool)
    for index in range(header_width, sheet.cells.num_columns):
        has_extra_cells |= ~is_blank(sheet.get_column(index, layout.start_row))
    if has_extra_cells.any() and options.quoting:
        raise InputError(
            f"{sheet.name}, line {lines[has_extra_cells][0]}: this row has more than the table's {header_width} cells. "
            f"If an answer contains {sheet.metadata.get('separator')!r}, put it in double quotes."
        )
    masks_by_reason = {
        "empty row": filled_counts == 0,
        "repeated header": (header_match_counts == filled_counts) & (header_match_counts >= min(2, len(columns))),
        "note below the table": is_footer,
        "too many cells": has_extra_cells,
        **layout.dropped_rows,
    }
    is_kept = np.ones(len(lines), bool)
    for reason, mask in masks_by_reason.items():
        cleaning_log.record_dropped(reason, pd.DataFrame({"file": sheet.name, "line": lines[mask & is_kept]}))
        is_kept &= ~mask
    if not is_kept.all():
        columns = {index: categorical.remove_unused_categories(column[is_kept]) for index, column in columns.items()}
        lines = lines[is_kept]
    for index in {*layout.attribute_columns.values(), *(column.index for column in layout.response_columns)}:
        for marker in layout.blank_markers:
            columns[index] = _clear_marker(columns[index], marker, cleaning_log)
    return DataRows(sheet, lines, columns, is_kept)


def _clear_marker(column: pd.Categorical, marker: str, cleaning_log: CleaningLog) -> pd.Categorical:
    """Replace the cells that equal `marker` with the empty string, and count them."""
    marker_count = int(categorical.match_values(column, lambda text: text.strip() == marker).sum())
    if not marker_count:
        return column
    cleaning_log.change_counts[f"{marker} read as blank"] += marker_count
    return categorical.map_values(column, lambda text: "" if text.strip() == marker else text)


def _match_column_name(column: pd.Categorical, name: str) -> np.ndarray:
    # Arrow and Python lower-case some letters differently, so both sides use Arrow.
    return categorical.expand_mask(column, column.categories.str.strip().str.lower() == pd.Index([name]).str.lower()[0])


def list_entries(sheet: Sheet, layout: Layout, options: ReadOptions, cleaning_log: CleaningLog) -> pd.DataFrame:
    """Return one row per answer, with the columns file, line, stimulus, raw, and the layout's roles and attributes."""
    rows = read_data_rows(sheet, layout, options, cleaning_log)
    row_count = len(rows.lines)
    response_columns = layout.response_columns
    columns: dict[str, pd.Categorical | np.ndarray] = {
        "file": categorical.create_constant(sheet.name, row_count),
        "line": rows.lines,
    }
    columns |= {ATTRIBUTE_PREFIX + name: rows.columns[index] for name, index in layout.attribute_columns.items()}
    is_answered = ~is_blank(rows.columns[response_columns[0].index])
    for role, index in layout.role_columns.items():
        if role in _INTEGER_PARSERS:
            _check_thousands_separator(rows, index, role)
            columns[role] = _parse_integers(rows, index, role, is_answered)
        elif role in ("stimulus", "respondent") and layout.kind != "wide":
            columns[role] = _forward_fill_blocks(rows, index, role, cleaning_log)
        else:
            columns[role] = rows.columns[index]
    if layout.is_exported:
        columns[_EXPORTED_COLUMN] = categorical.create_constant("yes", row_count)
    elif layout.kind != "wide":
        columns["stimulus"] = strip_markup(columns["stimulus"], cleaning_log)
    if layout.respondent_numbers is not None:
        codes, respondent_numbers = pd.factorize(layout.respondent_numbers[rows.is_kept])
        columns["respondent"] = categorical.create_from_codes(codes, list(map(str, respondent_numbers)))
    if layout.kind == "wide" and "respondent" not in columns:
        row_numbers = [str(row + 1) for row in range(row_count)]
        columns["respondent"] = categorical.create_from_codes(np.arange(row_count), row_numbers)
    if len(response_columns) > 1:
        row_indices = np.tile(np.arange(row_count), len(response_columns))
        columns = {name: values.take(row_indices) for name, values in columns.items()}
    columns["raw"] = categorical.concatenate_columns([rows.columns[column.index] for column in response_columns])
    for name, indices in layout.measure_columns.items():
        parts = [_read_measure_cells(rows, layout, indices.get(column.index)) for column in response_columns]
        columns[MEASURE_PREFIX + name] = categorical.concatenate_columns(parts)
    if response_columns[0].position is not None:
        positions = np.array([column.position for column in response_columns], np.int32)
        columns["position"] = np.repeat(positions, row_count)
    if layout.kind == "wide":
        stimuli = [categorical.create_constant(str(column.stimulus), row_count) for column in response_columns]
        columns["stimulus"] = categorical.concatenate_columns(stimuli)
    if response_columns[0].respondent is not None:
        ids = [categorical.create_constant(str(column.respondent), row_count) for column in response_columns]
        columns["respondent"] = categorical.concatenate_columns(ids)
    entries = pd.DataFrame(columns, copy=False)
    if not layout.is_exported:
        entries = _expand_lists(entries, sheet, layout, cleaning_log)
    if any(options.split):
        return _split_answers(entries, options.split)
    if not options.split and "count" not in entries:
        cells.check_delimited_cells(entries["raw"].array, sheet.name)
    return entries


def _read_measure_cells(rows: DataRows, layout: Layout, column_index: int | None) -> pd.Categorical:
    if column_index is None:
        return categorical.create_constant("", len(rows.lines))
    return rows.sheet.get_column(column_index, layout.start_row)[rows.is_kept]


def _parse_integers(rows: DataRows, column_index: int, role: str, is_required: np.ndarray) -> np.ndarray:
    """Parse a column as integers. Rows outside the mask `is_required` are not validated, and give 0."""
    column = rows.columns[column_index]
    values = categorical.parse_numbers(column, _INTEGER_PARSERS[role])
    is_invalid = is_required & (np.isnan(values) | (values > limits.COUNT))
    if is_invalid.any():
        row = is_invalid.argmax()
        raise InputError(
            t"{rows.sheet.name}, line {rows.lines[row]}: the {role} must be a whole number from 0 to {limits.COUNT:,}, "
            t"not {column[row]!r}. Correct the value, or name another column with {OptionRef(role)}."
        )
    return np.where(is_required, values, 0).astype(np.int64)


def _check_thousands_separator(rows: DataRows, column_index: int, role: str) -> None:
    """Raise InputError if every value has the form 1.000, in which the separator could be decimal or thousands."""
    values = [value.strip() for value in rows.columns[column_index].categories if normalise_column_name(value)]
    if values and all(re.fullmatch(r"\d+[.,]000", value) for value in values):
        raise InputError(
            f"{rows.sheet.name}: the {role} {values[0]!r} could be {values[0][:-4]} or a thousand times that. "
            "Save the column without decimals or thousands separators."
        )


def _forward_fill_blocks(rows: DataRows, column_index: int, role: str, cleaning_log: CleaningLog) -> pd.Categorical:
    """Forward-fill a column in which each value occurs only in the first row of its block, as with merged cells."""
    column = rows.columns[column_index]
    is_empty = is_blank(column)
    if not is_empty.any() or is_empty[0] or 2 * is_empty.sum() < len(is_empty):
        return column
    block_codes = column.codes[~is_empty]
    multirow_block_count = (~is_empty[:-1] & is_empty[1:]).sum()
    if len(np.unique(block_codes)) < len(block_codes) or multirow_block_count < max(2, len(block_codes) / 2):
        return column
    cleaning_log.add_note(
        f"{rows.sheet.name}: the {role} is only in the first row of each block, and was copied to the other rows."
    )
    return categorical.create_from_codes(block_codes[np.cumsum(~is_empty) - 1], column.categories)


def _split_answers(entries: pd.DataFrame, separators: tuple[str, ...]) -> pd.DataFrame:
    """Split each cell at `separators` into one entry per answer, and renumber the positions."""
    if "count" in entries:
        raise InputError(t"{OptionRef('split')} needs a row for each answer, and this file holds aggregated counts.")
    pattern = "|".join(re.escape(separator.replace("\\n", "\n")) for separator in separators if separator)
    answers_by_category = [
        [part.strip() for part in re.split(pattern, text) if part.strip()] or [""]
        for text in entries["raw"].array.categories
    ]
    return _explode_cells(entries, answers_by_category, "respondent" if "respondent" in entries else "line")


def _expand_lists(entries: pd.DataFrame, sheet: Sheet, layout: Layout, cleaning_log: CleaningLog) -> pd.DataFrame:
    """Expand each cell that is a serialised list or object into one entry per answer."""
    raw = entries["raw"].array
    containers, answer_keys = cells.parse_list_cells(raw, sheet.name, entries["line"].to_numpy())
    if not containers:
        return entries
    if "count" in entries:
        name = layout.header.names[layout.role_columns["count"]].strip()
        raise InputError(
            t"{sheet.name}: the answer cells hold lists, so {name} can't be the count of one answer. "
            t"Pass {OptionRef('ignore', [name])}, without {OptionRef('count')}."
        )
    if unread_keys := cells.list_unread_keys(containers, answer_keys):
        cleaning_log.add_note(
            f"{sheet.name}: in the answer cells, the keys {format_list(answer_keys)} were read, "
            f"and not {format_list(unread_keys)}."
        )
    answers_by_category = [
        cells.list_answers(containers.get(code, text), answer_keys) or [""] for code, text in enumerate(raw.categories)
    ]
    # The positions of each list start at 1, unless the layout has positions or several answer columns.
    is_one_trial_per_row = "position" not in entries and len(layout.response_columns) == 1
    has_ids = "respondent" in entries
    return _explode_cells(
        entries, answers_by_category, "respondent" if has_ids and not is_one_trial_per_row else "line"
    )


def _explode_cells(entries: pd.DataFrame, answers_by_category: list[list[str]], group_column: str) -> pd.DataFrame:
    """Repeat each entry for each answer of its cell, and number the positions within `group_column` and stimulus."""
    codes = entries["raw"].array.codes
    answer_counts = np.array([len(answers) for answers in answers_by_category], np.int64)
    category_starts = np.cumsum(answer_counts) - answer_counts
    all_answers = pd.Categorical(
        pd.Index([answer for answers in answers_by_category for answer in answers], dtype="str")
    )
    row_indices = np.repeat(np.arange(len(entries)), answer_counts[codes])
    offsets_in_cell = np.arange(len(row_indices)) - np.searchsorted(row_indices, row_indices)
    answer_indices = category_starts[codes[row_indices]] + offsets_in_cell
    entries = entries.take(row_indices).assign(raw=all_answers.take(answer_indices))
    if "position" in entries:
        entries = entries.sort_values("position", kind="stable")
    entries = entries.reset_index(drop=True)
    group_keys = [name for name in (group_column, "stimulus", "repetition") if name in entries]
    return entries.assign(position=entries.groupby(group_keys, observed=True).cumcount() + 1)
