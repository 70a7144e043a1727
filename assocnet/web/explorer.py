"""The explorer's routes."""

import functools
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import flask
import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.loading.contents import match_words
from assocnet.analyses.snapshot import Snapshot, SnapshotManager
from assocnet.config.common import MIN_GROUP
from assocnet.core.errors import InputError
from assocnet.core.selection import Selection
from assocnet.output.display import ResultDisplay
from assocnet.web.downloads import send_parameters, send_table
from assocnet.web.figures import MEDIA_TYPES, PREVIEW_OPTIONS, RenderedFigure, render_figure, send_figure
from assocnet.web.server import create_app, format_error, render_page
from assocnet.web.views import VIEWS
from assocnet.web.views.common import SIDES, PageArguments, Values

type SnapshotReader = Callable[[Callable[[Snapshot], Any]], Any]

_COMPLETION_COUNT = 12
_FIGURE_CACHE_SIZE = 64
_DOWNLOAD_ARGUMENTS = ("download", "format", "preview")  # the URL's arguments that no view sees
_GENERIC_NAMES = (*SIDES, "rows", "table", "result", "figure")  # omitted from file names
_FIGURE_NAME_ARGUMENTS = ("word", "by", "group", "outcome")  # whose values are part of a figure's file name
_MISSING_DOWNLOAD_MESSAGE = (
    "This table or figure does not exist, or is withheld from downloads because subtracting it from the total would "
    f"reveal the answers of fewer than {MIN_GROUP} people."
)


def create_explorer(manager: SnapshotManager) -> flask.Flask:
    """Return the explorer's application, which only reads."""
    app = create_app(get_explorer_layout_values)
    add_explorer_routes(app, manager.retry_on_rebuild)
    app.add_url_rule("/", "get_page")
    return app


def add_explorer_routes(app: flask.Flask, read_snapshot: SnapshotReader) -> None:
    """Add the screens. Each page is computed from one build.

    `download=NAME` in a page's URL selects one of its tables or figures. `format` is then `json` for a table's
    parameters, or a figure's file format. With `preview`, a figure is drawn as the page shows it, not under the rules
    of files, and the format `txt` gives its message.
    """

    @functools.lru_cache(_FIGURE_CACHE_SIZE)
    def get_figure(
        build_id: int,
        view: str,
        arguments: frozenset[tuple[str, str]],
        name: str,
        file_format: str,
        preview: str | None,
    ) -> RenderedFigure:
        """`build_id` is only a part of the cache key."""

        def draw_figure(snapshot: Snapshot) -> RenderedFigure:
            values: Values = {}
            _collect_values(snapshot, view, dict(arguments), not preview, values)
            if not callable(draw := _find_download(values, name)):
                flask.abort(404, _MISSING_DOWNLOAD_MESSAGE)
            return render_figure(draw, file_format, preview)

        return read_snapshot(draw_figure)

    def get_figure_response(view: str, name: str, file_format: str) -> flask.Response:
        arguments, preview = _get_arguments(), flask.request.args.get("preview")
        if preview not in (None, *PREVIEW_OPTIONS):
            flask.abort(404)
        build_id = read_snapshot(lambda snapshot: snapshot.build["id"])
        get_file = functools.partial(get_figure, build_id, view, frozenset(arguments.items()), name)
        if file_format == "txt":
            try:
                message = get_file("svg", preview).font_note
            except InputError as error:
                message = format_error(error)
            return flask.Response(message, mimetype="text/plain")
        name_parts = [*_list_name_parts(view, name), *filter(None, map(arguments.get, _FIGURE_NAME_ARGUMENTS))]
        return send_figure(get_file(file_format, preview), [] if preview else name_parts)

    @app.get("/<view>")
    def get_page(view: str = "overview") -> Any:
        if view not in VIEWS:
            flask.abort(404)
        arguments = _get_arguments()
        name, file_format = flask.request.args.get("download"), flask.request.args.get("format", "csv")
        if name and file_format in (*MEDIA_TYPES, "txt"):
            return get_figure_response(view, name, file_format)
        values = _compute_view(read_snapshot, view, arguments, is_download=bool(name))
        if name and isinstance(table := _find_download(values, name), pd.DataFrame):
            if file_format == "json":
                return send_parameters(table, _list_name_parts(view, name), values["build_id"])
            return send_table(table, _list_name_parts(view, name))
        if name and "error" not in values:
            flask.abort(404, _MISSING_DOWNLOAD_MESSAGE)
        page_values = values | {"view": view, "download": f"?{urlencode(arguments)}&download="}
        return render_page(view, **page_values), 400 if "error" in values else 200

    @app.get("/complete")
    def complete_word() -> Any:
        start = flask.request.args.get("start", "")

        def list_completions(snapshot: Snapshot) -> list[str]:
            words = match_words(AnalysisContext(snapshot, Selection()), start)
            if flask.request.args.get("list") == "stimuli":
                words = words[words.isin(snapshot.words[snapshot.counts.answers > 0])]
            return words[:_COMPLETION_COUNT].tolist()

        return read_snapshot(list_completions)


def _get_arguments() -> PageArguments:
    return {key: value for key, value in flask.request.args.items() if value.strip() and key not in _DOWNLOAD_ARGUMENTS}


def _find_download(values: Values, name: str) -> Any:
    """Return the value `name`. `KEY.figure` and `KEY.TABLE` name the parts of the `ResultDisplay` under `KEY`."""
    key, _, part = name.partition(".")
    if isinstance(display := values.get(key), ResultDisplay):
        return display.draw_figure if part == "figure" else display.tables.get(part)
    return values.get(name)


def _list_name_parts(view: str, name: str) -> list[str]:
    return [view, *(part for part in name.replace("_result", "").split(".") if part not in (view, *_GENERIC_NAMES))]


def get_explorer_layout_values() -> Values:
    """Return the template values of the explorer's header."""
    arguments = _get_arguments()
    return {
        "views": list(VIEWS),
        "view": flask.request.path[1:],
        "arguments": arguments,
        "word": arguments.get("word", ""),
    }


def _compute_view(read_snapshot: SnapshotReader, name: str, arguments: PageArguments, is_download: bool) -> Values:
    """Return a view's values. After an InputError, return it as `error`, with the values that were yielded before."""
    values: Values = {}
    try:
        read_snapshot(lambda snapshot: _collect_values(snapshot, name, arguments, is_download, values))
    except InputError as error:
        return values | {"error": error, "has_no_values": values.keys() <= {"build_id"}}
    return values


def _collect_values(snapshot: Snapshot, name: str, arguments: PageArguments, is_download: bool, values: Values) -> None:
    """Replace `values` by those of the view `name`. Its `note` gains each remark that no other value shows."""
    values.clear()
    values["build_id"] = snapshot.build["id"]
    context = AnalysisContext(snapshot, Selection(), is_quiet=True, file_min_group=MIN_GROUP if is_download else 0)
    parts = VIEWS[name](context, arguments)
    for part in [parts] if isinstance(parts, dict) else parts:
        values.update(part)
    values.setdefault("note", context.child_note or context.note)
    shown_text = " ".join(value for value in values.values() if isinstance(value, str))
    further_remarks = [
        remark
        for remark in dict.fromkeys(map(str, context.remarks + context.child_remarks))
        if remark not in shown_text
    ]
    values["note"] = " ".join(filter(None, [values["note"], *further_remarks]))
