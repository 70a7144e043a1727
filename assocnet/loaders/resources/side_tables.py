"""Small auxiliary tables: corrections, lists of ids and lists of counts."""

from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.numbers.parsing import SPREADSHEET_ERRORS, parse_count
from assocnet.core.spreadsheets import unescape_formula
from assocnet.loaders.formats.decoding import select_side_encoding
from assocnet.loaders.formats.files import read_bytes, read_sheets, read_text
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import list_header_candidates


def read_side_sheets(path: Path, study_encoding: str | None) -> list[Sheet]:
    """Return the sheets of an auxiliary file. `study_encoding` is the `encoding` option of the answer files."""
    encoding = study_encoding and select_side_encoding(read_bytes(path), study_encoding)
    return read_sheets(path, ReadOptions(encoding=encoding))


def read_table(
    path: Path, required: dict[str, str], optional: dict[str, str] | None = None, study_encoding: str | None = None
) -> pd.DataFrame:
    """Return a text column for each role, and each row's `line` number.

    `required` and `optional` map a role to its space-separated header names. An absent optional column is empty.
    """
    return tabulate_roles(path, read_side_sheets(path, study_encoding)[0], required, optional or {})


def tabulate_roles(path: Path, sheet: Sheet, required: dict[str, str], optional: dict[str, str]) -> pd.DataFrame:
    """Like `read_table`, for the `sheet` of `path`."""
    start_row, column_indices = find_columns(path, sheet, required, optional)
    columns = {
        role: "" if index is None else _read_cells(sheet, index, start_row) for role, index in column_indices.items()
    }
    return pd.DataFrame(columns | {"line": sheet.lines[start_row:]})


def find_columns(
    path: Path, sheet: Sheet, required: dict[str, str], optional: dict[str, str] | None = None
) -> tuple[int, dict[str, int | None]]:
    """Return the index of the row after the header, and the column index of each role of `read_table`."""
    for header in list_header_candidates(sheet):
        column_indices = {
            role: next(
                (header.normalised_names.index(name) for name in names.split() if name in header.normalised_names), None
            )
            for role, names in (required | (optional or {})).items()
        }
        if all(column_indices[role] is not None for role in required):
            return header.row_index + 1, column_indices
    raise InputError(f"{path} needs a header with the columns {' and '.join(required)}.")


def _read_cells(sheet: Sheet, column_index: int, start_row: int) -> pd.Series:
    """Return a column's texts. A spreadsheet error, such as the #N/A of a failed lookup, is an empty cell."""
    cells = sheet.get_column(column_index, start_row)
    texts = ["" if text in SPREADSHEET_ERRORS else text for text in cells.categories.tolist()]
    return pd.Series(pd.array(texts, "str").take(cells.codes))


def read_ids(path: Path, study_encoding: str | None = None) -> list[str]:
    """Return the first cell of each row, skipping comments. Other cells, such as a date or a reason, are ignored."""
    if not read_bytes(path).strip():
        return []
    cells = read_side_sheets(path, study_encoding)[0].get_column(0, 0)
    return [unescape_formula(cell.strip()) for cell in cells if cell.strip() and not cell.startswith("#")]


def read_counts(path: Path) -> np.ndarray:
    """Read one non-negative integer per line, after an optional header."""
    counts: list[float] = []
    for line_number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.strip().rstrip(",;").strip('"')
        if (count := parse_count(text)) is not None:
            counts.append(count)
            continue
        is_header = not counts and any(map(str.isalpha, text))
        if text and not text.startswith("#") and not is_header:
            raise InputError(f"{path}, line {line_number}: {text[:40]!r} is not a count. Give one integer per line.")
    return np.array(counts)
