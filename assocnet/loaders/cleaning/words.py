"""Convert raw stimuli and reactions to stored words: normalisation, corrections and lemmas."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.numbers.parsing import SPREADSHEET_ERRORS
from assocnet.core.spreadsheets import unescape_formula
from assocnet.core.text import collapse_whitespace, convert_to_lowercase, normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.layouts.entries import has_literal_stimulus, is_collected, is_exported
from assocnet.loaders.resources.lemmas import create_lemmatiser
from assocnet.loaders.resources.side_tables import read_table

_LATIN_HOMOGLYPHS = "aceopxykëABCEHKMOPTXYË"
_CYRILLIC_HOMOGLYPHS = "асеорхукёАВСЕНКМОРТХУЁ"
_TO_CYRILLIC = str.maketrans(_LATIN_HOMOGLYPHS, _CYRILLIC_HOMOGLYPHS)
_MIXED_SCRIPT_PATTERN = re.compile(r"[a-zë][а-яё]|[а-яё][a-zë]", re.IGNORECASE)
_PLAIN_WORD_PATTERN = "[a-z]+"  # normalisation changes no such word, in any language
_TYPED_MARKERS = ("-", "?")  # the default markers that people type; programs write the others

# Maps (stimulus, word) to the corrected word. A stimulus of None matches any; a correction of None drops the answer.
type Corrections = dict[tuple[str | None, str], str | None]
CORRECTION_COLUMNS = {"word": "word from wrong", "correction": "correction to right"}  # the header names of each


class CorrectionRow(NamedTuple):
    """A row of a corrections table, before normalisation."""

    line: int
    word: str
    correction: str
    stimulus: str


def create_missing_answer_predicate(markers: Iterable[str]) -> Callable[[str], bool]:
    """Return a function that tests whether a text is blank or one of `markers`.

    An upper-case marker is case-sensitive, because `NA` is a marker and `na` is a word. Other markers ignore case.
    """
    exact_markers = {"", *map(collapse_whitespace, markers)}
    lowercase_markers = {marker.lower() for marker in exact_markers if not marker.isupper()}

    def is_missing_answer(text: str) -> bool:
        text = collapse_whitespace(text)
        return text in exact_markers or text.lower() in lowercase_markers

    return is_missing_answer


def replace_homoglyphs(text: str) -> str:
    """Replace Latin letters inside Cyrillic words by their Cyrillic homoglyphs."""
    if text.isascii() or not _MIXED_SCRIPT_PATTERN.search(text):
        return text
    return re.sub(r"[^\W\d_]+", lambda match: _replace_word_homoglyphs(match[0]), text)


def _replace_word_homoglyphs(word: str) -> str:
    translated = word.translate(_TO_CYRILLIC)
    cyrillic_letters = re.findall("[а-яёА-ЯЁ]", word)
    is_russian = 2 * len(cyrillic_letters) >= len(word) or not set(cyrillic_letters) <= set(_CYRILLIC_HOMOGLYPHS)
    return translated if is_russian and re.fullmatch("[а-яёА-ЯЁ]+", translated) else word


def _list_markers(options: ReadOptions) -> set[str]:
    return {*options.not_answers, *options.unknown_answers, *SPREADSHEET_ERRORS} - set(options.real_answers)


def _list_typed_markers(options: ReadOptions) -> set[str]:
    """Return the markers among a collection's answers, in which no program wrote one."""
    markers = _TYPED_MARKERS if options.not_answers == ReadOptions.not_answers else options.not_answers
    return {*markers, *options.unknown_answers} - set(options.real_answers)


def create_word_normaliser(options: ReadOptions, markers: Iterable[str] | None = None) -> Callable[[str], str | None]:
    """Return a function from a text to its stored word, or to None if it is blank or one of `markers`.

    The default `markers` are those of `options`.
    """
    is_missing_answer = create_missing_answer_predicate(_list_markers(options) if markers is None else markers)

    def normalise_word(text: str) -> str | None:
        if is_missing_answer(text):
            return None
        return normalise_text(replace_homoglyphs(text) if options.look_alikes else text, options.language)

    return normalise_word


