"""A theme table that can be rewritten for one stimulus, with its other rows, its columns and its separator intact."""

import codecs
import csv
import functools
import io
from collections.abc import Container, Mapping
from pathlib import Path

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.numbers.parsing import parse_count, parse_decimal
from assocnet.core.responses import Counts
from assocnet.core.spreadsheets import escape_formula
from assocnet.core.text import normalise_text
from assocnet.loaders.formats.decoding import select_side_encoding
from assocnet.loaders.formats.files import parse_file_content
from assocnet.loaders.resources.side_tables import find_columns, tabulate_roles
from assocnet.loaders.resources.theme_table import (
    CELL_CACHE_SIZE,
    OPTIONAL_COLUMNS,
    REQUIRED_COLUMNS,
    ThemeRow,
    clean_cells,
    convert_cells,
    resolve_themes,
    select_assigned_rows,
)

EMPTY_CONTENT = codecs.BOM_UTF8 + b"stimulus,theme,label,reaction\n"  # Excel needs the mark to recognise UTF-8

_normalise_cell = functools.lru_cache(CELL_CACHE_SIZE)(normalise_text)


class ThemeTable:
    """The content of a theme table, as a build reads it. `encoding` and `language` are the study's settings."""

    def __init__(self, path: Path, content: bytes, encoding: str | None, language: str | None) -> None:
        self.path = path
        self.content = content
        options = ReadOptions(encoding=encoding and select_side_encoding(content, encoding))
        self._sheet = parse_file_content(path, content, options)[0]
        self._start_row, self._columns = find_columns(path, self._sheet, REQUIRED_COLUMNS, OPTIONAL_COLUMNS)
        cells = clean_cells(tabulate_roles(path, self._sheet, REQUIRED_COLUMNS, OPTIONAL_COLUMNS))
        for name in ("stimulus", "reaction"):
            cells[name] = convert_cells(cells[name], lambda text: _normalise_cell(text, language))
        self._cells = cells
        self._assigned = select_assigned_rows(cells)
        self._is_shared = bool(len(self._assigned)) and not self._assigned["stimulus"].any()
        self._cells_by_stimulus: dict[str, list[tuple[int, str, str, str]]] = {}
        columns = [
            self._assigned[name].to_numpy().tolist() for name in ("stimulus", "line", "reaction", "theme", "label")
        ]
        for row in zip(*columns, strict=True):
            self._cells_by_stimulus.setdefault(row[0], []).append(row[1:])
        self._resolved: dict[tuple[str, tuple[int, ...]], list[ThemeRow]] = {}

    @property
    def is_delimited(self) -> bool:
        return self._sheet.metadata.get("format") == "text"

    @property
    def has_rows(self) -> bool:
        return len(self._sheet.cells) > 1

    def has_assignment(self, counts: Counts) -> bool:
        """Return whether a build would find a pair with a theme. It refuses a table without any."""
        stimuli, reactions = (counts.words.get_indexer(self._assigned[name]) for name in ("stimulus", "reaction"))
        if self._is_shared:
            return bool(counts.frequency[reactions[reactions >= 0]].any())
        return any(min(pair) >= 0 and counts.matrix[pair] for pair in zip(stimuli, reactions, strict=True))

    def resolve_stimulus(self, stimulus: str, reactions: Container[str], words: pd.Index) -> list[ThemeRow]:
        """Return the rows of those `reactions` that have a theme. A label can be empty."""
        cells = [
            row for row in self._cells_by_stimulus.get("" if self._is_shared else stimulus, []) if row[1] in reactions
        ]
        if (key := (stimulus, tuple(row[0] for row in cells))) not in self._resolved:
            self._resolved[key] = resolve_themes(self.path, cells, words, [])
        return self._resolved[key]

    def replace_stimulus(
        self,
        stimulus: str,
        themes: Mapping[str, str],
        numbers: Mapping[str, int],
        new_names: Mapping[str, str],
        counts: Counts,
    ) -> bytes:
        """Return the content in which each reaction of `themes` has that theme, or none for an empty name.

        A theme keeps its number in `numbers`. The rows of other reactions, which the study lacks, follow `new_names`.
        """
        grid = _Grid(self._list_rows(), self._start_row - 1, self._columns)
        records = self._cells[["stimulus", "reaction", "theme", "label"]].to_numpy().tolist()
        if self._is_shared:
            records = _expand_rows(grid, records, stimulus, counts)
        name_role = self._select_name_role(set(themes.values()))
        if not name_role and not self._cells["theme"].any():  # the column `theme` will decide in all rows
            for row, (*_, label) in zip(grid.body, records, strict=True):
                grid.set_cell(row, "theme", label)
        used_themes = {theme for other, _, theme, _ in records if other == stimulus}
        used_numbers = [parse_count(theme) or 0 for theme in used_themes]
        next_number = int(max([0, *numbers.values(), *used_numbers])) + 1
        numbers = {new_names[name]: numbers[name] for name in new_names if name in numbers} | dict(numbers)
        for name in dict.fromkeys([*themes.values(), *new_names.values()]):
            if name and name not in numbers:
                numbers[name] = next_number
                next_number += 1

        def set_theme(row: list[str], name: str) -> None:
            grid.set_cell(row, name_role or "label", name)
            if not name_role:
                grid.set_cell(row, "theme", str(numbers.get(name, "")))

        body = []
        missing = dict.fromkeys(reaction for reaction, name in themes.items() if name)
        for row, (other, reaction, theme, label) in zip(grid.body, records, strict=True):
            if other == stimulus and reaction in themes:
                missing.pop(reaction, None)
                is_unchanged = label == themes[reaction] and theme == str(numbers.get(label, ""))
                if not is_unchanged:
                    set_theme(row, themes[reaction])
                    if not themes[reaction] and not grid.has_other_cells(row):
                        continue
            elif other == stimulus and (new_name := new_names.get(label) or new_names.get(theme)):
                set_theme(row, new_name)
            body.append(row)
        for reaction in sorted(missing, key=lambda reaction: numbers[themes[reaction]]):
            body.append(row := [])
            grid.set_cell(row, "stimulus", stimulus)
            grid.set_cell(row, "reaction", reaction)
            set_theme(row, themes[reaction])
        return self._format_rows([*grid.titles, *(grid.pad_row(row) for row in [grid.header, *body])])

    def _select_name_role(self, names: set[str]) -> str | None:
        """Return the one column in which the table names its themes, if no name would be read as a number there."""
        roles = [role for role in ("theme", "label") if self._cells[role].any()]
        if len(roles) == 1 and all(parse_count(name) is None for name in {*names, *self._cells[roles[0]].unique()}):
            return roles[0]
        return None

    def _list_rows(self) -> list[list[str]]:
        columns = [column.to_pylist() for column in self._sheet.cells.columns]
        rows = [[cell for cell in row if cell is not None] for row in zip(*columns, strict=True)]
        if self.is_delimited:
            return rows
        # A workbook's text can start with `=`, which would be a formula in delimited text.
        return [[str(escape_formula(cell)) if parse_decimal(cell) is None else cell for cell in row] for row in rows]

    def _format_rows(self, rows: list[list[str]]) -> bytes:
        """Return UTF-8. As in `write_csv`, all cells are quoted if one has a delimiter that a spreadsheet may use."""
        separator = self._sheet.metadata.get("separator", ",")
        all_cells = "".join(map("".join, rows))
        needs_quotes = any(character in all_cells for character in ";\t\r")
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=separator,
            lineterminator="\r\n" if self.is_delimited and b"\r\n" in self.content else "\n",
            quoting=csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        is_plain = self._sheet.metadata.get("encoding") in ("utf-8", "ascii")
        return text.getvalue().encode(
            "utf-8" if is_plain and not self.content.startswith(codecs.BOM_UTF8) else "utf-8-sig"
        )


