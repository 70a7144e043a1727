"""Recognise a collection's table by its header, and give each column its known role."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from assocnet.config.reading import ReadOptions
from assocnet.loaders import categorical
from assocnet.loaders.collected.columns import (
    FINISHED_COLUMN,
    FIXED_COLUMNS,
    TIME_COLUMNS,
    WITHDRAWN,
    create_column_name,
)
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import Header
from assocnet.loaders.layouts.exported import concatenate_sheets, unescape_columns
from assocnet.loaders.layouts.layout import (
    COLLECTION_KIND,
    IGNORED_REASON,
    Layout,
    ResponseColumn,
    find_named_attributes,
)
from assocnet.loaders.layouts.measures import list_measure_patterns

_REASON = "a column of a collection"


def is_collection_sheet(sheet: Sheet) -> bool:
    """Return whether `sheet` has the header of a collection's table."""
    names = sheet.first_rows[0] if sheet.first_rows else []
    return names[: len(FIXED_COLUMNS)] == FIXED_COLUMNS and FINISHED_COLUMN in names


def merge_collection_sheets(sheets: list[Sheet]) -> list[Sheet]:
    """Return `sheets`, with the worksheets over which an export spread a long table as one."""
    groups: dict[object, list[Sheet]] = {}
    for index, sheet in enumerate(sheets):
        workbook = is_collection_sheet(sheet) and sheet.metadata.get("workbook")
        groups.setdefault((workbook, *sheet.first_rows[0]) if workbook else index, []).append(sheet)
    return [concatenate_sheets(parts) if len(parts) > 1 else parts[0] for parts in groups.values()]


def create_collection_layout(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, Layout]:
    """Return the sheet without formula escapes and withdrawals, and its layout, which lists the withdrawals."""
    names = sheet.first_rows[0]
    finished_index = names.index(FINISHED_COLUMN)
    question_indices = range(finished_index + 1, len(names))
    reaction_index = names.index("reaction")
    sheet = unescape_columns(sheet, [names.index("stimulus"), reaction_index, *question_indices])
    is_withdrawn = categorical.match_values(sheet.get_column(names.index("outcome"), 0), WITHDRAWN.__eq__)
    withdrawn_ids = frozenset(sheet.cells.column(0).filter(pa.array(is_withdrawn)).to_pylist())
    if withdrawn_ids:
        sheet = replace(sheet, cells=sheet.cells.filter(pa.array(~is_withdrawn)), lines=sheet.lines[~is_withdrawn])
    header = Header(sheet.format_location(0), 0, names)
    roles = {role: names.index(role) for role in ("respondent", "stimulus", "position", "outcome")}
    attributes = find_named_attributes(header, options)
    layout = Layout(COLLECTION_KIND, header, 1, roles, [ResponseColumn(reaction_index)], attributes)
    layout.withdrawn_ids = withdrawn_ids
    layout.reasons = dict.fromkeys(range(len(names)), _REASON) | {names.index("trial"): "the order of the stimuli"}
    for index in set(header.match_patterns(options.ignore)) - layout.used_indices:
        layout.exclude_column(index, IGNORED_REASON)
    measures = {
        name: index
        for name, patterns in list_measure_patterns(options).items()
        for index in header.match_patterns(patterns)[:1]
    }
    free_indices = set(layout.free_indices).difference(measures.values())
    for index in [*question_indices, finished_index]:
        if index in free_indices and names[index].strip():
            is_valid = index == finished_index and FINISHED_COLUMN not in attributes
            attributes[FINISHED_COLUMN if is_valid else create_column_name(names[index], attributes)] = index
    for index in [*range(len(FIXED_COLUMNS), finished_index), *map(names.index, TIME_COLUMNS)]:
        if index not in free_indices:
            continue
        if not np.any(sheet.get_column(index, 1).categories != ""):
            layout.exclude_column(index, "no values")
        elif names[index] in TIME_COLUMNS:
            measures.setdefault(names[index], index)
        else:
            measures[create_column_name(names[index], [*attributes, *measures], is_rating=True)] = index
    layout.measure_columns = {name: {reaction_index: index} for name, index in measures.items()}
    return sheet, layout
