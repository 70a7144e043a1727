"""Detect the layouts of a study's sheets: find the header, choose the answer columns, then infer the other roles."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from statistics import quantiles
from typing import NamedTuple

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.text import collapse_whitespace
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts import adapters, counts, exported, roles, vocabulary
from assocnet.loaders.layouts.answer_columns import select_answer_columns
from assocnet.loaders.layouts.columns import Header, list_header_candidates
from assocnet.loaders.layouts.grid import Grid, count_repeats, create_grid, split_list
from assocnet.loaders.layouts.layout import (
    COLUMN_OPTIONS,
    IGNORED_REASON,
    NAME_REASON,
    OPTION_REASON,
    Layout,
    ResponseColumn,
    find_named_attributes,
    report_layout,
)
from assocnet.loaders.layouts.measures import assign_measures, list_measure_patterns
from assocnet.loaders.layouts.word_columns import LayoutNotFoundError, create_layout_question
from assocnet.loaders.number_columns import is_missing_value

_EVIDENCE = 4.0  # the log odds that settle whether a row is a header
_MAX_ROWS_ABOVE_HEADER = 3  # that are as wide as the table


class Table(NamedTuple):
    """A sheet whose answer columns are known."""

    sheet: Sheet
    grid: Grid
    layout: Layout


def find_answers(sheet: Sheet, options: ReadOptions) -> Table:
    """Return the sheet with its header, stimulus and answer columns. Raise LayoutNotFoundError if it has none."""
    options = _normalise_options(options)
    if exported.is_reaction_table(sheet) and not options.stimulus:
        raise LayoutNotFoundError(f"{sheet.name} holds the totals of reactions, not pairs. Export the table `norms`.")
    sheet, variables = adapters.split_blocks(sheet, options)
    if variables:  # the header is above the first block
        header = _find_header(sheet, options.replace(header=not any(values[0] for values in variables.values())))
        sheet, header = adapters.append_variables(sheet, header, variables)
    else:
        header = _find_header(sheet, options)
    layout = _apply_options(header, options)
    report_layout(sheet, layout)
    layout.labels = dict(enumerate(sheet.column_labels))
    exported.adapt_lists(layout)
    adapters.adapt_qualtrics(sheet, layout)
    adapters.adapt_jspsych(sheet, layout, options)
    if not (options.wide or options.constant_stimulus):
        _assign_stimulus_by_name(layout, options)
    grid = replace(create_grid(sheet, layout, options), stimulus_key=layout.get_key("stimulus"))
    if options.header is False and not (grid.stimulus_key or options.wide or options.constant_stimulus):
        _assign_first_columns(grid, layout)
    if not layout.response_columns:
        select_answer_columns(grid, layout)
    if not layout.get_key("stimulus") and not layout.response_columns[0].stimulus:
        raise create_layout_question(grid, layout)
    exported.adapt_export(sheet, layout)
    return Table(sheet, replace(grid, stimulus_key=layout.get_key("stimulus")), layout)


def complete_layouts(tables: Sequence[Table]) -> None:
    """Give the other columns of each table their roles. Raise InputError if a column's values allow two readings."""
    if _are_files_respondents(tables):
        for sheet, _, layout in tables:
            name = sheet.metadata.get("sheet") or PurePath(sheet.name).name.partition(".")[0]
            layout.response_columns = [column._replace(respondent=name) for column in layout.response_columns]
        tables[0].layout.notes.append(t"Each file was read as one respondent, whose id is the file's name.")
    for sheet, grid, layout in tables:
        if not layout.is_exported:
            roles.infer_roles(sheet, grid, layout)
        layout.kind = _name_layout(grid, layout)
        assign_measures(grid, layout)
        unused_indices = set(range(len(layout.header.names))) - layout.used_indices
        unused_indices -= {index for columns in layout.measure_columns.values() for index in columns.values()}
        layout.reasons |= {index: "no values" for index in unused_indices if _is_empty(sheet, layout, index)}
        if layout.skipped_stimuli and (indices := sorted(unused_indices.intersection(layout.skipped_stimuli[0]))):
            names = format_list(
                collapse_whitespace(layout.header.names[i]) or f"unnamed column {i + 1}" for i in indices
            )
            layout.notes.append(
                t"{sheet.name}: not read as stimuli: {names}. To read one, pass {layout.skipped_stimuli[1]}."
            )


