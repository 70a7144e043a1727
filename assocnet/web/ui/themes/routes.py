"""The routes of the step Edit themes. Each URL names its stimulus, and an edit's URL keeps the page's arguments."""

import functools
import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import flask

from assocnet.analyses.coding import changes
from assocnet.analyses.coding.board import Board
from assocnet.analyses.coding.log import (
    find_last_active_edit,
    has_comparison,
    list_edits,
    read_events,
    summarize_edits,
)
from assocnet.analyses.coding.second_coder import (
    DECISIONS_PATH,
    Decision,
    SecondCoding,
    format_decisions,
    parse_decisions,
)
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import format_coefficient, format_count, format_share
from assocnet.web.messages import render_error
from assocnet.web.server import format_error
from assocnet.web.ui.building.graph import update_study_graph
from assocnet.web.ui.pages import edit_files, get_study, render_step
from assocnet.web.ui.themes.comparisons import log_shown_comparison
from assocnet.web.ui.themes.files import READ_ONLY_MESSAGE, ThemeFiles, apply_change
from assocnet.web.ui.themes.listing import create_element_id, list_board_values, select_page

blueprint = flask.Blueprint("themes", __name__, url_prefix="/themes")
blueprint.after_app_request(log_shown_comparison)

_JOB_KEY = "themes build"
_DISAGREEMENT_PAGE_SIZE = 30


@blueprint.get("")
def show_board() -> Any:
    study = get_study()
    job = study.jobs.get_job(_JOB_KEY)
    if job and not job.ended.is_set():
        return _render_page("themes_empty", job=job)
    build_error = format_error(job.error) if job and job.error else ""
    files = ThemeFiles(study)
    try:
        study.get_manager()
    except InputError:
        return _render_page("themes_empty", has_inputs=bool(files.plan), build_error=build_error)
    events = files.read_events()

    def render_board(board: Board) -> str:
        output_path = board.table and files.choose_output_path(board.table)
        return _render_page(
            "themes",
            board=board,
            is_outdated=files.is_graph_outdated(board),
            build_error=build_error,
            read_only_message="" if files.plan else READ_ONLY_MESSAGE,
            output_path=output_path,
            copied_path=output_path and not output_path.exists() and files.table_path,
            last_edit=find_last_active_edit(list_edits(events, board.stimulus)),
            has_comparison=has_comparison(events),
            edit_summary=summarize_edits(events),
            max_name_length=changes.MAX_NAME_LENGTH,
            **list_board_values(board, flask.request.args),
        )

    try:
        return files.read_board(_get_stimulus(), render_board)
    except InputError as error:
        return _render_page("themes_empty", board_error=render_error(error, {}, flask.request.args)), 400


@blueprint.post("/build")
def start_build() -> Any:
    study = get_study()
    study.jobs.submit_job(_JOB_KEY, "Building the graph", functools.partial(update_study_graph, study))
    return _redirect_to_page("")


@blueprint.post("/move")
def move_words() -> Any:
    """`target` is `none`, `new` with a `name`, or `theme:` and an existing name."""
    form = flask.request.form
    target = form["target"]
    name = "" if target == "none" else form.get("name") or " " if target == "new" else target.removeprefix("theme:")
    return _edit_board(lambda board: changes.move_words(board, dict.fromkeys(form.getlist("word"), name)))


@blueprint.post("/accept")
def accept_suggestions() -> Any:
    """Each value is a word and a theme as a JSON array. A single button's `only` overrides the checked `pair`s."""
    form = flask.request.form
    try:
        targets = {str(word): str(name) for word, name in map(json.loads, form.getlist("only") or form.getlist("pair"))}
    except ValueError, TypeError:
        raise InputError("The form has no valid suggestion. Reload the page.") from None
    return _edit_board(lambda board: changes.move_words(board, targets))


@blueprint.post("/rename")
def rename_theme() -> Any:
    form = flask.request.form
    return _edit_board(lambda board: changes.rename_theme(board, form["theme"], form["name"]))


@blueprint.post("/merge")
def merge_themes() -> Any:
    form = flask.request.form
    return _edit_board(lambda board: changes.merge_themes(board, form["theme"], form["target"]))


