"""Change some rows of an auxiliary table, and keep the text of the others."""

import codecs
import io
import re
from collections.abc import Mapping
from pathlib import Path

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
        if sheet is None:
            return
        starts = sheet.lines.tolist()
        for line, *cells in zip(starts, *(column.to_pylist() for column in sheet.cells.columns), strict=True):
            self.rows[line] = [cell or "" for cell in cells]
        if content is None:
            self._texts = {line: self._format_row([*map(_escape_cell, row)]) for line, row in self.rows.items()}
            return
        text, encoding = decode_text(sheet.name, content, sheet.metadata["encoding"])
        if encoding in ("ascii", "utf-8") and not content.startswith(codecs.BOM_UTF8):
            self._encoding = "utf-8"
        self._separator = sheet.metadata["separator"]
        self._newline = "\r\n" if "\r\n" in text else "\n"
        lines = io.StringIO(text if text.endswith("\n") else text + self._newline, newline="").readlines()
        for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
            self._texts[start] = "".join(lines[start - 1 : end - 1])

    def set_cells(self, line: int | None, values: Mapping[int, str]) -> int:
        """Set cells, by column index, of the row at `line` or else of a new last row. Return the row's line."""
        if line is None:
            line = max(self.rows, default=0) + 1
            self.rows[line] = [""] * max([max(values) + 1, *map(len, self.rows.values())])
        for index, value in values.items():
            self.rows[line][index] = _escape_cell(value)
        self._texts[line] = self._format_row(self.rows[line])
        return line

    def remove_row(self, line: int) -> None:
        """Remove the row that starts at `line`."""
        self._texts.pop(line, None)

    def to_bytes(self) -> bytes:
        """Return the table in UTF-8."""
        text = "".join(self._texts.values())
        return text.encode(self._encoding) if text else b""

    def _format_row(self, cells: list[str]) -> str:
        texts = ('"' + cell.replace('"', '""') + '"' if _QUOTED_PATTERN.search(cell) else cell for cell in cells)
        return self._separator.join(texts) + self._newline


def _escape_cell(text: str) -> str:
    return str(escape_formula(text))