def _is_empty(sheet: Sheet, layout: Layout, index: int) -> bool:
    if any("".join(row[index : index + 1]).strip() for row in sheet.first_rows[layout.start_row :]):
        return False
    return not any(map(str.strip, sheet.get_column(index, layout.start_row).categories))


def _name_layout(grid: Grid, layout: Layout) -> str:
    if "count" in layout.role_columns:
        return "aggregated"
    respondent_count = len({column.respondent for column in layout.response_columns})
    if layout.kind == "jsPsych" or respondent_count > 1:
        return layout.kind if respondent_count == 1 else "a column for each respondent"
    if not grid.stimulus_key and (layout.has_list_rows or roles.has_row_for_each_person(grid, layout)):
        return "wide"
    return "several answers a row" if layout.has_list_rows else "long"


def _normalise_options(options: ReadOptions) -> ReadOptions:
    """Spell a single stimulus as `constant_stimulus`, and raise InputError for options that exclude each other."""
    if options.wide and options.reaction and not options.preset:
        raise InputError(
            t"{OptionRef('reaction')} has no effect together with {OptionRef('wide')}. Remove one of them."
        )
    specifications = [text.rpartition("=") for text in options.wide]
    words = {word or options.constant_stimulus for word, _, _ in specifications} | {options.constant_stimulus} - {None}
    if len(words) == 1 and None not in words and {pattern for _, _, pattern in specifications} <= {"*"}:
        options = options.replace(constant_stimulus=words.pop(), wide=())
    elif len(words) == 1 and None not in words:
        word = words.pop()
        options = options.replace(
            constant_stimulus=None, wide=[f"{word}={pattern}" for _, _, pattern in specifications]
        )
    conflicts = [("stimulus", "constant_stimulus"), ("stimulus", "wide"), ("constant_stimulus", "wide")]
    conflicts += [
        ("respondent_columns", name) for name in ("wide", "reaction", "respondent", "count", "respondent_unit")
    ]
    for first, second in [*conflicts, ("respondent", "respondent_unit")]:
        if getattr(options, first) and getattr(options, second):
            raise InputError(t"{OptionRef(first)} can't be combined with {OptionRef(second)}. Remove one of them.")
    return options


def _apply_options(header: Header, options: ReadOptions) -> Layout:
    """Return the layout with the roles that the options give."""
    layout = Layout("long", header, header.row_index + 1, {}, [], find_named_attributes(header, options))
    measure_patterns = [pattern for patterns in list_measure_patterns(options).values() for pattern in patterns]
    for index in header.match_patterns([*options.ignore, *measure_patterns]):
        layout.exclude_column(index, IGNORED_REASON)
    for role in COLUMN_OPTIONS:
        if column_name := getattr(options, role):
            try:
                layout.assign_role(role, header.find_column(role, column_name), OPTION_REASON)
            except InputError as error:
                raise LayoutNotFoundError(error.message) from None
    layout.reasons |= dict.fromkeys(layout.attribute_columns.values(), OPTION_REASON)
    if header.has_row_names and 0 in layout.free_indices:
        layout.exclude_column(0, "it holds row names")
    return layout


def _assign_stimulus_by_name(layout: Layout, options: ReadOptions) -> None:
    """Assign the stimulus by its alias, or by a pair of names such as src and tgt. word1 to word3 are answers."""
    indices = set(layout.free_indices).difference(
        *(layout.header.find_candidates("", name) for name in options.reaction)
    )
    free = layout.header.select_columns(indices)
    names = free.normalised_names
    if "stimulus" in layout.role_columns:
        return
    index = free.find_column("stimulus")
    if not (options.reaction or options.respondent_columns or free.find_candidates("reaction")):
        for pair in vocabulary.NAME_PAIRS:
            if set(pair) <= set(names) and index in (None, names.index(pair[1])):
                index = names.index(pair[0])
                layout.response_columns = [ResponseColumn(names.index(pair[1]))]
    if index is not None and not (names[index] == "word1" and "word3" in names):
        layout.assign_role("stimulus", index, NAME_REASON)


