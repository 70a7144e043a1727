"""The routes of the step Clean."""

from typing import Any

import flask

from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.web.messages import format_message
from assocnet.web.ui.cleaning import attributes, codes, screening, spellings, withdrawals
from assocnet.web.ui.cleaning.cache import PendingResultError
from assocnet.web.ui.cleaning.dataset import NoInputsError
from assocnet.web.ui.cleaning.views import render_tab
from assocnet.web.ui.edits import EditConflictError

blueprint = flask.Blueprint("clean", __name__, url_prefix="/clean")

for rule, show_page, save_form in [
    ("", spellings.show_spellings, spellings.save_corrections),
    ("/words", spellings.show_words, spellings.save_corrections),
    ("/codes", codes.show_codes, codes.save_codes),
    ("/attributes", attributes.show_attributes, attributes.save_attribute),
    ("/screening", screening.show_screening, screening.save_screening),
    ("/withdrawals", withdrawals.show_withdrawals, withdrawals.save_withdrawals),
]:
    blueprint.get(rule)(show_page)
    blueprint.post(rule)(save_form)


@blueprint.errorhandler(PendingResultError)
def show_progress(error: PendingResultError) -> Any:
    return render_tab("state", job=error.job)


@blueprint.errorhandler(InputError)
def show_error(error: InputError) -> Any:
    """Show the error under the step's tabs. If it asks whether a value is a missing code, offer both answers."""
    if isinstance(error, NoInputsError) and flask.request.method == "GET":
        return render_tab("state", explanation=str(error), needs_files=True)
    suggested_values: dict[str, Any] = {}

    def record_option(option: OptionRef) -> str:
        suggested_values[option.name] = option.value
        return ""

    error.message.render(record_option)
    real_answers = suggested_values.get("real_answers") or []
    page = render_tab(
        "state",
        problem=format_message(error.message, screening.CONTROL_LABELS),
        ambiguous_values=[value for value in suggested_values.get("missing_codes") or [] if value in real_answers],
        is_about_copies="duplicates" in suggested_values,
    )
    if flask.request.method == "GET":
        return page
    return page, 409 if isinstance(error, EditConflictError) else 400
