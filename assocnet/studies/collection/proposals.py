"""Propose frequent reactions as new stimuli, and add accepted words to the design."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.config.settings_editing import edit_settings_file, extend_array, replace_file_content
from assocnet.config.settings_file import COLLECTION_KEY
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.studies.collection.design import read_design

MIN_PROPOSAL_RESPONDENTS = 2
_TABLE_SYNTAX = re.compile(r'[,;|"\t\0]')


def list_proposals(answers: pd.DataFrame, stimuli: Iterable[str], options: ReadOptions, count: int) -> pd.DataFrame:
    """Return the `count` reactions with the most distinct respondents, other than `stimuli`."""
    is_stimulus = answers["reaction"].isin({normalise_text(word, options.language) for word in stimuli})
    groups = answers[~is_stimulus].groupby("reaction")
    table = groups.agg(respondents=("respondent", "nunique"), stimuli=("stimulus", "nunique"))
    table = table[table["respondents"] >= MIN_PROPOSAL_RESPONDENTS].reset_index(names="word")
    return table.sort_values("respondents", ascending=False, kind="stable", ignore_index=True).head(count)


def add_stimuli(settings_path: Path, words: Iterable[str]) -> list[str]:
    """Append the `words` that are not yet stimuli to a plain `stimuli_file`, or else to `stimuli`. Return them."""
    design = read_design(settings_path)
    existing_words = {*map(normalise_text, design.stimuli)}
    practice_words = {*map(normalise_text, design.practice)}
    new_words: dict[str, str] = {}
    for word in map(collapse_whitespace, words):
        if not (key := normalise_text(word)):
            raise InputError("A stimulus can't be blank.")
        limits.check_limit(f"The stimulus {word[:40]!r}", len(word), limits.WORD_CHARACTERS, "characters")
        if key in practice_words:
            raise InputError(f"{word!r} is a practice item. Remove it from `practice` first.")
        if key not in existing_words:
            new_words.setdefault(key, word)
    added_words = list(new_words.values())
    if added_words and not (design.stimuli_file and _append_lines(design.stimuli_file, added_words)):
        edit_settings_file(settings_path, lambda text: extend_array(text, COLLECTION_KEY, "stimuli", added_words))
    return added_words


def _append_lines(path: Path, lines: list[str]) -> bool:
    """Append `lines` if the file is, and stays, one column of UTF-8 text. Return whether they were appended."""
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        return False
    if path.suffix.lower() not in ("", ".txt", ".csv") or _TABLE_SYNTAX.search(re.sub(r"(?m)^# .*", "", text)):
        return False
    if any(_TABLE_SYNTAX.search(line) or not line[0].isalnum() for line in lines):
        return False
    line_ending = "\r\n" if "\r\n" in text else "\n"
    replace_file_content(path, "".join(line + line_ending for line in [*text.splitlines(), *lines]).encode())
    return True
