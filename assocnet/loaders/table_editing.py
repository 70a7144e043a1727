"""Change some rows of an auxiliary table, and keep the text of the others."""

import codecs
import io
import re
from collections.abc import Mapping
from pathlib import Path

from assocnet.core.numbers.parsing import parse_decimal
from assocnet.core.spreadsheets import escape_formula
from assocnet.loaders.formats.decoding import decode_text
from assocnet.loaders.formats.files import read_bytes
from assocnet.loaders.formats.sheet import Sheet

_QUOTED_PATTERN = re.compile(r'[,;|\t\r\n"]')  # each separator that a reader may detect


def is_plain_text(path: Path, sheet: Sheet) -> bool:
    """Return whether `sheet` is the whole of the uncompressed, delimited file `path`."""
    return sheet.metadata.get("format") == "text" and sheet.name == str(path) and read_bytes(path) == path.read_bytes()


class TextTable:
    """The rows of `sheet` by line number, as delimited text. `content` is its file, if that is plain text."""

    def __init__(self, sheet: Sheet | None = None, content: bytes | None = None) -> None:
        self._separator = ","
        self._newline = "\n"
        self._encoding = "utf-8-sig"  # without the byte order mark, Excel assumes a legacy encoding
        self._texts: dict[int, str] = {}
        self.rows: dict[int, list[str]] = {}
        self._preamble = ""  # the lines before the first row, such as `sep=;`
        self._width = self._last_line = 0
        if sheet is None:
            return
        starts = sheet.lines.tolist()
        self._width, self._last_line = sheet.cells.num_columns, max(starts, default=0)
        rows = zip(*(column.to_pylist() for column in sheet.cells.columns), strict=True)
        self.rows = {line: [cell for cell in row if cell is not None] for line, row in zip(starts, rows, strict=True)}
        if content is None:  # a workbook's text can start with `=`, which would be a formula in delimited text
            for line, row in self.rows.items():
                row[:] = [_escape_cell(cell) if parse_decimal(cell) is None else cell for cell in row]
                self._texts[line] = self._format_row(row)
            return
        text, encoding = decode_text(sheet.name, content, sheet.metadata["encoding"])
        if encoding in ("ascii", "utf-8") and not content.startswith(codecs.BOM_UTF8):
            self._encoding = "utf-8"
        self._separator = sheet.metadata["separator"]
        self._newline = "\r\n" if "\r\n" in text else "\n"
        lines = io.StringIO(text if text.endswith("\n") else text + self._newline, newline="").readlines()
        self._preamble = "".join(lines[: starts[0] - 1])
        for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
            self._texts[start] = "".join(lines[start - 1 : end - 1])

    def set_cells(self, line: int | None, values: Mapping[int, str]) -> int:
        """Set cells, by column index, of the row at `line` or else of a new last row. Return the row's line."""
        line = self.append_row([]) if line is None else line
        self._width = max(self._width, max(values, default=0) + 1)
        row = self.rows[line]
        row += [""] * (self._width - len(row))
        for index, value in values.items():
            row[index] = _escape_cell(value)
        self._texts[line] = self._format_row(row)
        return line

    def append_row(self, cells: list[str]) -> int:
        """Append a copy of `cells`, which are already escaped. Return the new row's line."""
        self._last_line += 1
        self.rows[self._last_line] = [*cells]
        self._texts[self._last_line] = self._format_row(cells)
        return self._last_line

    def add_column(self, header_line: int, name: str) -> int:
        """Add an empty last column to the rows from `header_line` on. Return its index."""
        index = self._width
        lines = [line for line in self._texts if line > header_line]
        header = self.rows[header_line]
        is_first_row = header_line == next(iter(self.rows))
        if is_first_row and len(header) < index and {len(self.rows[line]) for line in lines} == {index}:
            header.insert(0, "")  # R omits the header of its row names
        self.set_cells(header_line, {index: name})
        for line in lines:
            self.set_cells(line, {})
        return index

    def remove_row(self, line: int) -> None:
        """Remove the row that starts at `line`."""
        self._texts.pop(line, None)

    def to_bytes(self) -> bytes:
        """Return the table in UTF-8."""
        text = self._preamble + "".join(self._texts.values())
        return text.encode(self._encoding) if text else b""

    def _format_row(self, cells: list[str]) -> str:
        texts = ('"' + cell.replace('"', '""') + '"' if _QUOTED_PATTERN.search(cell) else cell for cell in cells)
        return self._separator.join(texts) + self._newline


def _escape_cell(text: str) -> str:
    return str(escape_formula(text))
