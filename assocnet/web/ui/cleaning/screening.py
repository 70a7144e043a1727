"""The page Screening: who the limits in the URL would drop, and saving those limits."""

from collections import Counter
from pathlib import Path
from typing import Any

import flask

from assocnet.analyses.loading import review
from assocnet.core.errors import InputError
from assocnet.core.numbers.parsing import parse_float
from assocnet.web.messages import format_message
from assocnet.web.ui.cleaning.dataset import SCREENING_KEYS, Dataset, get_dataset
from assocnet.web.ui.cleaning.views import PAGE_SIZE, create_url, get_offset, render_tab
from assocnet.web.ui.new_files import choose_table_path
from assocnet.web.ui.pages import edit_files, get_study

CONTROL_LABELS = {
    "max_missing": "Missing answers",
    "max_repeated": "Repeated answers",
    "max_multiword": "Answers of several words",
    "word_list": "Word list",
    "min_listed": "Answers in the word list",
    "duplicates": "Copies of a person",
}
_SHARE_KEYS = [key for key in SCREENING_KEYS if key != "word_list"]


def show_screening() -> str:
    dataset = get_dataset()
    saved_fields = _format_fields(dataset)
    fields = {key: flask.request.args.get(key, text) for key, text in saved_fields.items()}
    values: dict[str, Any] = {"fields": fields, "labels": CONTROL_LABELS, "is_saved": fields == saved_fields}
    input_paths = {path.resolve() for path in dataset.inputs}
    paths = [path for pattern in ("*.txt", "*.csv", "coding/*.txt") for path in sorted(Path().glob(pattern))]
    values["word_lists"] = dict.fromkeys(
        filter(
            None,
            [
                fields["word_list"],
                *(
                    path.as_posix()
                    for path in paths
                    if path.resolve().is_relative_to(get_study().directory) and path.resolve() not in input_paths
                ),
            ],
        )
    )
    try:
        dataset.options = dataset.options.replace(**_parse_changes(dataset))
        reading = dataset.get_reading()
        if reading.is_aggregated:
            return render_tab("state", explanation="These are aggregated counts. They have no people to screen.")
        entries = dataset.get_entries()
        reasons = review.screen_dataset(entries, dataset.options)
    except InputError as error:
        return render_tab("screening", problem=format_message(error.message, CONTROL_LABELS), **values)
    copy_lines = reading.copies.groupby(["file", "line"], sort=False).ngroup()
    return render_tab(
        "screening",
        reasons=reasons,
        reason_counts=Counter(reason for items in reasons.values() for reason in items),
        people=review.describe_respondents(entries, [*reasons][get_offset() :][:PAGE_SIZE]),
        person_count=entries["respondent"].nunique(),
        copy_count=copy_lines.nunique(),
        copies=review.describe_groups(reading.copies[copy_lines < PAGE_SIZE], ["file", "line"]).values(),
        **values,
    )


def save_screening() -> Any:
    """Save the limits in the URL, or else store an uploaded word list and preview it."""
    with edit_files() as edit:
        dataset = get_dataset()
        if (upload := flask.request.files.get("file")) is not None:
            if not (content := upload.read()).strip():
                raise InputError("Choose a text file with one word on each line.")
            edit.write_bytes(path := choose_table_path(get_study(), "word-list.txt"), content)
            return flask.redirect(create_url(word_list=path.as_posix()), 303)
        changes = _parse_changes(dataset)
        dataset.options = dataset.options.replace(**changes)
        entries = dataset.get_entries()
        if len(review.screen_dataset(entries, dataset.options)) == entries["respondent"].nunique() > 0:
            raise InputError("These limits would drop everyone, so they were not saved.")
        dataset.save_settings(edit, changes)
    return flask.redirect(create_url(flask.request.path), 303)


def _format_fields(dataset: Dataset) -> dict[str, str]:
    """Return the text of each control for the saved options. Shares are percentages."""
    values = {key: getattr(dataset.options, key) for key in CONTROL_LABELS}
    return {
        key: "" if value is None else f"{100 * value:.12g}" if key in _SHARE_KEYS else str(value)
        for key, value in values.items()
    }


def _parse_changes(dataset: Dataset) -> dict[str, Any]:
    """Return the settings that the URL changes."""
    changes: dict[str, Any] = {}
    for key, saved_text in _format_fields(dataset).items():
        if (text := flask.request.args.get(key, saved_text).strip()) == saved_text:
            continue
        if not text:
            changes[key] = None
        elif key in _SHARE_KEYS:
            if (percentage := parse_float(text)) is None or not 0 <= percentage <= 100:
                raise InputError(f"“{CONTROL_LABELS[key]}” takes a percentage from 0 to 100, not {text!r}.")
            changes[key] = round(percentage / 100, 12)
        else:
            changes[key] = get_study().resolve_path(text).as_posix() if key == "word_list" else text
    if changes.get("word_list", "") is None:
        changes["min_listed"] = None
    # A data set's table can't unset a setting of the whole study.
    for key in changes:
        if dataset.name and changes[key] is None and getattr(dataset.shared_options, key) is not None:
            raise InputError(
                f"“{CONTROL_LABELS[key]}” is set for all data sets, so it can't be empty for one. "
                "Choose a limit that drops nobody instead."
            )
    return changes
