"""The routes of the step Analyse."""

import json
from typing import Any
from urllib.parse import parse_qsl

import flask
from flask.blueprints import BlueprintSetupState
from werkzeug.datastructures import MultiDict

from assocnet.analyses.calls.applicability import (
    Applicability,
    assess_analyses,
    assess_analysis,
    get_title,
    list_modes,
    list_suggestions,
)
from assocnet.analyses.calls.catalogue import list_commands
from assocnet.analyses.calls.command import Command
from assocnet.analyses.calls.formatting import format_command_line, format_python
from assocnet.analyses.registry import AnyAnalysis, Task
from assocnet.analyses.screens.study_profile import StudyProfile, get_study_profile
from assocnet.core.errors import AssocnetError, InputError, InsufficientDataError
from assocnet.web.messages import format_message
from assocnet.web.ui.analysing.calls import PageCall, Texts, format_url, get_slug, read_texts, select_page_fields
from assocnet.web.ui.analysing.downloads import send_download
from assocnet.web.ui.analysing.files import is_file_option
from assocnet.web.ui.analysing.forms import create_form
from assocnet.web.ui.analysing.running import AnalysisRunner
from assocnet.web.ui.fields import format_values, takes_list
from assocnet.web.ui.new_files import store_files
from assocnet.web.ui.pages import edit_files, get_study, render_step

_DIRECT_RESULT_TIMEOUT_SECONDS = 1.0  # a slower analysis shows its progress
_MAX_SUGGESTION_COUNT = 12
_TASK_ORDER = [*sorted(Task, key=lambda task: task is Task.LOAD), None]

blueprint = flask.Blueprint("analyse", __name__, url_prefix="/analyse")


@blueprint.record_once
def _add_runner(state: BlueprintSetupState) -> None:
    state.app.extensions["analysis_runner"] = AnalysisRunner(state.app.extensions["study"])


@blueprint.get("")
def show_catalogue() -> Any:
    if (profile := _read_profile()) is None:
        return render_step("analyse", has_settings=get_study().settings_path.is_file())
    assessments = assess_analyses(profile)
    suggestions = list_suggestions(assessments, profile)[:_MAX_SUGGESTION_COUNT]
    rows = [*map(_describe_assessment, assessments)]
    return render_step(
        "analyse",
        suggestions={item.title: format_url(item.command, item.arguments | {"run": 1}) for item in suggestions},
        tasks={task: [row for row in rows if row["task"] == task and row["fits"]] for task in _TASK_ORDER},
        lacks_attributes=profile.has_respondents and not profile.attributes,
        others=[row for row in rows if not row["fits"]],
    )


@blueprint.get("/<slug>")
def show_analysis(slug: str) -> Any:
    command, query = _find_command(slug), flask.request.args
    texts = read_texts(query)
    mode = _select_mode(command, texts, query.get("mode"))
    if "run" not in query:
        return _render_analysis(command, mode, texts)
    try:
        page = PageCall(get_study(), command, mode, texts)
        if models := [name for name in page.remote_models if name not in _get_runner().approved_models]:
            return _render_analysis(command, mode, texts, models=models, url=page.url)
        if name := query.get("download"):
            response = send_download(_get_runner(), page, name)
            flask.g.shows_comparison = page.shows_comparison
            return response
        values = _run_analysis(page)
    except AssocnetError as error:
        return _render_analysis(command, mode, texts, failure=error), 400 if isinstance(error, InputError) else 503
    return _render_analysis(command, mode, texts, **values)


@blueprint.post("/<slug>/upload")
def upload_file(slug: str) -> Any:
    command, (texts, mode_name) = _find_command(slug), _read_posted_query()
    name = flask.request.form.get("option", "")
    if not (field := select_page_fields(command.fields).get(name)) or not is_file_option(field):
        raise InputError(f"The option {name!r} of this analysis takes no file.")
    if not (upload := flask.request.files.get("file")):
        raise InputError("Choose a file to upload.")
    with edit_files() as edit:
        paths = store_files(get_study(), edit, [(upload.filename or "", upload.read())])
    texts[name] = [*dict.fromkeys([*(texts.get(name, []) if takes_list(field) else []), *paths])]
    return flask.redirect(format_url(command, {**texts, "mode": mode_name}), 303)


