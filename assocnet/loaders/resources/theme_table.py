"""A table of themes that a user has edited."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def read_theme_table(path: Path, counts: Counts, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """Return the word codes `stimulus` and `reaction` with their `theme` number and `label`, and notes for the user.

    The column `theme` decides a reaction's theme, or `label` if there is no such column. A label is empty if the file
    gives its theme none. A table without stimuli applies to each stimulus. UNASSIGNED_LABEL counts as an empty cell.
    """
    table = select_assigned_rows(clean_cells(read_table(path, REQUIRED_COLUMNS, OPTIONAL_COLUMNS, options.encoding)))
    if table.empty:
        raise InputError(f"{path} gives no reaction a theme. It needs values in a column `theme` or `label`.")
    table, notes = _encode_pairs(path, table, counts, options.language)
    tables = [resolve_themes(path, rows, counts.words, notes) for _, rows in table.groupby("stimulus")]
    return pd.concat(tables, ignore_index=True)[["stimulus", "reaction", "theme", "label"]], list(dict.fromkeys(notes))


def convert_cells(cells: pd.Series, convert: Callable[[str], str]) -> pd.Series:
    """Apply `convert` once to each distinct text of `cells`. A missing cell is empty."""
    codes, texts = cells.fillna("").factorize()
    return pd.Series(pd.array([*map(convert, texts.tolist())], "str").take(codes), cells.index)


def _clean_cell(text: str) -> str:
    return " ".join(unescape_formula(unicodedata.normalize("NFC", text)).split())


def clean_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Return all rows of a table of roles, with each cell unescaped, in NFC, and with single spaces."""
    table = table.assign(
        **{name: convert_cells(table[name], _clean_cell) for name in REQUIRED_COLUMNS | OPTIONAL_COLUMNS}
    )
    for name in ("theme", "label"):  # an unassigned reaction keeps this label when a user types its theme's number
        table[name] = table[name].mask(table[name].str.casefold() == UNASSIGNED_LABEL, "")
    return table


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


def resolve_themes(path: Path, rows: pd.DataFrame, words: pd.Index, notes: list[str]) -> pd.DataFrame:
    """Give each theme of one stimulus a number and one label, and merge the themes that have the same label."""
    numbers = {text: parse_count(text) for text in rows["theme"].unique()}
    theme_numbers = rows["theme"].map(numbers).astype(float)
    is_named = ~(theme_numbers <= _MAX_THEME_NUMBER)
    rows = rows.assign(label=rows["theme"].where(is_named, rows["label"]))  # a name in place of a number is a label
    label_counts = Counter(rows["label"].tolist())
    labels = sorted(label_counts, key=lambda label: (-label_counts[label], label), reverse=True)
    spellings = {label.casefold(): label for label in labels}  # the most frequent spelling is the last
    rows["label"] = rows["label"].map({label: spellings[label.casefold()] for label in labels})
    theme_numbers = theme_numbers.mask(is_named)
    name_indices = rows["label"].where(is_named).factorize(sort=True)[0]
    rows["theme"] = theme_numbers.fillna(pd.Series(name_indices + 1 + theme_numbers.fillna(0).max(), rows.index))
    chosen_labels = rows["theme"].map(_choose_labels(path, rows[rows["label"] != ""], words)).astype("str").fillna("")
    is_stale = (rows["label"] != chosen_labels) & rows["label"].isin(set(chosen_labels) - {""})
    if is_stale.any():
        notes.append(
            f"{path}: the label is that of another theme on line {format_list(rows.loc[is_stale, 'line'], 5)}. "
            "The column `theme` decides where a reaction belongs."
        )
    merged_themes = rows.groupby(chosen_labels)["theme"].transform("min")
    rows = rows.assign(label=chosen_labels, theme=merged_themes.where(chosen_labels != "", rows["theme"]).astype(int))
    rows = rows.drop_duplicates(["reaction", "theme"])
    for row in rows[rows.duplicated("reaction")].itertuples():
        raise InputError(f"{path}, line {row.line}: {words[row.reaction]!r} already has another theme. Keep one row.")
    return rows


def _choose_labels(path: Path, rows: pd.DataFrame, words: pd.Index) -> dict[float, str]:
    """Return each theme's label. One that the user typed, even on one row, takes precedence over a generated one.

    A row that was moved to another theme may still have its previous label, so a label belongs to the theme in which
    it is most frequent. Only a typed label can also belong to further themes, if they have no other.
    """
    candidates = rows.groupby(["theme", "label"], as_index=False).agg(size=("line", "size"), line=("line", "min"))
    candidates = candidates.sort_values("size", ascending=False, kind="stable")
    candidates["is_owner"] = ~candidates.duplicated("label")
    groups: dict[float, list[Any]] = {}
    for row in candidates.itertuples():
        groups.setdefault(row.theme, []).append(row)
    labels = {}
    for theme, group in sorted(groups.items()):
        typed = [row for row in group if not _is_generated(row.label, words)]
        owned_typed = [row for row in typed if row.is_owner]
        if len(owned_typed) > 1:
            first, second = owned_typed[:2]
            raise InputError(
                f"{path}, lines {first.line} and {second.line}: theme {theme:.0f} has the labels {first.label!r} and "
                f"{second.label!r}. Keep one, or give the rows different numbers in the column `theme`."
            )
        if choices := [*owned_typed, *(row for row in group if row.is_owner), *typed]:
            labels[theme] = choices[0].label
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
