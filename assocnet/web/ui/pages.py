"""What the routes of the steps share."""

from contextlib import AbstractContextManager
from typing import Any

import flask

from assocnet.web.server import render_page
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.study import Study

# The path of each step, and its title.
STEPS = {
    "open": "Open",
    "clean": "Clean",
    "build": "Build",
    "themes": "Edit themes",
    "analyse": "Analyse",
    "keep": "Keep",
}


def get_study() -> Study:
    """Return the study of the application that handles this request."""
    return flask.current_app.extensions["study"]


def edit_files() -> AbstractContextManager[Edit]:
    """Start an edit that is based on the revision in the submitted form."""
    return get_study().edit_files(flask.request.form.get("revision", ""))


def render_step(name: str, /, **values: Any) -> str:
    """Render `templates/ui/<name>.html`, which extends `ui/step.html`."""
    return render_page(f"ui/{name}", **values)