@blueprint.post("/<slug>/models")
def approve_models(slug: str) -> Any:
    command, (texts, mode_name) = _find_command(slug), _read_posted_query()
    page = PageCall(get_study(), command, _select_mode(command, texts, mode_name), texts)
    _get_runner().approved_models.update(page.remote_models)
    return flask.redirect(page.url, 303)


def _get_runner() -> AnalysisRunner:
    return flask.current_app.extensions["analysis_runner"]


def _find_command(slug: str) -> Command:
    return next((command for command in list_commands().values() if get_slug(command) == slug), None) or flask.abort(
        404
    )


def _read_posted_query() -> tuple[Texts, str | None]:
    query = MultiDict(parse_qsl(flask.request.form.get("query", "")))
    return read_texts(query), query.get("mode")


def _read_profile() -> StudyProfile | None:
    """Return None if the study has no graph yet."""
    try:
        get_study().get_manager()
    except InputError:
        return None
    return get_study().read_snapshot(get_study_profile)


def _select_mode(command: Command, texts: Texts, name: str | None) -> AnyAnalysis:
    """Return the named mode, or else the one that the options select, or else the first that takes them all."""
    modes = list_modes(command)
    if named := next((mode for mode in modes if mode.name == name), None):
        return named
    try:
        selected = command.select_mode(texts.keys() & command.fields.keys())
    except InputError:
        selected = None
    candidates = (mode for mode in modes if texts.keys() <= command.get_mode_fields(mode).keys())
    return selected if selected in modes else next(candidates, modes[0])


def _format_mode_url(command: Command, mode: AnyAnalysis) -> str:
    return format_url(command, {"mode": mode.name} if len(list_modes(command)) > 1 else {})


def _get_summary(mode: AnyAnalysis) -> str:
    return mode.docstring.partition("\n")[0].replace("`", "")


def _describe_assessment(item: Applicability) -> dict[str, Any]:
    changes_data = item.analysis.traits.changes_data
    return {
        "title": get_title(item.analysis),
        "url": _format_mode_url(item.command, item.analysis),
        "summary": _get_summary(item.analysis),
        "task": item.analysis.traits.task,
        "fits": not item.missing and not changes_data,
        "missing": item.missing,
        "needs_file": item.needs_file,
        "changes_data": changes_data,
    }


def _run_analysis(page: PageCall) -> dict[str, Any]:
    """Return the template values of the job's progress or of its result. Raise its error if it failed."""
    job = _get_runner().run_call(page, _DIRECT_RESULT_TIMEOUT_SECONDS)
    if not job.ended.is_set():
        return {"job": job}
    if job.state != "done":
        job.is_reported = True
        if job.error:
            raise job.error
        return {"is_cancelled": True}
    flask.g.shows_comparison = page.shows_comparison
    call, entry = page.call, page.create_entry()
    return {
        "page": page,
        "display": job.result.display._replace(draw_figure="plot" in call.fields or None),
        "command_line": format_command_line(call.command, call.arguments),
        "python": format_python(call),
        "arguments_json": json.dumps(call.arguments, ensure_ascii=False),
        "is_recordable": entry and call.command.name != "report" and not call.analysis.traits.lists_respondents,
        "is_recorded": entry and any(map(entry.is_same_analysis, _list_entries())),
    }


def _list_entries() -> list[Any]:
    return [*get_study().read_plan().entries.values()] if get_study().settings_path.is_file() else []


def _render_analysis(
    command: Command, mode: AnyAnalysis, texts: Texts, failure: AssocnetError | None = None, **values: Any
) -> str:
    profile = _read_profile()
    assessment = assess_analysis(command, mode, profile) if profile else None
    if assessment and not texts and "run" not in flask.request.args:
        texts = {name: format_values(value) for name, value in assessment.arguments.items()}
    form = create_form(get_study(), command, mode, texts, profile)
    if failure:
        # The advice of these errors names other commands.
        reason = getattr(failure, "reason", None) if isinstance(failure, InsufficientDataError) else None
        values["failure"] = reason or format_message(failure.message, form.labels).replace("`", "")
    return render_step(
        "analyse_command",
        title=get_title(mode),
        summary=_get_summary(mode),
        path=format_url(command, {}),
        mode=mode,
        modes={_format_mode_url(command, item): item for item in list_modes(command)},
        get_title=get_title,
        form=form,
        missing=assessment.missing if assessment else [],
        **values,
    )