@functools.lru_cache(4)
def parse_theme_table(path: Path, content: bytes, encoding: str | None, language: str | None) -> ThemeTable:
    """Return a cached `ThemeTable`."""
    return ThemeTable(path, content, encoding, language)


class _Grid:
    """The raw cells of a table. A role's column is added when it first gets a value."""

    def __init__(self, rows: list[list[str]], header_index: int, columns: Mapping[str, int | None]) -> None:
        self.titles = rows[:header_index]
        self.header = rows[header_index]
        self.body = rows[header_index + 1 :]
        self._width = max(map(len, rows[header_index:]))
        self._columns = {role: index for role, index in columns.items() if index is not None}
        if header_index == 0 and len(self.header) < self._width and len(set(map(len, self.body))) == 1:
            self.header.insert(0, "")  # R omits the header of its row names

    def pad_row(self, row: list[str]) -> list[str]:
        row += [""] * (self._width - len(row))
        return row

    def set_cell(self, row: list[str], role: str, text: str) -> None:
        if role not in self._columns:
            if not text:
                return
            self._columns[role] = self._width
            self.pad_row(self.header).append(role)
            self._width += 1
        self.pad_row(row)[self._columns[role]] = str(escape_formula(text))

    def has_other_cells(self, row: list[str]) -> bool:
        return any(cell for index, cell in enumerate(row) if index not in self._columns.values())


def _expand_rows(grid: _Grid, records: list[list[str]], default_stimulus: str, counts: Counts) -> list[list[str]]:
    """Repeat each row of a table without stimuli for each stimulus that has its reaction, and return their records."""
    matrix = counts.matrix.tocsc()
    codes = counts.words.get_indexer([record[1] for record in records])
    rows, expanded = [], []
    for row, record, code in zip(grid.body, records, codes, strict=True):
        stimuli = counts.words[matrix.indices[matrix.indptr[code] : matrix.indptr[code + 1]]] if code >= 0 else []
        for stimulus in list(stimuli) or [default_stimulus]:
            rows.append(list(row))
            grid.set_cell(rows[-1], "stimulus", stimulus)
            expanded.append([stimulus, *record[1:]])
    grid.body = rows
    return expanded
