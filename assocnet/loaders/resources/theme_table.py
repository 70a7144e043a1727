"""A table of themes that a user has edited."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.numbers.parsing import parse_count
from assocnet.core.responses import UNASSIGNED_LABEL, Counts
from assocnet.core.spreadsheets import unescape_formula
from assocnet.core.text import normalise_text
from assocnet.loaders.resources.side_tables import read_table

REQUIRED_COLUMNS = {"reaction": "reaction word response"}
OPTIONAL_COLUMNS = {"stimulus": "stimulus cue", "theme": "theme", "label": "label"}
_GENERATED_LABEL_LENGTH = 3  # in reactions
_MAX_THEME_NUMBER = 10**9
CELL_CACHE_SIZE = 2**15  # distinct texts; an edit changes few of a table's cells


class ThemeRow(NamedTuple):
    """A reaction's theme, and the line that states it."""

    line: int
    reaction: str
    theme: int
    label: str


def read_theme_table(path: Path, counts: Counts, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """Return the word codes `stimulus` and `reaction` with their `theme` number and `label`, and notes for the user.

    The column `theme` decides a reaction's theme, or `label` if there is no such column. A label is empty if the file
    gives its theme none. A table without stimuli applies to each stimulus. UNASSIGNED_LABEL counts as an empty cell.
    """
    table = select_assigned_rows(clean_cells(read_table(path, REQUIRED_COLUMNS, OPTIONAL_COLUMNS, options.encoding)))
    if table.empty:
        raise InputError(f"{path} gives no reaction a theme. It needs values in a column `theme` or `label`.")
    table, notes = _encode_pairs(path, table, counts, options.language)
    records = []
    for stimulus, rows in table.groupby("stimulus"):
        texts = counts.words[rows["reaction"]].tolist()
        codes = dict(zip(texts, rows["reaction"].tolist(), strict=True))
        cells = zip(rows["line"].tolist(), texts, rows["theme"].tolist(), rows["label"].tolist(), strict=True)
        resolved = resolve_themes(path, cells, counts.words, notes)
        records += [(stimulus, codes[row.reaction], row.theme, row.label) for row in resolved]
    return pd.DataFrame(records, columns=["stimulus", "reaction", "theme", "label"]), list(dict.fromkeys(notes))


def convert_cells(cells: pd.Series, convert: Callable[[str], str]) -> pd.Series:
    """Apply `convert` once to each distinct text of `cells`. A missing cell is empty."""
    codes, texts = cells.fillna("").factorize()
    return pd.Series(pd.array([*map(convert, texts.to_numpy().tolist())], "str").take(codes), cells.index)


@functools.lru_cache(CELL_CACHE_SIZE)
def _clean_cell(text: str) -> str:
    return " ".join(unescape_formula(unicodedata.normalize("NFC", text)).split())


def _clean_theme_cell(text: str) -> str:
    """An unassigned reaction keeps UNASSIGNED_LABEL when a user types its theme's number."""
    return "" if (text := _clean_cell(text)).casefold() == UNASSIGNED_LABEL else text


def clean_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Return all rows of a table of roles, with each cell unescaped, in NFC, and with single spaces."""
    return table.assign(
        **{name: convert_cells(table[name], _clean_cell) for name in ("stimulus", "reaction")},
        **{name: convert_cells(table[name], _clean_theme_cell) for name in ("theme", "label")},
    )


def select_assigned_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a result of `clean_cells` that give a reaction a theme."""
    if not table["theme"].any():
        table = table.assign(theme=table["label"])
    return table[(table["reaction"] != "") & (table["theme"] != "")]


def _encode_pairs(
    path: Path, table: pd.DataFrame, counts: Counts, language: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Replace the words by their codes, and drop the pairs that the study lacks."""
    pairs = counts.matrix.tocoo()
    known_pairs = pd.DataFrame({"stimulus": pairs.row, "reaction": pairs.col})
    keys = ["stimulus", "reaction"] if table["stimulus"].any() else ["reaction"]
    if "stimulus" in keys and len(blank_lines := table.loc[table["stimulus"] == "", "line"]):
        raise InputError(f"{path}, line {blank_lines.iloc[0]}: the stimulus is empty. Fill it in on each row.")
    codes = {key: counts.words.get_indexer([normalise_text(text, language) for text in table[key]]) for key in keys}
    encoded = table.drop(columns="stimulus").assign(**codes).merge(known_pairs, on=keys)
    unknown = table[~table["line"].isin(encoded["line"])]
    examples = format_list((f"{row.reaction!r} on line {row.line}" for row in unknown.itertuples()), 3)
    if encoded.empty:
        raise InputError(f"{path} has no pair of stimulus and reaction that occurs in the study: {examples}.")
    return encoded, [f"{path}: ignored the pairs that do not occur in the study: {examples}."] if len(unknown) else []


def resolve_themes(
    path: Path, cells: Iterable[tuple[int, str, str, str]], words: pd.Index, notes: list[str]
) -> list[ThemeRow]:
    """Give each theme of one stimulus a number and one label, and merge the themes that have the same label.

    Each item of `cells` is a line number, a reaction, a theme and a label.
    """
    rows = _number_themes(list(cells))
    labels = _choose_labels(path, rows, words)
    first_themes = {label: theme for theme, label in sorted(labels.items(), reverse=True)}
    if stale_lines := [row.line for row in rows if row.label in first_themes and row.label != labels.get(row.theme)]:
        notes.append(
            f"{path}: the label is that of another theme on line {format_list(stale_lines, 5)}. "
            "The column `theme` decides where a reaction belongs."
        )
    resolved: dict[str, ThemeRow] = {}
    for line, reaction, theme, _ in rows:
        label = labels.get(theme, "")
        row = ThemeRow(line, reaction, first_themes.get(label, theme), label)
        if resolved.setdefault(reaction, row).theme != row.theme:
            raise InputError(f"{path}, line {line}: {reaction!r} already has another theme. Keep one row.")
    return list(resolved.values())


def _number_themes(cells: list[tuple[int, str, str, str]]) -> list[ThemeRow]:
    """A name in place of a number is a label, and gets the next number. Labels get their most frequent letter case."""
    parsed = {text: parse_count(text) for text in {theme for _, _, theme, _ in cells}}
    numbers = {text: int(value) for text, value in parsed.items() if value is not None and value <= _MAX_THEME_NUMBER}
    labels = [label if theme in numbers else theme for _, _, theme, label in cells]
    label_counts = Counter(labels)
    ascending_labels = sorted(label_counts, key=lambda label: (-label_counts[label], label), reverse=True)
    spellings = {label.casefold(): label for label in ascending_labels}
    names = {text: spellings[text.casefold()] for text in parsed.keys() - numbers.keys()}
    next_number = max(numbers.values(), default=0) + 1
    name_numbers = {name: number for number, name in enumerate(sorted(set(names.values())), next_number)}
    numbers |= {text: name_numbers[name] for text, name in names.items()}
    return [
        ThemeRow(line, reaction, numbers[theme], spellings[label.casefold()])
        for (line, reaction, theme, _), label in zip(cells, labels, strict=True)
    ]


def _choose_labels(path: Path, rows: list[ThemeRow], words: pd.Index) -> dict[int, str]:
    """Return each theme's label. One that the user typed, even on one row, takes precedence over a generated one.

    A row that was moved to another theme may still have its previous label, so a label belongs to the theme in which
    it is most frequent. Only a typed label can also belong to further themes, if they have no other.
    """
    lines: dict[tuple[int, str], list[int]] = {}
    for row in rows:
        if row.label:
            lines.setdefault((row.theme, row.label), []).append(row.line)
    owners: dict[str, int] = {}
    groups: dict[int, list[str]] = {}
    for theme, label in sorted(lines, key=lambda key: (-len(lines[key]), key)):
        owners.setdefault(label, theme)
        groups.setdefault(theme, []).append(label)
    labels = {}
    for theme, group in sorted(groups.items()):
        typed = [label for label in group if not _is_generated(label, words)]
        owned_typed = [label for label in typed if owners[label] == theme]
        if len(owned_typed) > 1:
            first, second = owned_typed[:2]
            raise InputError(
                f"{path}, lines {min(lines[theme, first])} and {min(lines[theme, second])}: theme {theme} has the "
                f"labels {first!r} and {second!r}. Keep one, or give the rows different numbers in the column `theme`."
            )
        if choices := [*owned_typed, *(label for label in group if owners[label] == theme), *typed]:
            labels[theme] = choices[0]
    return labels


def _is_generated(label: str, words: pd.Index) -> bool:
    """Return whether a label consists of the study's words, which may themselves contain the separator."""
    parts = label.split(", ")

    def can_split(start: int, word_count: int) -> bool:
        if not word_count:
            return start == len(parts)
        ends = range(start + 1, len(parts) + 1)
        return any(", ".join(parts[start:end]) in words and can_split(end, word_count - 1) for end in ends)

    return can_split(0, _GENERATED_LABEL_LENGTH)
