"""Lay out a table within a terminal's width. Text is wrapped, and no cell is ever cut.

Rich measures and wraps the text. Its own tables crop numbers that don't fit, and take minutes for large norms.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple
lazy import io

from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.text import Text

_GAP = "  "
_MIN_TEXT_WIDTH = 16  # to which a column of words is narrowed
_MIN_PROSE_WIDTH = 36  # likewise, for a column of sentences or lists
_MAX_NAME_WIDTH = 24  # a column of single words up to this width is not narrowed
_MAX_KEY_COLUMNS = 3


class TextColumn(NamedTuple):
    """A name and formatted cells. Numbers are aligned to the right and never wrapped."""

    name: str
    cells: list[str]
    is_numeric: bool


def wrap_line(text: str, width: int) -> list[str]:
    """Break text into lines of at most `width` terminal cells, at spaces where possible."""
    if cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(_get_console(), width, overflow="fold")]


@functools.cache
def _get_console() -> Console:
    return Console(file=io.StringIO())


def format_table(columns: Sequence[TextColumn], width: int) -> Iterator[str]:
    """Yield the lines. Columns that don't fit continue in a further block, after the first ones again.

    A single row that does not fit is transposed.
    """
    full_widths = [max(map(cell_len, {column.name, *column.cells})) for column in columns]
    if _sum_widths(full_widths) > width and len(columns[0].cells) == 1:
        indent = min(max(cell_len(column.name) for column in columns), width // 2)
        names, values = [column.name for column in columns], [column.cells[0] for column in columns]
        transposed = [TextColumn("", names, False), TextColumn("", values, False)]
        yield from _format_rows(transposed, [indent, width - indent - len(_GAP)])
        return
    min_widths = [_get_min_width(column, full, width) for column, full in zip(columns, full_widths, strict=True)]
    for block_index, indices in enumerate(_split_blocks(columns, min_widths, width)):
        widths = _widen_columns(
            [min_widths[index] for index in indices], [full_widths[index] for index in indices], width
        )
        block = [columns[index] for index in indices]
        yield from [""] * bool(block_index)
        yield from _format_rows([column._replace(cells=[column.name]) for column in block], widths)
        yield _GAP.join("-" * column_width for column_width in widths)
        yield from _format_rows(block, widths)


def _sum_widths(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _get_min_width(column: TextColumn, full_width: int, line_width: int) -> int:
    """A few long answers among short ones don't make a column prose."""
    if column.is_numeric or (
        full_width <= min(_MAX_NAME_WIDTH, line_width // 2) and not any(" " in cell for cell in column.cells)
    ):
        return full_width
    lengths = sorted(len(cell) for cell in column.cells if cell)
    is_prose = lengths and lengths[len(lengths) * 3 // 4] > 2 * _MIN_TEXT_WIDTH
    width = max(_MIN_PROSE_WIDTH if is_prose else _MIN_TEXT_WIDTH, cell_len(column.name))
    return min(full_width, width, max(line_width // 2, 1))


def _split_blocks(columns: Sequence[TextColumn], widths: Sequence[int], line_width: int) -> list[list[int]]:
    """Return the indices of each block's columns. The first column, and the text columns after it, identify a row."""
    keys = [0] if columns else []
    for index in range(1, min(len(columns), _MAX_KEY_COLUMNS)):
        if columns[index].is_numeric or _sum_widths(widths[: index + 1]) > line_width * 0.45:
            break
        keys.append(index)
    blocks = [keys.copy()]
    for index in range(len(keys), len(columns)):
        if len(blocks[-1]) > len(keys) and _sum_widths([widths[item] for item in [*blocks[-1], index]]) > line_width:
            blocks.append(keys.copy())
        blocks[-1].append(index)
    return blocks


def _widen_columns(min_widths: Sequence[int], full_widths: Sequence[int], line_width: int) -> list[int]:
    """Share the free width equally between the columns that would wrap."""
    widths = list(min_widths)
    for _ in range(line_width):
        for index, full_width in enumerate(full_widths):
            widths[index] += widths[index] < full_width and _sum_widths(widths) < line_width
    return widths


def _format_rows(columns: Sequence[TextColumn], widths: Sequence[int]) -> Iterator[str]:
    padded_columns = []
    for column, width in zip(columns, widths, strict=True):
        padded_cells = {
            cell: [_pad_line(line, width, column.is_numeric) for line in wrap_line(cell, width)]
            for cell in set(column.cells)
        }
        padded_columns.append(map(padded_cells.__getitem__, column.cells))
    blanks = [" " * width for width in widths]
    for row in zip(*padded_columns, strict=True):
        for parts in itertools.zip_longest(*row):
            if None in parts:
                parts = tuple(part or blank for part, blank in zip(parts, blanks, strict=True))
            yield _GAP.join(parts).rstrip()


def _pad_line(line: str, width: int, is_right_aligned: bool) -> str:
    padding = " " * (width - cell_len(line))
    return padding + line if is_right_aligned else line + padding
