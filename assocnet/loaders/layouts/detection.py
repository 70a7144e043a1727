"""Detect a sheet's layout. To add a layout, write a matcher function and list it in `_LAYOUT_MATCHERS`."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import COLUMN_ALIASES, Header
from assocnet.loaders.layouts.exported import is_reaction_table, match_exported_layout
from assocnet.loaders.layouts.jspsych import match_jspsych_layout
from assocnet.loaders.layouts.layout import (
    Layout,
    get_column_option,
)
from assocnet.loaders.layouts.long import create_long_layout, find_word_columns, resolve_word_columns
from assocnet.loaders.layouts.measures import add_measure_columns, list_measure_like_names, list_measure_patterns
from assocnet.loaders.layouts.numbered import match_numbered_layout
from assocnet.loaders.layouts.transposed import match_transposed_layout
from assocnet.loaders.layouts.wide import match_wide_layout


class LayoutNotFoundError(InputError):
    """No layout matches the sheet."""


def detect_layout(sheet: Sheet, options: ReadOptions) -> Layout:
    """Return the roles of the sheet's columns. The columns of answer measures are candidates for no other role."""
    patterns = [pattern for patterns in list_measure_patterns(options).values() for pattern in patterns]
    try:
        layout = add_measure_columns(sheet, _match_layout(sheet, options, patterns), options)
    except LayoutNotFoundError:
        if wide_layout := _match_without_measures(sheet, options, patterns):
            return wide_layout
        raise
    if layout.kind == "wide" and layout.measure_columns:  # its notes list the columns that are not read
        names = [layout.header.names[index] for index in layout.measure_indices]
        with suppress(LayoutNotFoundError):
            return replace(layout, notes=_match_layout(sheet, options, patterns + names).notes)
    return layout


def _match_without_measures(sheet: Sheet, options: ReadOptions, patterns: list[str]) -> Layout | None:
    """Return a layout that is evident only without columns such as `cat_1_rt`, if all of those prove to be measures."""
    headers = list_header_candidates(sheet)
    if headers and (names := list_measure_like_names(_select_first_table_row(headers, options).names)):
        with suppress(LayoutNotFoundError):
            layout = add_measure_columns(sheet, _match_layout(sheet, options, patterns + names), options)
            if layout.measure_indices.issuperset(layout.header.match_patterns(names)):
                return layout
    return None


def _match_layout(sheet: Sheet, options: ReadOptions, ignored_patterns: list[str]) -> Layout:
    """Return the layout of the first candidate header that a matcher accepts, or else one from column numbers."""
    options = options.replace(ignore=(*options.ignore, *ignored_patterns))
    if is_reaction_table(sheet) and not options.stimulus:
        raise LayoutNotFoundError(f"{sheet.name} holds the totals of reactions, not pairs. Export the table `norms`.")
    headers = list_header_candidates(sheet)
    if options.header is not False:
        for header in headers:
            for match_layout in _LAYOUT_MATCHERS:
                if layout := match_layout(sheet, header, options):
                    return layout
    return _create_fallback_layout(sheet, headers, options)


def list_header_candidates(sheet: Sheet) -> list[Header]:
    """Return each of the sheet's first rows as a candidate header."""
    rows = list(sheet.first_rows)
    if _has_short_header(rows):
        rows[0] = ["", *rows[0]]
    return [Header(sheet.format_location(row), row, names) for row, names in enumerate(rows)]


def _has_short_header(rows: list[list[str]]) -> bool:
    """Return whether the header lacks a cell for the row numbers in the first column, as R's write.table writes it."""
    data_rows = [row for row in rows[1:] if any(row)]
    if len(data_rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) + 1 for row in data_rows):
        return False
    row_names = {row[0] for row in data_rows}
    has_row_numbers = len(row_names) == len(data_rows) and all(map(str.isdecimal, row_names))
    # Under a first column of ids, the numbers could be those ids, and the extra cell could be the last one.
    starts_with_id = Header("", 0, rows[0][:1]).find_candidates("respondent")
    is_aligned = not starts_with_id or all(any(map(str.isdigit, row[1])) for row in data_rows)
    return has_row_numbers and is_aligned and any(row[-1].strip() for row in data_rows)


