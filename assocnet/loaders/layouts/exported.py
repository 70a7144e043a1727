"""Recognise the tables that `export` and `collect lists` write. The words that they wrote are read literally."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa

from assocnet.config.reading import ReadOptions
from assocnet.core.numbers.parsing import parse_count, parse_float
from assocnet.core.spreadsheets import unescape_formula
from assocnet.loaders import categorical
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.layout import Layout

LIST_ITEM_COLUMN = "list_item"  # the number of a stimulus in its list, which identifies a table of lists

_PAIR_COLUMNS = ["stimulus", "reaction", "count", "forward", "backward", "low", "high"]
_RESPONDENT_COLUMNS = ["respondents", "respondent_share", "respondent_low", "respondent_high"]
_HEADERS = [
    [*group, *_PAIR_COLUMNS, *respondents, *asked]
    for group, respondents, asked in product(([], ["group"]), ([], _RESPONDENT_COLUMNS), ([], ["asked"]))
]
_REACTION_COLUMNS = ["reaction", "count", "share", "stimuli"]
_SHEET_TITLE_PATTERN = re.compile(r"(norms|reverse|stimuli|reactions|build|codebook)(?: \d+)?")
_INTEGER_TOLERANCE = 1e-3  # of count / forward, which a spreadsheet may have saved with fewer digits


def restore_exported_sheets(sheets: list[Sheet], options: ReadOptions) -> list[Sheet]:
    """Return `sheets` with each export reduced to one pair table, unescaped and with `asked`. Others are unchanged."""
    for workbook in dict.fromkeys(sheet.metadata.get("workbook") for sheet in sheets):
        if workbook:
            sheets = _merge_worksheets(sheets, workbook, options)
    return [_restore_asked(_unescape_words(sheet)) if _is_pair_table(sheet) else sheet for sheet in sheets]


def adapt_export(sheet: Sheet, layout: Layout) -> None:
    """Complete the layout of an exported pair table, unless options have given its columns other roles."""
    names = layout.header.names
    if names not in _HEADERS or layout.start_row != 1 or layout.answer_indices != [names.index("reaction")]:
        return
    roles = {name: index for index, name in enumerate(names) if name in ("stimulus", "count", "asked")}
    roles = {role: index for role, index in roles.items() if index not in layout.excluded_indices}
    if "count" not in roles or layout.attribute_columns or not layout.role_columns.items() <= roles.items():
        return
    layout.is_exported = "stimulus" in layout.role_columns
    layout.role_columns |= roles | ({"set": 0} if names[0] == "group" else {})
    for index in layout.free_indices:
        is_count = names[index] in _RESPONDENT_COLUMNS
        layout.exclude_column(index, "an export holds no respondents" if is_count else "it is computed from the counts")
    if "asked" in roles and "derived column" in sheet.metadata:
        layout.reasons[roles["asked"]] = "computed as count / forward"


def adapt_lists(layout: Layout) -> None:
    """Mark the stimuli of a table of lists as literal. In any other table, the stimulus NA is a missing value."""
    names = layout.header.names
    if {LIST_ITEM_COLUMN, "stimulus"} <= set(names):
        layout.has_literal_stimuli = True
        if (index := names.index(LIST_ITEM_COLUMN)) in layout.free_indices:
            layout.exclude_column(index, "the order of the stimuli")


def is_reaction_table(sheet: Sheet) -> bool:
    """Return whether `sheet` is the exported table `reactions`, whose column `stimuli` holds counts, not words."""
    if sheet.first_rows[:1] not in ([_REACTION_COLUMNS], [["group", *_REACTION_COLUMNS]]):
        return False
    return all(row[-1].isdecimal() for row in sheet.first_rows[1:])


def _is_pair_table(sheet: Sheet) -> bool:
    return bool(sheet.first_rows) and sheet.first_rows[0] in _HEADERS


def _merge_worksheets(sheets: list[Sheet], workbook: str, options: ReadOptions) -> list[Sheet]:
    """Replace the sheets of an exported workbook by the concatenation of `norms`, `norms 2` and so on.

    The `reverse` sheets hold the same pairs. They are read if `options.sheet` names them, or if there is no `norms`.
    """
    exported_indices = set()
    parts_by_table: dict[str, list[Sheet]] = {}
    for index, sheet in enumerate(sheets):
        if sheet.metadata.get("workbook") != workbook:
            continue
        title = sheet.metadata["sheet"]
        if not (match := _SHEET_TITLE_PATTERN.fullmatch(title)):
            continue
        is_pair_title = match[1] in ("norms", "reverse")
        if is_pair_title and not _is_pair_table(sheet):
            return sheets
        exported_indices.add(index)
        if is_pair_title and (not options.sheet or title in options.sheet or match[1] in options.sheet):
            parts_by_table.setdefault(match[1], []).append(sheet)
    parts = parts_by_table.get("norms") or parts_by_table.get("reverse")
    if not parts or any(part.first_rows[0] != parts[0].first_rows[0] for part in parts):
        return sheets
    merged = concatenate_sheets(parts)
    return [
        merged if sheet is parts[0] else sheet
        for index, sheet in enumerate(sheets)
        if sheet is parts[0] or index not in exported_indices
    ]


def concatenate_sheets(parts: list[Sheet]) -> Sheet:
    """Return the first of `parts` with the data rows of all. Each has the same header in its first row."""
    cells = pa.concat_tables([parts[0].cells, *(part.cells.slice(1) for part in parts[1:])])
    return replace(parts[0], cells=cells, lines=np.arange(1, len(cells) + 1))


def _unescape_words(sheet: Sheet) -> Sheet:
    names = sheet.first_rows[0]

    def unescape_word(text: str) -> str:
        # Version 0.1.0, which wrote no `asked`, did not escape a word that starts with an apostrophe.
        return text if "asked" not in names and text.startswith("''") else unescape_formula(text)

    return unescape_columns(sheet, [names.index("stimulus"), names.index("reaction")], unescape_word)


def unescape_columns(
    sheet: Sheet, indices: Iterable[int], unescape_text: Callable[[str], str] = unescape_formula
) -> Sheet:
    """Remove the formula escapes, which only delimited text has, from the columns at `indices`."""
    if sheet.metadata.get("format") != "text":
        return sheet
    cells = sheet.cells
    for index in indices:
        column = sheet.get_column(index, 0)
        words = pa.array(map(unescape_text, column.categories), pa.string())
        cells = cells.set_column(index, cells.column_names[index], words.take(column.codes))
    return replace(sheet, cells=cells)


def _restore_asked(sheet: Sheet) -> Sheet:
    """Add `asked` to a table without it, if count / forward is one integer for each group and stimulus."""
    names = sheet.first_rows[0]
    if "asked" in names or sheet.cells.num_columns != len(names):
        return sheet
    counts = pd.Series(categorical.parse_numbers(sheet.get_column(names.index("count"), 1), parse_count))
    ratios = counts / categorical.parse_numbers(sheet.get_column(names.index("forward"), 1), parse_float)
    asked = ratios.round()
    keys = [sheet.get_column(index, 1).codes for index in range(names.index("stimulus") + 1)]
    is_valid = ((ratios - asked).abs() < _INTEGER_TOLERANCE) & (asked == asked.groupby(keys).transform("first"))
    if not (is_valid | counts.isna()).all():
        note = f"{sheet.name}: `forward` does not agree with `count`, so the strengths were computed from the counts."
        return replace(sheet, notes=[*sheet.notes, note])
    column = pa.concat_arrays([pa.array(["asked"]), pa.array(asked.astype("Int64")).cast(pa.string()).fill_null("")])
    cells = sheet.cells.append_column(str(len(names)), column)
    return replace(sheet, cells=cells, metadata=sheet.metadata | {"derived column": "asked"})
