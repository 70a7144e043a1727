"""Classify the sheets of a study's files as answer tables or respondent tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from assocnet.config.reading import PRESETS, ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.stores.snapshots import is_sqlite_file
from assocnet.loaders.cleaning.respondents import detect_respondent_layout
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.collected.sheets import create_collection_layout, is_collection_sheet, merge_collection_sheets
from assocnet.loaders.collected.table import tabulate_store
from assocnet.loaders.formats.files import read_sheets
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.formats.typed import read_frame
from assocnet.loaders.layouts.detection import Table, complete_layouts, find_answers
from assocnet.loaders.layouts.exported import restore_exported_sheets
from assocnet.loaders.layouts.layout import Layout, normalise_attribute_name, report_layout
from assocnet.loaders.layouts.measures import describe_measure
from assocnet.loaders.layouts.word_columns import LayoutNotFoundError
from assocnet.loaders.plan import check_column_options, create_read_plan
from assocnet.loaders.resources.side_tables import read_side_sheets

type Input = Path | pd.DataFrame

STORE_FORMAT = "collection store"


@dataclass(frozen=True)
class Source:
    """A sheet and its detected layout."""

    sheet: Sheet
    layout: Layout

    def describe_reading(self) -> list[dict[str, object]]:
        """Return how the sheet is read, as rows with the keys file, ending, item and value.

        The row of a column also has the key plan, which holds its `ColumnPlan`.
        """
        layout = self.layout
        header = layout.header
        names = [name.strip() or f"column {number}" for number, name in enumerate(header.names, 1)]
        items = {name: value for name, value in self.sheet.metadata.items() if name != "workbook"}
        items["layout"] = layout.kind
        items["header"] = f"line {self.sheet.lines[header.row_index]}" if header.row_index >= 0 else "none"
        items |= {role: names[index] for role, index in layout.role_columns.items()}
        for stimulus in dict.fromkeys(column.stimulus for column in layout.response_columns):
            column_names = [
                names[column.column_index] for column in layout.response_columns if column.stimulus == stimulus
            ]
            items[f"answers to {stimulus}" if stimulus else "reaction"] = format_list(column_names, 5)
        items |= {f"attribute {name}": names[index] for name, index in layout.attribute_columns.items()}
        for name, indices in layout.measure_columns.items():
            items[describe_measure(name)] = format_list((names[index] for index in dict.fromkeys(indices.values())), 5)
        used_indices = layout.used_indices.union(*(indices.values() for indices in layout.measure_columns.values()))
        items["not loaded"] = format_list(name for index, name in enumerate(names) if index not in used_indices)
        rows: list[dict[str, object]] = [{"item": item, "value": value} for item, value in items.items()]
        for plan in create_read_plan(layout):
            item = f"column {plan.column} ({plan.name})" if plan.name else f"column {plan.column}"
            rows.append({"item": item, "value": f"{plan.role}: {plan.reason}", "plan": plan})
        return [{"file": self.sheet.name, "ending": self.sheet.ending} | row for row in rows]


def find_sources(
    inputs: Sequence[Input], options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[list[Source], list[Source]]:
    """Read `inputs` and return the answer sources and the respondent sources."""
    tables: list[Table] = []
    answer_sources: list[Source] = []
    respondent_sources: list[Source] = []
    failures: list[tuple[Sheet, LayoutNotFoundError]] = []
    sheets = restore_exported_sheets(merge_collection_sheets(_read_inputs(inputs, options)), options)
    for sheet in sheets:
        report_layout(sheet, None)
    for sheet in sheets:
        limits.check_limit(sheet.name, sheet.cells.num_columns, limits.COLUMNS, "columns")
        for note in sheet.notes:
            cleaning_log.add_note(note)
        is_worksheet = "sheet" in sheet.metadata
        is_selected = not options.sheet or not is_worksheet or sheet.metadata["sheet"] in options.sheet
        failure = None
        if is_selected and is_collection_sheet(sheet):
            answer_sources.append(Source(*create_collection_layout(sheet, options)))
            report_layout(answer_sources[-1].sheet, answer_sources[-1].layout)
            continue
        if is_selected:
            try:
                tables.append(find_answers(sheet, options))
                answer_sources.append(Source(tables[-1].sheet, tables[-1].layout))
                continue
            except LayoutNotFoundError as error:
                failure = error
                failures.append((sheet, error))
        layout = None if options.respondents else detect_respondent_layout(sheet, options)
        if layout and _has_mostly_unique_ids(sheet, layout):
            respondent_sources.append(Source(sheet, layout))
        elif failure and not is_worksheet:
            raise failure
        elif failure:
            cleaning_log.add_note(f"{sheet.name} has no recognised answer columns, and was skipped.")
    _check_workbooks(answer_sources, respondent_sources, failures, options)
    for source in respondent_sources:  # until here, one could be a table of answers whose stimulus is not named yet
        report_layout(source.sheet, source.layout)
    if tables:
        complete_layouts(tables)
    if options.respondents:
        respondent_sources = [_read_respondent_file(options.respondents, options)]
    _check_attributes_exist(answer_sources, respondent_sources, options)
    _check_layouts_compatible(answer_sources)
    check_column_options([source.layout for source in answer_sources + respondent_sources], options)
    return answer_sources, respondent_sources


def _read_inputs(inputs: Sequence[Input], options: ReadOptions) -> list[Sheet]:
    """Return the sheets of all inputs, and check that each title in `options.sheet` exists."""
    sheets: list[Sheet] = []
    for number, item in enumerate(inputs, 1):
        if isinstance(item, pd.DataFrame):
            sheets.append(read_frame(f"DataFrame {number}", item, encoding=options.encoding))
        elif is_sqlite_file(item):
            sheets.append(read_frame(str(item), tabulate_store(item), STORE_FORMAT))
        else:
            sheets += read_sheets(item, options)
    titles = [sheet.metadata["sheet"] for sheet in sheets if "sheet" in sheet.metadata]
    if options.sheet and not titles:
        raise InputError(t"{OptionRef('sheet')} has no effect, because no input is a workbook. Remove it.")
    has_separator_option = options.separator and options.separator != PRESETS.get(options.preset or "", {}).get(
        "separator"
    )
    if has_separator_option and not any("separator" in sheet.metadata for sheet in sheets):
        raise InputError(t"{OptionRef('separator')} has no effect, because no input is delimited text. Remove it.")
    for title in options.sheet:
        if title not in titles:
            raise UnknownNameError("sheet", title, titles)
    return sheets


def _has_mostly_unique_ids(sheet: Sheet, layout: Layout) -> bool:
    """Return whether fewer than half of the rows repeat an id, as a detected respondent table must."""
    ids = pd.Series(sheet.get_column(layout.role_columns["respondent"], layout.start_row)).astype("str").str.strip()
    return 2 * ids[ids != ""].duplicated().sum() < len(ids)


def _read_respondent_file(path: Path, options: ReadOptions) -> Source:
    sheets = read_side_sheets(path, options.encoding)
    for sheet in sheets:
        if layout := detect_respondent_layout(sheet, options):
            report_layout(sheet, layout)
            return Source(sheet, layout)
    report_layout(sheets[0], None)
    raise InputError(
        t"{path}: found no respondent id and attribute among: {format_list(sheets[0].first_rows[0])}. "
        t"Name them with {OptionRef('respondent', 'COLUMN')} and {OptionRef('attribute', {'NAME': 'COLUMN'})}."
    )


def _check_workbooks(
    answer_sources: list[Source],
    respondent_sources: list[Source],
    failures: list[tuple[Sheet, LayoutNotFoundError]],
    options: ReadOptions,
) -> None:
    """Raise InputError if a workbook has no usable sheet, or several answer sheets without `options.sheet`."""
    sheet_counts = Counter(source.sheet.metadata.get("workbook") for source in answer_sources)
    for sheet, failure in failures:
        is_in_workbook_without_answers = sheet.metadata.get("workbook") not in {None, *sheet_counts}
        is_respondent_table = any(source.sheet is sheet for source in respondent_sources)
        if not answer_sources or (is_in_workbook_without_answers and not is_respondent_table):
            raise failure
    for workbook, sheet_count in sheet_counts.items():
        if workbook and sheet_count > 1 and not options.sheet and options.respondent_unit != "file":
            sheets = [source.sheet for source in answer_sources if source.sheet.metadata.get("workbook") == workbook]
            titles = format_list(sheet.metadata["sheet"] for sheet in sheets)
            raise InputError(
                t"{workbook} has answers on several sheets: {titles}. Name each one to read with {OptionRef('sheet')}."
            )


def _check_attributes_exist(
    answer_sources: list[Source], respondent_sources: list[Source], options: ReadOptions
) -> None:
    """Raise InputError if a column in `options.attribute` is in no source."""
    loaded_names = {name for source in answer_sources + respondent_sources for name in source.layout.attribute_columns}
    for name, column in options.attribute.items():
        if normalise_attribute_name(name) not in loaded_names:
            headers = "; ".join(str(source.layout.header) for source in answer_sources[:1] + respondent_sources)
            raise InputError(
                t"There is no column {column!r} for {OptionRef('attribute', {name: 'COLUMN'})}. "
                t"The columns are: {headers}."
            )


def _check_layouts_compatible(sources: list[Source]) -> None:
    """Raise InputError if only some sources are aggregated, or only some have an `asked` column."""
    name_by_is_aggregated = {source.layout.kind == "aggregated": source.sheet.name for source in sources}
    if len(name_by_is_aggregated) > 1:
        raise InputError(
            t"{name_by_is_aggregated[True]} holds aggregated counts and {name_by_is_aggregated[False]} single answers. "
            t"Make each a data set with {OptionRef('dataset')}, or build them separately."
        )
    name_by_has_asked = {"asked" in source.layout.role_columns: source.sheet.name for source in sources}
    if len(name_by_has_asked) > 1:
        raise InputError(
            f"{name_by_has_asked[True]} has a column for the number of people asked and {name_by_has_asked[False]} "
            "does not. Add that column."
        )
