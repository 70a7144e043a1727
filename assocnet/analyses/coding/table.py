"""A theme table that can be rewritten for one stimulus, with its other rows, its columns and its separator intact."""

import codecs
import functools
from collections.abc import Container, Mapping
from pathlib import Path

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.numbers.parsing import parse_count
from assocnet.core.responses import Counts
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
from assocnet.loaders.table_editing import TextTable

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
        is_plain_text = self.is_delimited and self._sheet.name == str(self.path)
        table = TextTable(self._sheet, self.content if is_plain_text else None)
        header_line, *lines = self._sheet.lines[self._start_row - 1 :].tolist()
        columns = {role: index for role, index in self._columns.items() if index is not None}

        def set_roles(line: int | None, **texts: str) -> None:
            for role, text in texts.items():
                if text and role not in columns:
                    columns[role] = table.add_column(header_line, role)
            table.set_cells(line, {columns[role]: text for role, text in texts.items() if role in columns})

        cells = self._cells[["stimulus", "reaction", "theme", "label"]].to_numpy().tolist()
        records = dict(zip(lines, cells, strict=True))
        if self._is_shared:
            records = _expand_rows(table, records, stimulus, counts)
            for line, record in records.items():
                set_roles(line, stimulus=record[0])
        name_role = self._select_name_role(set(themes.values()))
        if not name_role and not self._cells["theme"].any():  # the column `theme` will decide in all rows
            for line, (*_, label) in records.items():
                set_roles(line, theme=label)
        used_themes = {theme for other, _, theme, _ in records.values() if other == stimulus}
        used_numbers = [parse_count(theme) or 0 for theme in used_themes]
        next_number = int(max([0, *numbers.values(), *used_numbers])) + 1
        numbers = {new_names[name]: numbers[name] for name in new_names if name in numbers} | dict(numbers)
        for name in dict.fromkeys([*themes.values(), *new_names.values()]):
            if name and name not in numbers:
                numbers[name] = next_number
                next_number += 1

        def format_theme(name: str) -> dict[str, str]:
            return {name_role: name} if name_role else {"label": name, "theme": str(numbers.get(name, ""))}

        missing = dict.fromkeys(reaction for reaction, name in themes.items() if name)
        for line, (other, reaction, theme, label) in records.items():
            if other == stimulus and reaction in themes:
                missing.pop(reaction, None)
                if label == themes[reaction] and theme == str(numbers.get(label, "")):
                    continue
                set_roles(line, **format_theme(themes[reaction]))
                other_cells = (cell for index, cell in enumerate(table.rows[line]) if index not in columns.values())
                if not themes[reaction] and not any(other_cells):
                    table.remove_row(line)
            elif other == stimulus and (new_name := new_names.get(label) or new_names.get(theme)):
                set_roles(line, **format_theme(new_name))
        for reaction in sorted(missing, key=lambda reaction: numbers[themes[reaction]]):
            set_roles(None, stimulus=stimulus, reaction=reaction, **format_theme(themes[reaction]))
        return table.to_bytes()

    def _select_name_role(self, names: set[str]) -> str | None:
        """Return the one column in which the table names its themes, if no name would be read as a number there."""
        roles = [role for role in ("theme", "label") if self._cells[role].any()]
        if len(roles) == 1 and all(parse_count(name) is None for name in {*names, *self._cells[roles[0]].unique()}):
            return roles[0]
        return None


@functools.lru_cache(4)
def parse_theme_table(path: Path, content: bytes, encoding: str | None, language: str | None) -> ThemeTable:
    """Return a cached `ThemeTable`."""
    return ThemeTable(path, content, encoding, language)


def _expand_rows(
    table: TextTable, records: dict[int, list[str]], default_stimulus: str, counts: Counts
) -> dict[int, list[str]]:
    """Repeat each row of a table without stimuli for each stimulus that has its reaction. Return records by line."""
    matrix = counts.matrix.tocsc()
    codes = counts.words.get_indexer([record[1] for record in records.values()])
    expanded = {}
    for (line, record), code in zip(records.items(), codes, strict=True):
        stimuli = counts.words[matrix.indices[matrix.indptr[code] : matrix.indptr[code + 1]]] if code >= 0 else []
        for stimulus in list(stimuli) or [default_stimulus]:
            expanded[table.append_row(table.rows[line])] = [stimulus, *record[1:]]
        table.remove_row(line)
    return expanded