def _assign_first_columns(grid: Grid, layout: Layout) -> None:
    """Without a header, read column 1 as the stimulus if the answers are named, or are only in column 2."""
    options = grid.options
    indices = [index for index in layout.free_indices if grid.get_profile(index).has_words]
    is_pair = indices == [0, 1] and not (options.reaction or options.respondent_columns)
    if is_pair or (0 in indices and options.reaction and "1" not in options.reaction and "*" not in options.reaction):
        layout.assign_role("stimulus", 0, "the first column of a table without a header")
        grid.stimulus_key = (0,)
    if is_pair:
        layout.response_columns = [ResponseColumn(1)]
        layout.reasons[1] = "the second column of a table without a header"


def _count_filled_cells(row: Header) -> int:
    filled_count = sum(bool(name.strip()) for name in row.names)
    return filled_count + (row.has_row_names and filled_count == len(row.names) - 1)


def _find_header(sheet: Sheet, options: ReadOptions) -> Header:
    """Return the row of column names below any titles, or a blank header if the first row is data."""
    rows = [row for row in list_header_candidates(sheet) if any(map(str.strip, row.names))]
    if not rows:
        raise LayoutNotFoundError(f"{sheet.name} has no values in its first {len(sheet.first_rows)} rows.")
    if options.header is not False:
        filled_counts = [_count_filled_cells(row) for row in rows]
        width = quantiles([*filled_counts, max(filled_counts)], method="inclusive")[2]
        wide_rows = [row for row, count in zip(rows, filled_counts, strict=True) if 3 * count >= 2 * width]
        if width < 2 and len(wide_rows) > 2 and wide_rows[1].row_index > wide_rows[0].row_index + 1:
            wide_rows = wide_rows[len(wide_rows[0].names[0].split()) > 2 :]  # a title above a single column
        last_index = wide_rows[:_MAX_ROWS_ABOVE_HEADER][-1].row_index
        for row in rows:
            if row.row_index <= last_index and _has_expected_names(row, options, row is wide_rows[0]):
                return row
        header = wide_rows[0]
        if options.header or sheet.has_column_names or _is_header(header, rows, options):
            return header
    # Beside named answer columns, a row with more cells than most is an error. Lists can have any length.
    lengths = Counter(len(row.names) for row in rows)
    column_count = lengths.most_common(1)[0][0] if len(options.reaction) == 1 else sheet.cells.num_columns
    column_count = sheet.cells.num_columns if "*" in options.reaction else column_count
    return Header(sheet.name, 0 if sheet.has_column_names else -1, [""] * column_count)


def _list_option_names(options: ReadOptions) -> list[str]:
    """Return the names and patterns of the stimulus and answer columns in `options`, other than numbers and `*`."""
    patterns = [text.rpartition("=")[2] for text in options.wide]
    patterns += [options.stimulus or "", *options.reaction, *options.respondent_columns]
    return [pattern for pattern in patterns if pattern.strip("*") and not pattern.isdecimal()]


def _has_expected_names(row: Header, options: ReadOptions, is_first: bool) -> bool:
    """Return whether `row` has the names in `options`, or else the recognised names of two roles."""
    if patterns := _list_option_names(options):
        is_specific = any(len(pattern.strip("*")) > 2 for pattern in patterns) and _count_filled_cells(row) > 1
        is_match = all(row.match_patterns([pattern]) or row.find_candidates("", pattern) for pattern in patterns)
        return is_match and (is_first or is_specific)
    found_roles = {vocabulary.ROLE_BY_ALIAS.get(name) for name in row.normalised_names} - {None}
    if is_first and any(map(vocabulary.is_metadata_name, row.normalised_names)):
        return True
    return len(found_roles) > 1 and (is_first or (bool(found_roles & {"stimulus", "respondent"}) and not options.wide))


