"""The routes of the step Build."""

from typing import Any
from urllib.parse import urlencode

import flask

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.loading.status import get_status, summarize_cleaning
from assocnet.analyses.snapshot import Snapshot
from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.selection import Selection
from assocnet.web.server import format_error
from assocnet.web.ui.building.graph import (
    OVERRIDES,
    build_study_graph,
    is_build_current,
    list_offered_overrides,
    read_build_plan,
    read_build_warnings,
    read_last_build,
    read_study_fingerprint,
)
from assocnet.web.ui.edits import EditConflictError
from assocnet.web.ui.pages import get_study, render_step

blueprint = flask.Blueprint("build", __name__, url_prefix="/build")

_JOB_TITLE = "Building the graph"


@blueprint.get("")
def get_page() -> Any:
    study = get_study()
    values: dict[str, Any] = {"running_job": study.jobs.find_unfinished_job(_JOB_TITLE)}
    if read_last_build(study):
        values |= study.read_snapshot(_describe_graph)
    try:
        values["has_inputs"] = bool(read_build_plan(study))
        values["fingerprint"] = fingerprint = read_study_fingerprint(study)
    except InputError as error:
        return render_step("build", settings_error=format_error(error), **values)
    values["is_current"] = is_build_current(study, values.get("build"))
    if not values["is_current"] and (job := study.jobs.get_job(("build", fingerprint))):
        values["is_cancelled"] = job.state == "cancelled"
        values |= _describe_failure(job.error) if job.error else {}
    return render_step("build", **values)


@blueprint.post("")
def start_build() -> Any:
    study = get_study()
    if not read_build_plan(study):
        raise InputError("This study has no files yet. Add them under Open.")
    overrides = [name for name in OVERRIDES if name in flask.request.form.getlist("override")]
    fingerprint = read_study_fingerprint(study)
    if overrides and flask.request.form.get("fingerprint") != fingerprint:
        raise EditConflictError("The files have changed since the build was refused. Build again to check them.")
    study.jobs.submit_job(("build", fingerprint), _JOB_TITLE, lambda job: build_study_graph(study, job, overrides))
    return flask.redirect(f"/build?{urlencode({'confirmed': overrides}, doseq=True)}".rstrip("?"), 303)


def _describe_graph(snapshot: Snapshot) -> dict[str, Any]:
    context = AnalysisContext(snapshot, Selection(), is_quiet=True)
    return {
        "build": snapshot.build,
        "status": get_status(context).table,
        "cleaning": summarize_cleaning(context).table.to_numpy().tolist(),
        "warnings": read_build_warnings(snapshot.build),
    }


def _describe_failure(error: AssocnetError) -> dict[str, Any]:
    """A second guard can refuse the build, so the choices that passed the first one are offered again."""
    offered = list_offered_overrides(error)
    confirmed = flask.request.args.getlist("confirmed") if offered else []
    overrides = {name: name not in offered for name in OVERRIDES if name in offered + confirmed}
    return {"failure": format_error(error), "overrides": overrides}
