"""Propose frequent reactions as new stimuli, and add accepted words to the design."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.config.settings_editing import edit_settings_file, extend_array, replace_file_content
from assocnet.config.settings_file import COLLECTION_KEY
from assocnet.core.errors import InputError
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.loaders.formats.files import read_text
from assocnet.studies.collection.design import read_design

MIN_PROPOSAL_RESPONDENTS = 2


def list_proposals(answers: pd.DataFrame, stimuli: Iterable[str], options: ReadOptions, count: int) -> pd.DataFrame:
    """Return the `count` reactions with the most distinct respondents, other than `stimuli`."""
    is_stimulus = answers["reaction"].isin({normalise_text(word, options.language) for word in stimuli})
    groups = answers[~is_stimulus].groupby("reaction")
    table = groups.agg(respondents=("respondent", "nunique"), stimuli=("stimulus", "nunique"))
    table = table[table["respondents"] >= MIN_PROPOSAL_RESPONDENTS].reset_index(names="word")
    return table.sort_values("respondents", ascending=False, kind="stable", ignore_index=True).head(count)


def add_stimuli(settings_path: Path, words: Iterable[str]) -> list[str]:
    """Append the `words` that are not yet stimuli to `stimuli_file`, or else to `stimuli`, and return them."""
    design = read_design(settings_path)
    existing_words = {*map(normalise_text, design.stimuli)}
    practice_words = {*map(normalise_text, design.practice)}
    new_words: dict[str, str] = {}
    for word in map(collapse_whitespace, words):
        if not (key := normalise_text(word)):
            raise InputError("A stimulus can't be blank.")
        if key in practice_words - existing_words:
            raise InputError(f"{word!r} is a practice item. Remove it from `practice` first.")
        if key not in existing_words:
            new_words.setdefault(key, word)
    if (added_words := list(new_words.values())) and design.stimuli_file:
        _append_lines(design.stimuli_file, added_words)
    elif added_words:
        edit_settings_file(settings_path, lambda text: extend_array(text, COLLECTION_KEY, "stimuli", added_words))
    return added_words


def _append_lines(path: Path, lines: list[str]) -> None:
    """Keep the line endings. A file in a legacy encoding is converted to UTF-8, which can hold any word."""
    text = read_text(path)
    if path.suffix.lower() not in ("", ".txt"):
        raise InputError(f"Stimuli can be appended only to a .txt file. Add {', '.join(lines)} to {path} yourself.")
    line_ending = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    content = "".join(line + line_ending for line in [*text.splitlines(), *lines])
    replace_file_content(
        path, content.encode("utf-8-sig" if path.read_bytes().startswith(codecs.BOM_UTF8) else "utf-8")
    )
