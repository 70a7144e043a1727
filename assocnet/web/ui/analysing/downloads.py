"""The table, the figure and the own file of a result. All but a figure's preview follow the rules of files."""

import io
import mimetypes
import zipfile
from typing import Any

import flask

from assocnet.core.errors import InputError
from assocnet.core.spreadsheets import get_column_values, write_csv
from assocnet.output.plots.figure import Plot
from assocnet.web.downloads import send_content, send_parameters
from assocnet.web.figures import MEDIA_TYPES, PREVIEW_OPTIONS, RenderedFigure, render_figure, send_figure
from assocnet.web.server import format_error
from assocnet.web.ui.analysing.calls import PageCall
from assocnet.web.ui.analysing.running import AnalysisRunner, Outcome, create_output_directory


def send_download(runner: AnalysisRunner, page: PageCall, name: str) -> flask.Response:
    """Return `file`, `result.figure` or the table, as the URL's `format` and `preview` say."""
    file_format, preview = flask.request.args.get("format", "csv"), flask.request.args.get("preview")
    if name == "file" and page.file_field:
        file_name = "" if page.writes_file else page.get_file_name(page.file_formats[0])
        return _send_files(_wait_for_outcome(runner, page, True, file_name).files, page)
    if name == "result.figure" and "plot" in page.call.fields:
        if preview in PREVIEW_OPTIONS and file_format in ("svg", "txt"):
            return _send_preview(runner, page, preview, is_message=file_format == "txt")
        if preview is None and file_format in MEDIA_TYPES:
            return _send_saved_figure(runner, page, file_format)
    if name != f"result.{page.call.table_name}" or file_format not in ("csv", "json"):
        flask.abort(404)
    outcome = _wait_for_outcome(runner, page, is_for_file=True)
    table = outcome.display.tables[page.call.table_name]
    name_parts = [*page.name_parts, *({page.call.table_name} - {"table"})]
    if file_format == "json":
        return send_parameters(table, name_parts, outcome.build_id or 0)
    text = io.StringIO()
    write_csv(text, list(table), get_column_values(table))
    return send_content(text.getvalue().encode("utf-8-sig"), "text/csv", name_parts, "csv")


def _wait_for_outcome(runner: AnalysisRunner, page: PageCall, is_for_file: bool, file_name: str = "") -> Outcome:
    job = runner.run_call(page, None, is_for_file, file_name)
    if job.state != "done":
        job.is_reported = True
        raise job.error or InputError("The analysis was cancelled.")
    return job.result


def _send_preview(runner: AnalysisRunner, page: PageCall, preview: str, is_message: bool) -> flask.Response:
    """The message says why the figure can't be drawn, or which font it lacks."""
    keywords = {name: value for name, value in page.call.get_plot_keywords().items() if name != "path"}
    try:
        outcome = _wait_for_outcome(runner, page, is_for_file=False)

        def draw_figure(**options: Any) -> Plot:
            with runner.open_source(page.call) as source:
                return page.call.get_figure_result(outcome.result, source).plot(**keywords | options)

        key = preview, repr(keywords)
        if key not in outcome.previews:
            outcome.previews[key] = render_figure(draw_figure, "svg", preview)
    except InputError as error:
        return flask.Response(format_error(error), 200 if is_message else 400, mimetype="text/plain")
    figure = outcome.previews[key]
    return flask.Response(figure.font_note, mimetype="text/plain") if is_message else send_figure(figure, [])


def _send_saved_figure(runner: AnalysisRunner, page: PageCall, file_format: str) -> flask.Response:
    result = _wait_for_outcome(runner, page, is_for_file=True).result
    with create_output_directory() as directory, runner.open_source(page.call) as source:
        path = directory / f"figure.{file_format}"
        page.call.save_figure(result, source, path)
        return send_figure(RenderedFigure(path.read_bytes(), file_format, ""), page.name_parts)


def _send_files(files: dict[str, bytes], page: PageCall) -> flask.Response:
    """Several files, such as one for each list of an experiment, are sent as one archive."""
    if len(files) == 1:
        ((name, content),) = files.items()
        media_type = mimetypes.guess_file_type(name)[0] or "application/octet-stream"
        return send_content(content, media_type, page.name_parts, name.rpartition(".")[2])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return send_content(buffer.getvalue(), "application/zip", page.name_parts, "zip")
