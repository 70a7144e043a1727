"""The paragraphs, tables and figures of any result, as parts of a document."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from assocnet.analyses.result import Result
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import format_share
from assocnet.core.spreadsheets import get_column_values
from assocnet.output.cells import format_columns, is_numeric_column
from assocnet.output.document_model import Block, Figure, Paragraph, Section, Table

MAX_ROWS = 10
_MAX_COLUMNS = 8  # that fit the page


class Column(NamedTuple):
    """A table's column. A header that explains itself needs no `meaning`."""

    header: str
    meaning: str = ""
    is_numeric: bool = False  # also if its values are already text


def create_section(
    title: str,
    result: Result,
    figure_options: Mapping[str, Any] | None,
    tables: Iterable[Table] | None = None,
    table_name: str | None = None,
    notes: Iterable[str] | None = None,
) -> Section:
    """Return the findings, notes, tables and figure of any result.

    Without `tables`, the result's own table is shown: `table_name`, or else the one that a notebook displays. If
    `figure_options` is None, there is no figure. `notes` replaces those of the result, which must have been computed
    under the rules of files.
    """
    figures = [] if figure_options is None else create_figures(result, figure_options)
    findings = [*map(Paragraph, result.findings)]
    if findings and figures:
        findings[0].target = figures[0]
    blocks: list[Block] = [*findings, *create_notes(result.notes if notes is None else notes)]
    blocks += tabulate_result(title, result, table_name or result._displayed_table) if tables is None else tables
    return Section(title, [*blocks, *figures])


def create_notes(sentences: Iterable[str]) -> list[Paragraph]:
    """Return one paragraph of the distinct `sentences`, or none if they are empty."""
    text = " ".join(filter(None, dict.fromkeys(sentences)))
    return [Paragraph(text, "note")] if text else []


def create_figures(result: Result, figure_options: Mapping[str, Any]) -> list[Figure]:
    """Return the result's figure with its title as the caption, or none if there is nothing to draw."""
    try:
        plot = result.plot(**figure_options, title="")
    except InputError:
        return []
    return [Figure(plot.default_title, plot)]


def tabulate_result(caption: str, result: Result, name: str, rows: pd.DataFrame | None = None) -> list[Table]:
    """Return the start of the table `name`, or of its `rows`, in as many parts as its columns need.

    Each part has the first column.
    """
    data = (result.get_table(name) if rows is None else rows).dropna(axis=1, how="all")
    if data.empty:
        return []
    meanings = result._describe_columns(name, data)
    columns = {
        key: Column(_to_words(key[:1].upper() + key[1:]), _to_words(meanings[key][:1].lower() + meanings[key][1:]))
        for key in map(str, data.columns)
    }
    first, *others = columns
    note = f"These are the first {MAX_ROWS} of {len(data):,} rows." * (len(data) > MAX_ROWS)
    return [
        create_table(
            caption + " (continued)" * bool(start),
            data.head(MAX_ROWS).rename(columns=str),
            {key: columns[key] for key in [first, *others[start : start + _MAX_COLUMNS - 1]]},
            note,
        )
        for start in range(0, len(others) or 1, _MAX_COLUMNS - 1)
    ]


def _to_words(text: str) -> str:
    return text.replace("`", "").replace("_", " ")


def create_table(caption: str, data: pd.DataFrame, columns: Mapping[str, Column], note: str = "") -> Table:
    """Format those of `columns` that have a value in `data`. The table's note is their meanings, and then `note`."""
    columns = {name: column for name, column in columns.items() if name in data and data[name].notna().any()}
    values = get_column_values(data[list(columns)])
    meanings = [f"{column.header}: {column.meaning}." for column in columns.values() if column.meaning]
    return Table(
        caption,
        [column.header for column in columns.values()],
        list(zip(*format_columns(list(columns), values), strict=True)),
        [column.is_numeric or is_numeric_column(cells) for column, cells in zip(columns.values(), values, strict=True)],
        " ".join(filter(None, [*meanings, note])),
    )


def format_shares(shares: pd.Series) -> pd.Series:
    """Format a column as percentages."""
    return shares.map(format_share, na_action="ignore")


def format_intervals(table: pd.DataFrame, format_value: Any) -> pd.Series:
    """Join the columns `low` and `high` as text. A row without an interval has None."""
    texts = [
        None if pd.isna(low) or pd.isna(high) else f"{format_value(low)} to {format_value(high)}"
        for low, high in zip(table["low"], table["high"], strict=True)
    ]
    return pd.Series(texts, table.index, dtype=object)
