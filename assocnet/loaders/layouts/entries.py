"""Unpivot a sheet in any layout to entries: a table with one row per answer, before cleaning."""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers import parsing
from assocnet.core.spreadsheets import unescape_formula
from assocnet.loaders import categorical
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts import cells
from assocnet.loaders.layouts.columns import normalise_column_name
from assocnet.loaders.layouts.grid import fill_blocks, is_blank, match_text
from assocnet.loaders.layouts.layout import Layout
from assocnet.loaders.layouts.names import parse_position

ATTRIBUTE_PREFIX = "attribute:"  # prevents name collisions between attributes and the other entry columns
MEASURE_PREFIX = "measure:"
_EXPORTED_COLUMN = "exported"
_LITERAL_STIMULUS_COLUMN = "literal_stimulus"
_QUESTIONS_COLUMN = "questions"  # the names of a collection's attributes, separated by spaces

type _Columns = dict[str, Any]  # a categorical or an array for each column of the entries

_INTEGER_PARSERS: dict[str, Callable[[str], float | None]] = {
    "count": parsing.parse_count,
    "asked": parsing.parse_count,
    "position": parse_position,
}


@dataclass(frozen=True)
class DataRows:
    """The data rows of a sheet: their line numbers, and the columns that the layout uses by index."""

    sheet: Sheet
    lines: np.ndarray
    columns: dict[int, pd.Categorical]
    is_kept: np.ndarray  # a mask of these rows among all rows from the layout's `start_row` on


def is_exported(entries: pd.DataFrame) -> np.ndarray:
    """Return a mask of the entries that come from a table that `export` wrote."""
    return _has_value(entries, _EXPORTED_COLUMN)


def is_collected(entries: pd.DataFrame) -> np.ndarray:
    """Return a mask of the entries that come from a collection's table."""
    return _has_value(entries, "outcome")


def has_literal_stimulus(entries: pd.DataFrame) -> np.ndarray:
    """Return a mask of the entries whose stimulus comes from a design, and so is no missing-value marker."""
    return is_collected(entries) | _has_value(entries, _LITERAL_STIMULUS_COLUMN)


def _has_value(entries: pd.DataFrame, name: str) -> np.ndarray:
    return ~is_blank(entries[name].array) if name in entries else np.zeros(len(entries), bool)


def has_outcome(entries: pd.DataFrame, outcome: str) -> np.ndarray:
    """Return a mask of the collected entries with `outcome`."""
    return (entries["outcome"] == outcome).to_numpy() if "outcome" in entries else np.zeros(len(entries), bool)


def is_collected_attribute(entries: pd.DataFrame, name: str) -> bool:
    """Return whether all values of the attribute `name` are answers to a collection's question."""
    if _QUESTIONS_COLUMN not in entries:
        return False
    is_asked = categorical.match_values(entries[_QUESTIONS_COLUMN].array, lambda names: name in names.split())
    return bool(is_asked.any() and (is_asked | is_blank(entries[ATTRIBUTE_PREFIX + name].array)).all())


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
            header_match_counts += match_text(column, name)
    # A footer note, such as "</PRE>" or "Exported on ...", fills only the first cell and follows the last data row.
    header_width = len(layout.header.names)
    is_footer = np.zeros(len(lines), bool)
    if header_width > 2 and 0 in columns and len(columns) > 2 and (filled_counts > 1).any():
        data_end = np.flatnonzero(filled_counts > 1)[-1] + 1
        if 0 in layout.answer_indices:  # the end of the longest list is also in the first cell only
            data_end += np.append(filled_counts[data_end:], 0).argmin()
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
    for row, values in enumerate(sheet.first_rows[: layout.start_row]):
        if row != layout.header.row_index and any(map(str.strip, values)):
            reason = "title above the header" if row < layout.header.row_index else "extra header row"
            cleaning_log.record_dropped(reason, pd.DataFrame({"file": sheet.name, "line": sheet.lines[[row]]}))
    is_kept = np.ones(len(lines), bool)
    for reason, mask in masks_by_reason.items():
        if mask.any():
            cleaning_log.record_dropped(reason, pd.DataFrame({"file": sheet.name, "line": lines[mask & is_kept]}))
            is_kept &= ~mask
    if not is_kept.all():
        columns = {index: categorical.remove_unused_categories(column[is_kept]) for index, column in columns.items()}
        lines = lines[is_kept]
    for index in {*layout.attribute_columns.values(), *layout.answer_indices}:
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