def _is_header(header: Header, rows: list[Header], options: ReadOptions) -> bool:
    """Return whether the cells of `header` are unlike the cells below them. Raise InputError if that is unclear."""
    if _list_option_names(options):
        return True

    def list_shapes(cell: str) -> list[str]:
        return [] if is_missing_value(cell) else split_list(re.sub(r"-?\d+([.,]\d+)?", "0", cell.lower()))

    body = [row.names for row in rows if row.row_index > header.row_index and row.names != header.names]
    columns = [
        Counter(shape for row in body for shape in list_shapes("".join(row[index : index + 1])))
        for index in range(len(header.names))
    ]
    # The names of a form are stimuli, which are also answers in other columns.
    are_names_stimuli = "*" in options.wide or not (options.constant_stimulus or options.respondent_columns)
    all_shapes = Counter[str]() if are_names_stimuli else sum(columns, Counter())
    name_shapes = Counter(tuple(list_shapes(name)) for name in set(header.names))
    score = _EVIDENCE * bool("*" in options.wide or (options.respondent_columns and body))
    for name, normalised_name, column in zip(header.names, header.normalised_names, columns, strict=True):
        if not (shapes := list_shapes(name)):
            continue
        has_digits = "0" in shapes[0]
        if any(shape in column or (not has_digits and shape in all_shapes) for shape in shapes) or len(shapes) > 2:
            score -= _EVIDENCE * (1 if has_digits or "*" not in options.wide else 0.5)
        elif column and not has_digits and all("0" in shape for shape in column):
            score += 2 * _EVIDENCE
        elif normalised_name in vocabulary.ROLE_BY_ALIAS or (has_digits and name_shapes[tuple(shapes)] > 1 and body):
            score += _EVIDENCE
        else:  # the Good-Turing estimate of the probability that a cell of this column is a new value
            score -= math.log((sum(count == 1 for count in column.values()) + 1) / (column.total() + 1)) / 2
    has_options = options.constant_stimulus or options.stimulus or options.reaction or options.respondent_columns
    if abs(score) >= _EVIDENCE or not (has_options or (options.wide and "*" not in options.wide)):
        return score > -_EVIDENCE
    raise LayoutNotFoundError(
        t"{header.location}: this line ({header}) could be a header or answers. If it is a header, pass "
        t"{OptionRef('header', True)}. If it holds answers, pass {OptionRef('header', False)}."
    )


def _are_files_respondents(tables: Sequence[Table]) -> bool:
    """Return whether each table is one person: answers repeat between the tables, and not within them."""
    if not tables or tables[0].grid.options.respondent_unit or tables[0].grid.options.respondent:
        return bool(tables) and tables[0].grid.options.respondent_unit == "file"
    _, grid, layout = tables[0]
    if len(tables) < (3 if grid.stimulus_key else 2) or (layout.has_list_rows and not grid.stimulus_key):
        return False
    parts = []
    for number, (_, grid, layout) in enumerate(tables):
        has_ids = layout.has_respondent_ids or layout.respondent_numbers is not None
        if has_ids or layout.header.find_candidates("respondent") or counts.has_count_column(grid, layout):
            return False
        answers = grid.list_answers(layout.answer_indices)
        stimuli = {column.column_index: column.stimulus or "" for column in layout.response_columns}
        parts.append(
            answers.assign(stimulus=answers["stimulus"] + answers["column"].map(stimuli).astype("str"), file=number)
        )
    answers = pd.concat(parts)
    pairs = answers.groupby(["stimulus", "word"]).ngroup().to_numpy()
    observed, expected = count_repeats(answers["file"].to_numpy(), pairs)
    if expected or grid.stimulus_key or len(layout.response_columns) > 1 or len(answers) == len(tables):
        return 0 < expected >= 3 * observed
    raise InputError(
        t"{tables[0].sheet.name} and the other files have no respondent ids. If each file is one person's list, pass "
        t"{OptionRef('respondent_unit', 'file')}. If each row is a person, pass {OptionRef('respondent_unit', 'row')}."
    )
