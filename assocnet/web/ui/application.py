"""The application of `assocnet ui`."""

import json
import secrets
from contextlib import chdir, closing
from pathlib import Path
from typing import Any

import flask
from werkzeug.exceptions import RequestEntityTooLarge

from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.web.explorer import add_explorer_routes, get_explorer_layout_values
from assocnet.web.server import create_app, format_error, render_page, serve_app
from assocnet.web.ui.access import require_token
from assocnet.web.ui.analysing.routes import blueprint as analysing
from assocnet.web.ui.building.graph import is_graph_stale
from assocnet.web.ui.building.routes import blueprint as building
from assocnet.web.ui.cleaning.routes import blueprint as cleaning
from assocnet.web.ui.edits import EditConflictError
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.keeping.routes import blueprint as keeping
from assocnet.web.ui.opening.routes import blueprint as opening
from assocnet.web.ui.pages import STEPS, get_study
from assocnet.web.ui.study import Study
from assocnet.web.ui.themes.routes import blueprint as themes
from assocnet.web.views import VIEWS

_POLL_TIMEOUT_SECONDS = 0.5


def serve_study(directory: Path, port: int, opens_browser: bool) -> None:
    """Serve the study in `directory`, which is created if it does not exist, until interrupted."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{directory} can't be used as the study's directory: {error.strerror}.") from None
    token = secrets.token_urlsafe(24)
    with chdir(directory), closing(Study()) as study:
        serve_app(create_ui(study, token), port, f"/?token={token}", opens_browser)


def create_ui(study: Study, token: str) -> flask.Flask:
    """Return the explorer of `study` with the steps, for the browser that has `token`."""
    app = create_app(_get_layout_values)
    app.extensions["study"] = study
    app.config.update(MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=10_000_000, MAX_FORM_PARTS=10_000)
    require_token(app, token)
    app.before_request(_read_revision)
    for blueprint in (opening, cleaning, building, themes, analysing, keeping):
        app.register_blueprint(blueprint)
    add_explorer_routes(app, study.read_snapshot)

    @app.get("/")
    def open_first_step() -> Any:
        try:
            study.get_manager()
        except InputError:
            return flask.redirect("/open", 303)
        return flask.redirect("/analyse", 303)

    @app.get("/jobs/<job_id>")
    def get_job_progress(job_id: str) -> Any:
        job = _find_job(job_id)
        has_ended = job.ended.wait(_POLL_TIMEOUT_SECONDS)
        return {"has_ended": has_ended, "label": job.label, "fraction": job.fraction, "seconds": job.elapsed_seconds}

    @app.post("/jobs/<job_id>/cancel")
    def cancel_job(job_id: str) -> Any:
        _find_job(job_id).is_cancel_requested = True
        return "", 204

    @app.after_request
    def prevent_caching(response: flask.Response) -> flask.Response:
        if response.mimetype == "text/html":
            response.cache_control.no_store = True
        return response

    @app.errorhandler(EditConflictError)
    def handle_conflict(error: EditConflictError) -> Any:
        return render_page("layout", message=format_error(error)), 409

    @app.errorhandler(RequestEntityTooLarge)
    def handle_large_upload(error: RequestEntityTooLarge) -> Any:
        message = (
            f"An upload is limited to {limits.UPLOAD_BYTES // 10**6:,} MB. "
            "Copy a larger file into the study's directory, and choose it there."
        )
        return render_page("layout", message=message), 413

    return app


def _find_job(job_id: str) -> Job:
    return next((job for job in get_study().jobs.list_jobs() if job.id == job_id), None) or flask.abort(404)


def _read_revision() -> None:
    """Read it before the page reads any file, so that a concurrent change can only make the revision stale."""
    if flask.g.get("is_admitted") and flask.request.method == "GET":
        flask.g.revision = json.dumps(get_study().read_revision())


def _get_layout_values() -> dict[str, Any]:
    if not flask.g.get("is_admitted"):
        return {}
    name = flask.request.path.split("/")[1]
    return (get_explorer_layout_values() if name in VIEWS else {}) | {
        "steps": STEPS,
        "step": name,
        "is_graph_stale": name in VIEWS and is_graph_stale(get_study()),
        "study_name": get_study().directory.name,
        "revision": flask.g.get("revision", ""),
    }