def list_entries(sheet: Sheet, layout: Layout, options: ReadOptions, cleaning_log: CleaningLog) -> pd.DataFrame:
    """Return one row per answer, with the columns file, line, stimulus, raw, and the layout's roles and attributes."""
    rows = read_data_rows(sheet, layout, options, cleaning_log)
    entries = _unpivot_answers(rows, layout, _read_row_values(rows, layout, cleaning_log))
    if layout.is_exported:
        entries[_EXPORTED_COLUMN] = categorical.create_constant("yes", len(entries))
    elif layout.is_collected:
        entries[_QUESTIONS_COLUMN] = categorical.create_constant(" ".join(layout.attribute_columns), len(entries))
        if any(options.split):
            entries = _expand_cells(entries, layout, options, cleaning_log)
    else:
        entries = _expand_cells(entries, layout, options, cleaning_log)
        typed_stimuli = entries["stimulus"].array
        if layout.has_literal_stimuli:
            # A spreadsheet keeps the escape of a CSV file as text, so a workbook has it too.
            entries["stimulus"] = categorical.map_values(typed_stimuli, unescape_formula)
            entries[_LITERAL_STIMULUS_COLUMN] = categorical.create_constant("yes", len(entries))
            plain_stimuli = None
        else:
            entries["stimulus"] = stimuli = cells.strip_markup(typed_stimuli, "stimulus", cleaning_log)
            plain_stimuli = stimuli.categories if stimuli is typed_stimuli else None
        entries["raw"] = cells.strip_markup(entries["raw"].array, "answer", cleaning_log, plain_stimuli)
        if not options.split and "count" not in entries:
            cells.check_delimited_cells(entries["raw"].array, sheet.name)
    if "respondent" not in entries and "count" not in entries:
        # The rows of several stimuli can be one person's, and so can single answers to a stimulus in a column.
        has_lists = "position" in entries and "position" not in layout.role_columns
        if layout.kind == "wide" or options.respondent_unit or (has_lists and entries["stimulus"].nunique() == 1):
            entries["respondent"] = _create_ids(np.searchsorted(rows.lines, entries["line"].to_numpy()) + 1)
    return entries


def _create_ids(respondent_numbers: np.ndarray) -> pd.Categorical:
    codes, distinct_numbers = pd.factorize(respondent_numbers, sort=True)
    return categorical.create_from_codes(codes, list(map(str, distinct_numbers)))


def _read_row_values(rows: DataRows, layout: Layout, cleaning_log: CleaningLog) -> _Columns:
    """Return the values that all answers of a row share."""
    name = rows.sheet.name
    values: _Columns = {"file": categorical.create_constant(name, len(rows.lines)), "line": rows.lines}
    values |= {ATTRIBUTE_PREFIX + key: rows.columns[index] for key, index in layout.attribute_columns.items()}
    values |= {role: rows.columns[index] for role, index in layout.role_columns.items()}
    for role in ("stimulus", "respondent") if layout.kind != "wide" else ():
        answers = rows.columns[layout.answer_indices[0]] if role == "stimulus" else None
        if role in values and (filled := fill_blocks(values[role], answers)) is not values[role]:
            values[role] = filled
            cleaning_log.add_note(
                f"{name}: the {role} is only in the first row of each block, and was copied to the other rows."
            )
    for role in _INTEGER_PARSERS.keys() & values.keys():
        is_required = np.any([~is_blank(rows.columns[index]) for index in layout.answer_indices], axis=0)
        if "stimulus" in values:
            is_required &= ~is_blank(values["stimulus"])
        _check_thousands_separator(rows, layout.role_columns[role], role)
        values[role] = _parse_integers(rows, layout.role_columns[role], role, is_required)
    if layout.has_respondent_ids:
        return values
    if layout.respondent_numbers is not None:
        values["respondent"] = _create_ids(layout.respondent_numbers[rows.is_kept])
    elif "position" in values and "stimulus" not in values:  # each restart of the positions is the next person
        positions = pd.Series(np.where(is_required, values["position"], np.nan))
        is_start = positions <= positions.ffill().shift()
        if not (positions[is_start] > 1).mean() > 0.2:
            values["respondent"] = _create_ids(is_start.cumsum().to_numpy() + 1)
    return values