def clean_words(entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog) -> pd.DataFrame:
    """Add the columns `cue` and `reaction`: the normalised `stimulus` and `raw`, missing where there is no word."""
    markers = _list_markers(options) | _list_typed_markers(options)
    normalise_word = create_word_normaliser(options)
    stimuli = categorical.map_values(entries["stimulus"].array, normalise_word)
    raw = entries["raw"].array
    is_plain = raw.categories.str.fullmatch(_PLAIN_WORD_PATTERN) & ~raw.categories.isin([*map(normalise_text, markers)])
    reactions = categorical.map_selected_values(raw, normalise_word, ~is_plain)
    exported_mask = is_exported(entries)
    if exported_mask.any():
        stimuli = _restore_exported_words(stimuli, entries["stimulus"].array, exported_mask, options)
        reactions = _restore_exported_words(reactions, raw, exported_mask, options)
    if (literal_mask := has_literal_stimulus(entries)).any():
        shown_words = categorical.map_values(entries["stimulus"].array, create_word_normaliser(options, ()))
        stimuli = _replace_rows(stimuli, shown_words, literal_mask)
    if (collected_mask := is_collected(entries)).any():
        normalise_typed_word = create_word_normaliser(options, _list_typed_markers(options))
        typed_words = categorical.map_selected_values(raw, normalise_typed_word, ~is_plain)
        reactions = _replace_rows(reactions, typed_words, collected_mask)
    if options.look_alikes:
        is_mixed = np.zeros(len(raw.categories), bool)
        is_mixed[~is_plain] = [replace_homoglyphs(text) != text for text in raw.categories[~is_plain].tolist()]
        has_homoglyphs = categorical.expand_mask(raw, is_mixed)
        cleaning_log.change_counts["look-alike letters"] += int((has_homoglyphs & ~exported_mask).sum())
    if options.corrections:
        corrections = resolve_corrections(read_correction_rows(options), options.corrections, normalise_word)
        words = pd.Index([word for _, word in corrections], dtype="str")
        if corrections and not words.isin(stimuli.categories.append(reactions.categories)).any():
            cleaning_log.add_note(f"None of the words in {options.corrections} occurs in the data.")
        stimuli, reactions = apply_corrections(stimuli, reactions, corrections, cleaning_log)
    return entries.assign(cue=stimuli, reaction=reactions)


def _restore_exported_words(
    words: pd.Categorical, texts: pd.Categorical, exported_mask: np.ndarray, options: ReadOptions
) -> pd.Categorical:
    """Return `words` with the uncleaned `texts` in the exported rows. Only the user's own markers apply to those."""
    user_markers = set(options.not_answers).difference(ReadOptions.not_answers, options.real_answers)
    is_missing_answer = create_missing_answer_predicate(user_markers)
    exported_words = categorical.map_values(
        texts, lambda text: None if is_missing_answer(text) else convert_to_lowercase(text, options.language)
    )
    return _replace_rows(words, exported_words, exported_mask)


def _replace_rows(words: pd.Categorical, new_words: pd.Categorical, mask: np.ndarray) -> pd.Categorical:
    return categorical.concatenate_columns([words, new_words]).take(np.arange(len(words)) + len(words) * mask)


def check_lengths(entries: pd.DataFrame) -> None:
    """Raise InputError if a cleaned word, id or attribute value is longer than `limits.WORD_CHARACTERS`."""
    for name in entries.select_dtypes("category").columns.difference(["raw", "stimulus", "file"]):
        column = entries[name].array
        if len(column.categories) and column.categories.str.len().max() > limits.WORD_CHARACTERS:
            is_too_long = categorical.match_values(column, lambda text: len(text) > limits.WORD_CHARACTERS)
            if is_too_long.any():  # the long category may occur only in dropped rows
                row = is_too_long.argmax()
                subject = f"{entries['file'][row]}, line {entries['line'][row]}: a cell"
                limits.check_limit(subject, len(column[row]), limits.WORD_CHARACTERS, "characters")


