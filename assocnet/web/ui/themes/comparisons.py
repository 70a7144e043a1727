"""Recognise the responses that show a comparison of groups."""

import logging

import flask

from assocnet.core.errors import InputError
from assocnet.web.ui.pages import get_study
from assocnet.web.ui.themes.files import log_comparison
from assocnet.web.views import VIEWS

log = logging.getLogger(__name__)

_GROUP_ARGUMENTS = ("by", "value")  # of a screen, and of the queries of one group
_MODEL_ARGUMENTS = ("model", "other")  # a group's model has a name such as party=democrat


def log_shown_comparison(response: flask.Response) -> flask.Response:
    """Append to the log if `response` shows a comparison. A log that can't be written does not fail the page."""
    if flask.g.get("is_admitted") and response.status_code == 200 and _shows_comparison(response):
        try:
            log_comparison(get_study(), flask.request.path)
        except (OSError, InputError) as error:
            log.warning("The comparison could not be logged: %s", error)
    return response


def _shows_comparison(response: flask.Response) -> bool:
    name, arguments = flask.request.path.split("/")[1], flask.request.args
    if name in VIEWS:
        has_group_model = any("=" in arguments.get(key, "") for key in _MODEL_ARGUMENTS)
        return has_group_model or any(arguments.get(key, "").strip() for key in _GROUP_ARGUMENTS)
    return bool(flask.g.get("shows_comparison")) or (name == "keep" and "Content-Disposition" in response.headers)