def _unpivot_answers(rows: DataRows, layout: Layout, values: _Columns) -> pd.DataFrame:
    """Return one entry for each cell of the answer columns, with the values of its row and of its column."""
    row_count = len(rows.lines)
    columns = layout.response_columns
    if len(columns) > 1:
        row_indices = np.tile(np.arange(row_count), len(columns))
        values = {name: row_values.take(row_indices) for name, row_values in values.items()}
    values["raw"] = categorical.concatenate_columns([rows.columns[index] for index in layout.answer_indices])
    blanks = categorical.create_constant("", row_count)
    for name, indices in layout.measure_columns.items():
        parts = [
            rows.sheet.get_column(indices[index], layout.start_row)[rows.is_kept] if index in indices else blanks
            for index in layout.answer_indices
        ]
        values[MEASURE_PREFIX + name] = categorical.concatenate_columns(parts)
    if layout.has_list_rows or layout.kind == "wide":
        values["position"] = np.repeat(np.array([column.position or 1 for column in columns], np.int32), row_count)
    for role in ("stimulus", "respondent"):
        if getattr(columns[0], role) is not None:
            codes, texts = pd.factorize(pd.Index([getattr(column, role) for column in columns]))
            values[role] = categorical.create_from_codes(np.repeat(codes.astype(np.int32), row_count), texts)
    for name, row in layout.attribute_rows.items():
        texts = [rows.sheet.cells[index][layout.start_row + row].as_py() or "" for index in layout.answer_indices]
        values[ATTRIBUTE_PREFIX + name] = pd.Categorical(pd.Index(texts, dtype="str")).repeat(row_count)
    if layout.stimulus_columns:
        values["stimulus"] = categorical.concatenate_columns(
            [rows.columns[index] for index in layout.stimulus_columns.values()]
        )
    return pd.DataFrame(values, copy=False)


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


def _expand_cells(
    entries: pd.DataFrame, layout: Layout, options: ReadOptions, cleaning_log: CleaningLog
) -> pd.DataFrame:
    """Give each answer of a serialised list, and each part between `options.split`, an entry of its own."""
    raw = entries["raw"].array
    name = entries["file"].array.categories[0]
    lists = {} if layout.is_collected else cells.parse_list_cells(raw, name, entries["line"].to_numpy(), cleaning_log)
    stimuli = entries["stimulus"].array
    if lists and all(text.startswith("[") for text in stimuli.categories if text):  # each list is one cell's tokens
        lists = {code: [" ".join(tokens)] for code, tokens in lists.items()}
        entries["stimulus"] = categorical.map_values(stimuli, cells.join_tokens)
    separators = "|".join(re.escape(separator.replace("\\n", "\n")) for separator in options.split if separator)
    if (lists or separators) and "count" in entries:
        labels = layout.header.get_labels(layout.get_key("count"))
        raise InputError(
            t"{name}: a cell holds several answers, so {labels[0]} can't be the count of one. Remove "
            t"{OptionRef('split')} and {OptionRef('count')}, or pass {OptionRef('ignore', labels)}."
        )
    if lists or separators:
        answers = [lists.get(code, [text]) for code, text in enumerate(raw.categories.tolist())]
        if separators:
            answers = [
                [part.strip() for text in item for part in re.split(separators, text) if part.strip()]
                for item in answers
            ]
        entries = _explode_cells(entries, [item or [""] for item in answers], bool(lists))
    return entries


def _explode_cells(entries: pd.DataFrame, answers_by_category: list[list[str]], has_lists: bool) -> pd.DataFrame:
    """Repeat each entry for each answer of its cell, and number the positions within each list."""
    codes = entries["raw"].array.codes
    answer_counts = np.array([len(answers) for answers in answers_by_category], np.int64)
    keys = [name for name in ("respondent", "stimulus", "repetition") if name in entries]
    keys += [] if "respondent" in entries else ["line"]
    cell_sizes = answer_counts[codes][~is_blank(entries["raw"].array)]
    has_list_cells = cell_sizes.sum() > len(cell_sizes) * (1 if has_lists else 1.5)
    if "position" not in entries and (has_list_cells or "respondent" not in entries):
        entries = entries.assign(position=1)
    if "position" in entries:  # a position that a person has again belongs to the next list
        entries = entries.assign(list=entries.groupby([*keys, "position"], observed=True).cumcount())
    all_answers = pd.Categorical(
        pd.Index([answer for answers in answers_by_category for answer in answers], dtype="str")
    )
    row_indices = np.repeat(np.arange(len(entries)), answer_counts[codes])
    offsets_in_cell = np.arange(len(row_indices)) - np.searchsorted(row_indices, row_indices)
    answer_indices = (np.cumsum(answer_counts) - answer_counts)[codes[row_indices]] + offsets_in_cell
    entries = entries.take(row_indices).assign(raw=all_answers.take(answer_indices)).reset_index(drop=True)
    if "position" not in entries:
        return entries
    groups = entries.sort_values("position", kind="stable").groupby([*keys, "list"], observed=True)
    return entries.assign(position=groups.cumcount() + 1).drop(columns="list")