@blueprint.post("/reset")
def reset_themes() -> Any:
    return _edit_board(changes.reset_themes)


@blueprint.post("/undo")
def undo_edit() -> Any:
    return _edit_board(
        lambda board: changes.revert_edit(board, find_last_active_edit(list_edits(read_events(), board.stimulus)))
    )


@blueprint.get("/second")
def show_second_coding() -> Any:
    """The template gets no board, so that it can't reveal the first coding."""

    def render_coding(board: Board) -> str:
        coding = _read_coding(board)
        last = coding.get_revocable_decision()
        return _render_page(
            "themes_second",
            stimulus=board.stimulus,
            theme_names=coding.theme_names,
            remaining_words=coding.list_remaining_words(),
            coded_count=len(coding.decisions),
            last_decision=last and (last.reaction, last.second_theme),
        )

    return ThemeFiles(get_study()).read_board(_get_stimulus(), render_coding)


@blueprint.post("/second/code")
def code_word() -> Any:
    form = flask.request.form
    _edit_decisions(lambda coding: coding.add_decision(form["word"], form["theme"]))
    return _redirect_to_page("/second")


@blueprint.post("/second/back")
def revoke_decision() -> Any:
    _edit_decisions(lambda coding: coding.revoke_decision(flask.request.form["word"]))
    return _redirect_to_page("/second")


@blueprint.get("/agreement")
def show_agreement() -> Any:
    def render_agreement(board: Board) -> str:
        coding = _read_coding(board)
        return _render_page(
            "themes_agreement",
            board=board,
            agreement=coding.compute_agreement(),
            remaining_count=len(coding.list_remaining_words()),
            disagreements=select_page(
                coding.list_disagreements(), _DISAGREEMENT_PAGE_SIZE, flask.request.args.get("page")
            ),
        )

    return ThemeFiles(get_study()).read_board(_get_stimulus(), render_agreement)


@blueprint.post("/agreement/first")
def keep_first_theme() -> Any:
    _edit_decisions(lambda coding: coding.keep_first_theme(flask.request.form["word"]))
    return _redirect_to_page("/agreement")


@blueprint.post("/agreement/second")
def use_second_theme() -> Any:
    def create_change(board: Board) -> changes.Change:
        row = _read_coding(board).find_disagreement(flask.request.form["word"])
        return changes.move_words(board, {row.word: row.second_theme})

    apply_change(get_study(), _get_stimulus(), create_change)
    return _redirect_to_page("/agreement")


def _get_stimulus() -> str:
    return flask.request.args.get("stimulus", "").strip()


def _read_coding(board: Board) -> SecondCoding:
    path = get_study().resolve_path(DECISIONS_PATH)
    decisions = parse_decisions(path.read_bytes() if path.is_file() else None)
    return SecondCoding(board, decisions, list_edits(read_events(), board.stimulus))


def _edit_board(create_change: Callable[[Board], changes.Change]) -> Any:
    apply_change(get_study(), _get_stimulus(), create_change)
    return _redirect_to_page("")


def _edit_decisions(change_decisions: Callable[[SecondCoding], list[Decision]]) -> None:
    with edit_files() as edit:
        edit.read_bytes(DECISIONS_PATH)  # a conflict comes before any error that it causes
        files = ThemeFiles(get_study())
        decisions = files.read_board(_get_stimulus(), lambda board: change_decisions(_read_coding(board)))
        edit.write_bytes(DECISIONS_PATH, format_decisions(decisions))


def _create_url(path: str = "", **changed_arguments: object) -> str:
    """Return the URL of a route with this request's arguments. An empty value removes one."""
    arguments = flask.request.args.to_dict() | changed_arguments
    query = urlencode({key: value for key, value in arguments.items() if value})
    return f"/themes{path}{query and '?'}{query}"


def _redirect_to_page(path: str) -> Any:
    return flask.redirect(_create_url(path, split=""), 303)


def _render_page(name: str, **values: Any) -> str:
    helpers = (create_element_id, format_coefficient, format_count, format_share)
    return render_step(
        name,
        create_url=_create_url,
        query=flask.request.args,
        **{helper.__name__: helper for helper in helpers},
        **values,
    )
