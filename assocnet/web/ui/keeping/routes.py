"""The routes of the step Keep."""

import json
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import urlencode

import flask

from assocnet.analyses.calls.catalogue import find_command
from assocnet.analyses.calls.formatting import format_command_line, format_python
from assocnet.analyses.repeating.entries import Entry
from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.repeating.report_sections import format_entry_title, select_analysis_arguments
from assocnet.config.settings_file import read_entries
from assocnet.core.errors import InputError
from assocnet.core.messages import Message
from assocnet.web.messages import format_message
from assocnet.web.server import format_error
from assocnet.web.ui.analysing.calls import format_url
from assocnet.web.ui.building.graph import read_build_plan, read_last_build, read_study_fingerprint
from assocnet.web.ui.building.worker import split_message
from assocnet.web.ui.edits import Edit, EditConflictError
from assocnet.web.ui.keeping.entries import (
    add_analysis,
    add_report,
    find_report,
    format_entry_key,
    parse_arguments,
    remove_analysis,
)
from assocnet.web.ui.keeping.outputs import check_output_paths, create_archive, list_downloads, run_entries
from assocnet.web.ui.pages import edit_files, get_study, render_step

blueprint = flask.Blueprint("keep", __name__, url_prefix="/keep")

_JOB_TITLE = "Writing the outputs"
_REPORT_SUFFIXES = {"html": ".html", "docx": ".docx", "zip": ".html"}  # the report that each download needs
_LOCAL_PATH = re.compile(r"/(?!/)[^\\\x00-\x1f\x7f]*")


@blueprint.get("")
def get_page() -> Any:
    study = get_study()
    values: dict[str, Any] = {"running_job": study.jobs.find_unfinished_job(_JOB_TITLE), "entries": []}
    target = flask.request.args.get("download", "")
    values["target"] = target if target in _REPORT_SUFFIXES else ""
    try:
        if study.settings_path.is_file():
            values["entries"] = [
                {"key": format_entry_key(table), "title": str(table.get("command", "Entry")).capitalize()}
                for table in read_entries(study.settings_path)
            ]
            plan = study.read_plan()
            for item, entry in zip(values["entries"], plan.entries.values(), strict=True):
                item |= _describe_entry(entry)
            values |= _describe_outputs(plan, values["entries"], values["target"])
        values["has_data"] = bool(read_build_plan(study) or read_last_build(study))
    except InputError as error:
        values["settings_error"] = format_error(error)
    return render_step("keep", **values)


@blueprint.post("/add")
def add_entry() -> Any:
    study, form = get_study(), flask.request.form
    if not _LOCAL_PATH.fullmatch(return_to := form.get("return_to") or "/keep"):
        raise InputError("The page to return to is not one of this study's pages.")
    command = find_command(form.get("command", ""))
    arguments = parse_arguments(study, command, form.get("arguments", "{}"))
    with _edit_existing_settings() as edit:
        add_analysis(study, edit, command, arguments)
    return flask.redirect(return_to, 303)


@blueprint.post("/remove")
def remove_entry() -> Any:
    with edit_files() as edit:
        remove_analysis(get_study(), edit, flask.request.form.get("entry", ""), "figure" in flask.request.form)
    return flask.redirect("/keep", 303)


@blueprint.post("/run")
def start_run() -> Any:
    study, form = get_study(), flask.request.form
    if (target := form.get("download", "")) not in _REPORT_SUFFIXES:
        raise InputError("Choose a download: the report or all outputs.")
    overwrite = "overwrite" in form
    if overwrite and form["overwrite"] != _get_job_key()[1]:
        raise EditConflictError("The study has changed since the files were refused. Start the download again.")
    with _edit_existing_settings() as edit:
        check_output_paths(study, study.read_plan())
        add_report(study, edit, _REPORT_SUFFIXES[target])
    if len(list_downloads(study, plan := study.read_plan())) < len(plan.entries):
        study.jobs.submit_job(_get_job_key(), _JOB_TITLE, lambda job: run_entries(study, job, overwrite))
    return flask.redirect(f"/keep?download={target}", 303)


@blueprint.get("/file")
def send_output() -> Any:
    study = get_study()
    if (name := flask.request.args.get("name", "")) not in _list_files(list_downloads(study, study.read_plan())):
        flask.abort(404, "This file is not a current output of the study. Download it again under Keep.")
    return _send_attachment(study.directory / study.resolve_path(name), name.rpartition("/")[2])


@blueprint.get("/outputs.zip")
def send_archive() -> Any:
    study = get_study()
    if not (names := _list_files(list_downloads(study, plan := study.read_plan()))):
        flask.abort(404, "The study has no current outputs. Download them again under Keep.")
    archive = create_archive(study, [*names, plan.record_path.name])
    return _send_attachment(archive, f"{study.directory.name}-outputs.zip")


def _edit_existing_settings() -> AbstractContextManager[Edit]:
    """Start an edit. A study that has only a graph first gets the template, which a `Plan` needs."""
    study = get_study()
    if study.settings_path.is_file():
        return edit_files()
    study.get_manager()  # raises InputError if there is no graph either
    with edit_files() as edit:
        edit.edit_settings(lambda text: text)
    return study.edit_files(json.dumps(study.read_revision()))


def _get_job_key() -> tuple[str, str]:
    """A job's failures apply until the data or the settings change."""
    study = get_study()
    return "keep", read_study_fingerprint(study) + study.read_revision().get(study.settings_path.name, "")


def _list_files(downloads: Mapping[int, list[str]]) -> list[str]:
    return [name for names in downloads.values() for name in names]


def _send_attachment(file: Any, name: str) -> flask.Response:
    response = flask.send_file(file, "application/octet-stream", True, name, conditional=False, etag=False)
    response.cache_control.no_store = True
    return response


def _describe_entry(entry: Entry) -> dict[str, Any]:
    call = entry.call
    url = format_url(call.command, select_analysis_arguments(entry) | {"run": 1})
    return {
        "title": format_entry_title(entry),
        "is_study_report": entry.is_study_report,
        "outputs": list(entry.outputs),
        "url": url if entry.is_report_section else "",
        "command_line": format_command_line(call.command, call.arguments),
        "python": f"import assocnet\n\n{format_python(call)}",
    }


def _describe_outputs(plan: Plan, entries: list[dict[str, Any]], target: str) -> dict[str, Any]:
    """Add the `files` or the `failure` to each of `entries`, and return the state of the download `target`."""
    study = get_study()
    downloads = list_downloads(study, plan)
    for number, names in downloads.items():
        entries[number - 1]["files"] = names
    values: dict[str, Any] = {"job_key": (key := _get_job_key())[1], "is_complete": len(downloads) == len(entries)}
    if not values["is_complete"] and (job := study.jobs.get_job(key)):
        values["is_cancelled"] = job.state == "cancelled"
        values["failure"] = job.error and format_error(job.error)
        for row in job.result or ():
            if row["status"] == "failed" and row["entry"] not in downloads and row["entry"] in plan.entries:
                message = Message(row["detail"])
                outputs = plan.entries[row["entry"]].outputs
                entries[row["entry"] - 1] |= {
                    "names_figure": any(kind == "figure" and name in str(message) for name, kind in outputs.items()),
                    "failure": format_message(message, {}),
                    "is_edited": any(option.name == "overwrite" for option in split_message(message)[1]),
                }
    if target == "zip" and downloads:
        values["download_url"] = "/keep/outputs.zip"
    elif target and (name := find_report(plan, _REPORT_SUFFIXES[target])) in _list_files(downloads):
        values["download_url"] = f"/keep/file?{urlencode({'name': name})}"
    return values
