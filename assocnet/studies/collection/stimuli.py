"""Read a list of stimuli from a text file or a table."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.spreadsheets import unescape_formula
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.loaders.formats.files import read_bytes, read_sheets, read_text
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import normalise_column_name
from assocnet.loaders.layouts.vocabulary import ROLE_ALIASES

log = logging.getLogger(__name__)

# In descending priority. The second group are also plausible stimuli.
_TECHNICAL_NAMES = [*ROLE_ALIASES["stimulus"][0].split(), "cues", "cuewords", "stimuluswords", "стимулы", "estimulos"]
_COLUMN_NAMES = [*_TECHNICAL_NAMES, "word", "words", "item", "items", "слово", "слова", "palabra", "wort", "mot"]
_MAX_TITLE_ROW_COUNT = 4
_COMMENT_PATTERN = re.compile("# |sep=.?$")  # #word is a hashtag, and sep= tells Excel the separator

type _Rows = list[dict[int, str]]  # the non-empty cells of each row, by column index


def remove_duplicates(words: Iterable[str]) -> list[str]:
    """Return the first spelling of each word, without empty items.

    >>> remove_duplicates([" Ice  cream", "", "NA", "ice cream"])
    ['Ice cream', 'NA']
    """
    spellings: dict[str, str] = {}
    for word in filter(None, map(collapse_whitespace, words)):
        spellings.setdefault(normalise_text(word), word)
    return list(spellings.values())


def read_stimuli(path: Path) -> list[str]:
    """Return, in order, the words of the column of stimuli, or else of the only column or row of words."""
    if not read_bytes(path).strip():
        return []
    tables = [_read_rows(path, sheet) for sheet in read_sheets(path, ReadOptions())]
    for rows in tables:
        if header := _find_header(rows):
            row_index, column_index = header
            name = rows[row_index][column_index]
            log.info("%s: %r was read as the name of the column, and not as a stimulus.", path, name)
            return [row[column_index] for row in rows[row_index + 1 :] if column_index in row]
    if len(tables) > 1:
        raise InputError(f"{path} has several sheets. Write `stimulus` above the column of stimuli.")
    return _select_words(path, [row for row in tables[0] if row])


def _read_rows(path: Path, sheet: Sheet) -> _Rows:
    columns = [column.to_pylist() for column in sheet.cells.columns]
    rows = [
        {index: unescape_formula(text) for index, cell in enumerate(row) if (text := collapse_whitespace(cell or ""))}
        for row in zip(*columns, strict=True)
    ]
    rows = [{} if _COMMENT_PATTERN.match(row.get(0, "")) else row for row in rows]
    header = _find_header(rows)
    filled_rows = [row for row in rows if row]
    is_ragged_text = sheet.metadata.get("format") == "text" and any(None in column for column in columns[1:])
    is_table = (header and len(rows[header[0]]) > 1) or 2 * sum(len(row) > 1 for row in filled_rows) >= len(filled_rows)
    if is_ragged_text and not is_table:  # one column, in which some phrases have an unquoted comma
        return _read_lines(path, rows, sheet.lines)
    return rows


def _read_lines(path: Path, rows: _Rows, line_numbers: Iterable[int]) -> _Rows:
    """Return `rows` with each row that was split into cells replaced by its whole line."""
    lines = re.split(r"\r\n?|\n", read_text(path))
    return [
        {0: collapse_whitespace(lines[number - 1])} if len(row) > 1 else row
        for row, number in zip(rows, line_numbers, strict=True)
    ]


def _find_header(rows: _Rows) -> tuple[int, int] | None:
    """Return the row and column index of the name of the column of stimuli."""
    filled_rows = [(index, row) for index, row in enumerate(rows) if row]
    for rank, (row_index, row) in enumerate(filled_rows[: _MAX_TITLE_ROW_COUNT + 1]):
        indices = {normalise_column_name(cell): index for index, cell in reversed(row.items())}
        has_body = rank + 1 < len(filled_rows)
        # In a single column, only an empty row below a title tells it from a stimulus.
        is_below_title = rank > 0 and has_body and not rows[row_index - 1] and bool(rows[row_index + 1])
        is_first_full_row = rank == 0 or len(row) > len(filled_rows[0][1])
        if is_first_full_row and has_body:
            names = _COLUMN_NAMES
        else:
            names = _TECHNICAL_NAMES if is_below_title or (is_first_full_row and len(row) == 1) else []
        if name := next((name for name in names if name in indices), None):
            return row_index, indices[name]
    return None


def _select_words(path: Path, rows: _Rows) -> list[str]:
    if all(len(row) == 1 for row in rows) or len(rows) == 1:
        return [cell for row in rows for cell in row.values()]
    word_indices = {index for row in rows for index, cell in row.items() if not cell.rstrip(".").isdecimal()}
    if len(word_indices) != 1:
        example = next(row for row in rows if len(row) > 1)
        raise InputError(
            f"{path} has several columns, as in: {format_list(example.values())}. "
            "Put one stimulus on each line, or name their column `stimulus`."
        )
    return [cell for row in rows for index, cell in row.items() if index in word_indices]