def add_lemmas(
    entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the entries and the lemma of each stored word. If `options.nodes` is "lemmas", lemmas replace words."""
    file_lemmas = _read_lemma_columns(entries, options.language)
    lemmas = file_lemmas or {}
    if options.lemmas or (options.nodes == "lemmas" and file_lemmas is None):
        typed_columns = (categorical.remove_unused_categories(entries[name].array) for name in ("stimulus", "raw"))
        lemmatise_word = create_lemmatiser(options.language, (column.categories.tolist() for column in typed_columns))
        words = {
            word
            for name in ("cue", "reaction")
            for word in categorical.remove_unused_categories(entries[name].array).categories
        }
        lemmas |= {word: lemmatise_word(word) for word in words.difference(lemmas)}
    if options.nodes == "forms":
        return entries, lemmas

    def get_lemma(word: str) -> str:
        return lemmas.get(word, word)

    is_changed = categorical.match_values(entries["reaction"].array, lambda word: get_lemma(word) != word)
    cleaning_log.change_counts["lemmatised"] += int(is_changed.sum())
    columns = {name: categorical.map_values(entries[name].array, get_lemma) for name in ("cue", "reaction")}
    return entries.assign(**columns), {lemma: lemma for lemma in lemmas.values()}


def _read_lemma_columns(entries: pd.DataFrame, language: str | None) -> dict[str, str] | None:
    """Return each word's most frequent lemma in the lemma columns, or None if there is no such column."""
    tables = []
    for word_column, lemma_column in [("cue", "stimulus_lemma"), ("reaction", "reaction_lemma")]:
        if lemma_column in entries:
            lemmas = categorical.map_values(
                entries[lemma_column].array,
                lambda text: None if text in SPREADSHEET_ERRORS else normalise_text(text, language) or None,
            )
            pair_counts = pd.DataFrame({"word": entries[word_column], "lemma": lemmas}).value_counts()
            tables.append(pair_counts.reset_index().astype({"word": "str", "lemma": "str"}))
    if not tables:
        return None
    # The last row of a word determines its lemma: the highest count, then the first in alphabetical order.
    ranked = pd.concat(tables).query("count > 0").sort_values(["count", "lemma"], ascending=[True, False])
    return dict(zip(ranked["word"], ranked["lemma"], strict=True))


def read_correction_rows(options: ReadOptions) -> list[CorrectionRow]:
    """Return the rows of `options.corrections`, if it is set, without their formula escapes."""
    if not options.corrections:
        return []
    table = read_table(options.corrections, CORRECTION_COLUMNS, {"stimulus": "stimulus cue"}, options.encoding)
    rows = zip(*(table[name].tolist() for name in CorrectionRow._fields), strict=True)
    return [CorrectionRow(line, *map(unescape_formula, texts)) for line, *texts in rows]


def resolve_corrections(
    rows: Iterable[CorrectionRow], path: Path, normalise_word: Callable[[str], str | None]
) -> Corrections:
    """Resolve each chain a -> b -> c in the `rows` of the table `path` to its last word."""
    corrections: Corrections = {}
    for row in rows:
        word = normalise_word(row.word)
        correction = normalise_word(row.correction)
        stimulus = normalise_word(row.stimulus)
        if word is None or not row.correction.strip() or word == correction:
            continue
        if corrections.setdefault((stimulus, word), correction) != correction:
            raise InputError(f"{path}, line {row.line}: {word!r} already has another correction. Keep one.")
    for (stimulus, word), correction in corrections.items():
        visited = {word}
        while correction is not None and (next_word := _correct_word(corrections, stimulus, correction)) != correction:
            if correction in visited:
                raise InputError(f"{path}: the corrections of {word!r} form a cycle. Remove one.")
            visited.add(correction)
            correction = next_word
        corrections[stimulus, word] = correction
    return corrections


def _correct_word(corrections: Corrections, stimulus: str | None, word: str) -> str | None:
    """Return the correction of `word` for `stimulus`, or else for any stimulus, or else `word`."""
    return corrections.get((stimulus, word), corrections.get((None, word), word))


def apply_corrections(
    stimuli: pd.Categorical, reactions: pd.Categorical, corrections: Corrections, cleaning_log: CleaningLog
) -> tuple[pd.Categorical, pd.Categorical]:
    """Return the corrected stimuli and reactions, with one lookup per distinct (stimulus, reaction) pair."""
    stimuli = categorical.map_values(stimuli, lambda word: _correct_word(corrections, None, word) or word)
    listed_words = {word for _, word in corrections}
    rows = np.flatnonzero(categorical.match_values(reactions, listed_words.__contains__) & (stimuli.codes >= 0))
    row_pairs = np.stack([stimuli.codes[rows], reactions.codes[rows]])
    pairs, pair_indices = np.unique(row_pairs, axis=1, return_inverse=True)
    old_words = reactions.categories[pairs[1]].tolist()
    new_words = [
        _correct_word(corrections, stimulus, word)
        for stimulus, word in zip(stimuli.categories[pairs[0]], old_words, strict=True)
    ]
    is_changed = np.array([new not in (old, None) for old, new in zip(old_words, new_words, strict=True)], bool)
    cleaning_log.change_counts["corrected"] += int(is_changed[pair_indices].sum())
    categories = reactions.categories.union(pd.Index(sorted(set(filter(None, new_words))), dtype="str"))
    codes = reactions.set_categories(categories).codes.astype(np.int32)
    codes[rows] = categories.get_indexer(pd.Index(new_words, dtype="str"))[pair_indices]
    return stimuli, categorical.create_from_codes(codes, categories)


def encode_words(entries: pd.DataFrame) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """Return the sorted vocabulary, and the index in it of each entry's stimulus and reaction."""
    stimuli = categorical.remove_unused_categories(entries["cue"].array)
    reactions = categorical.remove_unused_categories(entries["reaction"].array)
    vocabulary = stimuli.categories.union(reactions.categories).sort_values()
    stimulus_codes = vocabulary.get_indexer(stimuli.categories).astype(np.int32)[stimuli.codes]
    reaction_codes = vocabulary.get_indexer(reactions.categories).astype(np.int32)[reactions.codes]
    return vocabulary, stimulus_codes, reaction_codes
