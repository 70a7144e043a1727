"""The page Missing codes."""

from typing import Any

import flask

from assocnet.analyses.loading import review
from assocnet.core.errors import InputError
from assocnet.core.text import collapse_whitespace
from assocnet.loaders.cleaning.words import create_missing_answer_predicate
from assocnet.web.ui.cleaning.dataset import get_dataset
from assocnet.web.ui.cleaning.views import redirect_to_tab, render_tab
from assocnet.web.ui.pages import edit_files


def show_codes() -> str:
    dataset = get_dataset()
    values = review.count_non_answers(dataset.get_entries(), dataset.options)
    return render_tab("codes", values=values, real_answers=dataset.options.real_answers)


def save_codes() -> Any:
    """Declare each `value` of the form a `missing` code or a `real` answer, or `reset` it to detection."""
    form = flask.request.form
    values = [*dict.fromkeys(filter(None, map(collapse_whitespace, form.getlist("value"))))]
    if not values:
        raise InputError("Type the value that stands for a missing answer.")
    with edit_files() as edit:
        dataset = get_dataset()
        changes = {}
        for key, action in {"missing_codes": "missing", "real_answers": "real"}.items():
            old_items = [*getattr(dataset.options, key)]
            items = [item for item in old_items if not any(map(create_missing_answer_predicate([item]), values))]
            items += values if form.get("action") == action else []
            if items != old_items:
                changes[key] = items
        dataset.save_settings(edit, changes)
    return redirect_to_tab()