def _match_long_layout(sheet: Sheet, header: Header, options: ReadOptions) -> Layout | None:
    """Match a table with one stimulus and one reaction per row, with or without a count."""
    if options.wide or _uses_column_numbers(options):
        return None
    if all(find_word_columns(header, options).values()):
        return create_long_layout(sheet, header, options)
    return None


_LAYOUT_MATCHERS = [
    match_exported_layout,
    match_transposed_layout,
    match_jspsych_layout,
    match_numbered_layout,
    _match_long_layout,
    match_wide_layout,
]


def _uses_column_numbers(options: ReadOptions) -> bool:
    return (options.stimulus or "").isdecimal() and (get_column_option(options, "reaction") or "").isdecimal()


def _create_fallback_layout(sheet: Sheet, headers: list[Header], options: ReadOptions) -> Layout:
    """Return a long layout from column numbers, or raise LayoutNotFoundError that names the missing columns."""
    header = _select_first_table_row(headers, options)
    if options.wide:
        raise LayoutNotFoundError(
            t"{header.location}: no column matches {OptionRef('wide', [options.wide[0]])}. The columns are: {header}."
        )
    if options.header is False or (_uses_column_numbers(options) and not _is_header_row(sheet, header, options)):
        row_lengths = Counter(len(row.names) for row in headers if _count_filled_cells(row))
        column_count = row_lengths.most_common(1)[0][0] if row_lengths else 1
        blank_header = Header(sheet.name, 0 if sheet.has_column_names else -1, [""] * column_count)
        numbered_options = options.replace(stimulus=options.stimulus or "1", reaction=options.reaction or "2")
        return create_long_layout(sheet, blank_header, numbered_options)
    try:
        role_columns = resolve_word_columns(header, options)
    except InputError as error:
        raise LayoutNotFoundError(error.message) from None
    missing_roles = [role for role in ("stimulus", "reaction") if role not in role_columns]
    if not missing_roles:
        return create_long_layout(sheet, header, options)
    suggestion = t"{OptionRef(missing_roles[0], 'COLUMN')}"
    for role in missing_roles[1:]:
        suggestion += t" and {OptionRef(role, 'COLUMN')}"
    raise LayoutNotFoundError(
        t"{header.location}: found no {' or '.join(missing_roles)} column among: {header}. "
        t"Name it with {suggestion}. If each column is a stimulus, pass {OptionRef('wide', ['*'])}; "
        t"if several hold the answers to one stimulus, pass {OptionRef('wide', ['WORD=Q1_*'])}; "
        t"if each column is a person, pass {OptionRef('respondent_columns', ['*'])}; "
        t"if this line is data and the file has no header, pass {OptionRef('header', False)}."
    )


def _count_filled_cells(row: Header) -> int:
    return sum(bool(name.strip()) for name in row.names)


def _select_first_table_row(rows: list[Header], options: ReadOptions) -> Header:
    """Return the first row with enough non-blank cells to be part of the table and not a title."""
    filled_counts = [_count_filled_cells(row) for row in rows]
    for index, row in enumerate(rows):
        if row.has_row_names and filled_counts[index] == len(row.names) - 1 > 1:
            filled_counts[index] += 1  # the blank cell above row names
    frequencies = Counter(count for count in filled_counts if count > 1)
    if frequencies and options.header is not False and not _uses_column_numbers(options):
        min_filled_count = frequencies.most_common(1)[0][0]
    else:
        min_filled_count = min(2, max(filled_counts))
    return next(row for row, count in zip(rows, filled_counts, strict=True) if count >= min_filled_count)


def _is_header_row(sheet: Sheet, first_row: Header, options: ReadOptions) -> bool:
    """Return whether `first_row` holds column names, for a sheet whose columns are selected by number."""
    if options.header is not None:
        return options.header
    if sheet.has_column_names:
        return True
    stimulus_index = first_row.find_column("stimulus", options.stimulus) or 0
    if first_row.names[stimulus_index] in sheet.get_column(stimulus_index, first_row.row_index + 1).categories:
        return False
    if sum(bool(first_row.find_candidates(role)) for role in COLUMN_ALIASES) > 1:
        return True
    raise InputError(
        t"{first_row.location}: this line ({first_row}) could be a header or an answer. "
        t"Pass {OptionRef('header', True)} or {OptionRef('header', False)}."
    )
