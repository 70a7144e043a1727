"""The pages Spellings and Words, which edit the corrections table."""

from collections.abc import Hashable
from typing import Any

import flask
import pandas as pd

from assocnet.analyses.loading import review
from assocnet.core.errors import AssocnetError, InputError, fold_for_matching
from assocnet.core.text import normalise_text
from assocnet.web.ui.cleaning.cache import get_cached
from assocnet.web.ui.cleaning.corrections import CorrectionTable
from assocnet.web.ui.cleaning.dataset import Dataset, get_dataset, list_datasets
from assocnet.web.ui.cleaning.views import PAGE_SIZE, get_offset, redirect_to_tab, render_tab
from assocnet.web.ui.pages import edit_files

_LANGUAGES = {
    "cs": "Czech", "da": "Danish", "nl": "Dutch", "en": "English", "fi": "Finnish", "fr": "French", "de": "German",
    "el": "Greek", "hu": "Hungarian", "it": "Italian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "ru": "Russian", "es": "Spanish", "sv": "Swedish", "tr": "Turkish", "uk": "Ukrainian",
}  # fmt: skip


def show_spellings() -> str:
    dataset = get_dataset()
    language = dataset.options.language
    key, answers = _get_answers(dataset)

    def suggest_spellings() -> tuple[list[dict[str, Any]], bool]:
        try:
            return review.suggest_spellings(answers, language), bool(language)
        except AssocnetError:  # the language has no dictionary, or the dictionaries are not installed
            return review.suggest_spellings(answers, None), False

    suggestions, has_dictionary = get_cached(
        ("spellings", key, language), "Looking for misspellings", suggest_spellings
    )
    table = CorrectionTable(dataset)
    suggested_words = {item["word"] for item in suggestions}
    decisions = [item for item in table.list_decisions() if item.word in suggested_words and not item.stimulus]
    decided_words = {item.word for item in decisions}
    return render_tab(
        "spellings",
        suggestions=[item for item in suggestions if item["word"] not in decided_words],
        total_count=len(suggestions),
        decisions=decisions,
        table=table,
        language=language,
        languages=({language: language} if language else {}) | _LANGUAGES,
        has_dictionary=has_dictionary,
    )


def show_words() -> str:
    dataset = get_dataset()
    table = CorrectionTable(dataset)
    corrections = table.resolve_chains()
    counts = review.count_words(_get_answers(dataset)[1], corrections)
    decisions = [item for item in table.list_decisions() if item.correction != item.word]
    query = fold_for_matching(normalise_text(flask.request.args.get("query", ""), dataset.options.language))
    if terms := [term.strip() for term in query.split(",") if term.strip()]:

        def is_match(text: str) -> bool:
            folded_text = fold_for_matching(text)
            return any(term in folded_text for term in terms)

        decisions = [item for item in decisions if is_match(f"{item.word},{item.correction or ''}")]
        targets = {corrections[item.stimulus, item.word] for item in decisions}
        counts = counts.loc[[word in targets or is_match(word) for word in counts["word"].tolist()]]
    merged_words: dict[str | None, list[str]] = {}
    for (_, word), correction in corrections.items():
        merged_words.setdefault(correction, []).append(word)
    return render_tab(
        "words",
        words=counts.iloc[get_offset() :].head(PAGE_SIZE).to_dict("records"),
        word_count=len(counts),
        merged_words=merged_words,
        decisions=decisions,
        table=table,
    )


def save_corrections() -> Any:
    """Apply the form's `action` to its words, or save its `language`."""
    form = flask.request.form
    words = form.getlist("word")
    correction = form.get("correction", "")
    with edit_files() as edit:
        dataset = get_dataset()
        if "language" in form:
            language = dataset.options.replace(language=form["language"] or None).language
            edit.set_settings({"language": language}, dataset.get_scope("language"))
        elif not words:
            raise InputError("Tick the words to merge.")
        elif form.get("action") == "undo":
            CorrectionTable(dataset).save_changes(edit, dict.fromkeys(words), form.get("stimulus") or None)
        elif form.get("action") == "merge":
            target = correction.strip() or words[0]
            if not (others := [word for word in words if word != normalise_text(target, dataset.options.language)]):
                raise InputError("Tick another word, or type the word to merge this one into.")
            CorrectionTable(dataset).save_changes(edit, dict.fromkeys(others, target))
        else:
            CorrectionTable(dataset).save_changes(
                edit, {words[0]: words[0] if form.get("action") == "reject" else correction}
            )
    return redirect_to_tab()


def _get_answers(dataset: Dataset) -> tuple[Hashable, pd.DataFrame]:
    """Return a cache key and the uncorrected answers of all data sets that share the table of `dataset`."""
    sharers = [item for item in list_datasets() if item.options.corrections == dataset.options.corrections]
    keys, functions = zip(*(item.prepare_uncorrected() for item in sharers), strict=True)
    answers = get_cached(
        ("answers", keys), "Counting words", lambda: review.pool_answers([load() for load in functions])
    )
    return keys, answers
